//! One named score.

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub name: String,
    pub value: Option<f64>,
}

impl Figure {
    pub fn new(name: &str, value: Option<f64>) -> Self {
        Self { name: name.to_owned(), value }
    }
}
