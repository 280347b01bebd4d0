//! A list or a record within a cell: JSON, or what pandas writes, which is Python's or NumPy's `repr`.

use std::{iter::Peekable, str::Chars};

use serde_json::{Map, Value};

const MAX_DEPTH: usize = 16;

/// `None` for any other text, such as "[1] A cited sentence."
pub fn parse(cell: &str) -> Option<Value> {
    let cell = Some(cell.trim()).filter(|cell| cell.starts_with(['[', '{']) && cell.ends_with([']', '}']))?;
    serde_json::from_str(cell).ok().or_else(|| {
        let mut rest = cell.chars().peekable();
        value(&mut rest, 0).filter(|_| rest.peek().is_none())
    })
}

fn value(rest: &mut Peekable<Chars>, depth: usize) -> Option<Value> {
    match rest.next().filter(|_| depth < MAX_DEPTH)? {
        '[' => items(rest, ']', depth).map(Value::Array),
        '(' => items(rest, ')', depth).map(Value::Array),
        '{' => {
            let items = items(rest, '}', depth).filter(|items| items.len() % 2 == 0)?;
            let key = |key: &Value| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            Some(items.chunks(2).map(|pair| (key(&pair[0]), pair[1].clone())).collect::<Map<_, _>>().into())
        }
        quote @ ('\'' | '"') => string(rest, quote).map(Value::String),
        first => {
            let more = std::iter::from_fn(|| rest.next_if(|c| c.is_ascii_alphanumeric() || ".+-".contains(*c)));
            match std::iter::once(first).chain(more).collect::<String>().as_str() {
                "None" | "nan" => Some(Value::Null),
                "True" => Some(true.into()),
                "False" => Some(false.into()),
                number => number.parse().ok().map(Value::Number),
            }
        }
    }
}

/// NumPy puts no commas between them.
fn items(rest: &mut Peekable<Chars>, end: char, depth: usize) -> Option<Vec<Value>> {
    let mut items = Vec::new();
    loop {
        while rest.next_if(|c| c.is_whitespace() || matches!(c, ',' | ':')).is_some() {}
        if rest.next_if_eq(&end).is_some() {
            return Some(items);
        }
        items.push(value(rest, depth + 1)?);
    }
}

fn string(rest: &mut Peekable<Chars>, quote: char) -> Option<String> {
    let coded = |rest: &mut Peekable<Chars>, digits: usize| {
        char::from_u32(u32::from_str_radix(&rest.take(digits).collect::<String>(), 16).ok()?)
    };
    let mut text = String::new();
    loop {
        text.push(match rest.next()? {
            character if character == quote => return Some(text),
            '\\' => match rest.next()? {
                'n' | 'r' => '\n',
                't' => '\t',
                'x' => coded(rest, 2)?,
                'u' => coded(rest, 4)?,
                'U' => coded(rest, 8)?,
                escaped => escaped,
            },
            character => character,
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn pythons_lists_are_read_and_prose_is_left() {
        let python = r#"[{'title': "Ann's", 'at': (1, None)}, 'a\xa0\'b\''
 'c']"#;
        assert_eq!(parse(python), Some(json!([{"title": "Ann's", "at": [1, null]}, "a\u{a0}'b'", "c"])));
        for prose in ["[1] It is old. [2]", "[citation needed]", "['open]", &format!("{}]", "[".repeat(999))] {
            assert_eq!(parse(prose), None, "{prose}");
        }
    }
}
