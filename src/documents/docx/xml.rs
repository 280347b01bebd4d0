//! One XML part of a Word file as a tree, with no prefixes in its names.

use anyhow::{Context, Result, ensure};
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

/// The tree is walked by recursion.
const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn parse(xml: &str) -> Result<Self> {
        let (mut reader, mut open) = (Reader::from_str(xml), vec![Self::default()]);
        reader.config_mut().expand_empty_elements = true;
        loop {
            let (event, depth) = (reader.read_event()?, open.len());
            let inner = open.last_mut().context("an element ends that never began")?;
            match event {
                Event::Start(start) => {
                    ensure!(depth < MAX_DEPTH, "its elements are nested more than {MAX_DEPTH} deep");
                    open.push(Self::opened(&start));
                }
                Event::Text(text) => inner.text += &text.xml10_content(),
                Event::GeneralRef(name) => inner.text += &unescape(&format!("&{};", name.xml10_content()))?,
                Event::End(_) => {
                    let closed = open.pop();
                    open.last_mut().into_iter().zip(closed).for_each(|(outer, closed)| outer.children.push(closed));
                }
                Event::Eof => {
                    ensure!(depth == 1, "it was cut short");
                    return inner.children.pop().context("it is empty");
                }
                _ => {}
            }
        }
    }

    fn opened(start: &BytesStart) -> Self {
        let attributes = start.attributes().flatten();
        let attributes =
            attributes.map(|found| (found.key.local_name().into_inner().to_owned(), found.value.into_owned()));
        Self { name: start.local_name().into_inner().to_owned(), attributes: attributes.collect(), ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn find(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.children.iter().find(|child| child.name == *name))
    }

    /// Word keeps each property in the attribute `val` of an element.
    pub fn value(&self, path: &[&str]) -> Option<&str> {
        self.find(path)?.attribute("val")
    }

    pub fn is_on(&self, path: &[&str]) -> bool {
        self.find(path).is_some() && !matches!(self.value(path), Some("0" | "false" | "off"))
    }

    /// The outermost elements of this name within it. Content controls and the like may wrap them.
    pub fn all(&self, name: &str) -> Vec<&Self> {
        self.children.iter().flat_map(|child| if child.name == name { vec![child] } else { child.all(name) }).collect()
    }
}
