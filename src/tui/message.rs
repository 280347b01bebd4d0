//! A line for the user, shown until the next key.

pub enum Message {
    Note(String),
    Warning(String),
}
