//! HTML's character references, which dumps of Wikipedia leave in their titles and text.

use std::borrow::Cow;

use scraper::Html;

/// The longest name of an entity has 31 letters.
const MAX_NAME_BYTES: usize = 32;

/// "AT&amp;T" is "AT&T". Only a whole reference counts, so "R&D" and "?a&copy=1" stay as they are.
pub fn without_entities(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest))) {
            Some((character, rest)) => plain.extend([&*character, rest]),
            None => plain.extend(["&", part]),
        }
    }
    plain.into()
}

fn character(name: &str) -> Option<Cow<'static, str>> {
    Some(match name {
        // A dump has millions of these, so they are spared the parser.
        "amp" => "&".into(),
        "quot" => "\"".into(),
        "lt" => "<".into(),
        "gt" => ">".into(),
        _ if name.len() <= MAX_NAME_BYTES && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#') => {
            let parsed: String = Html::parse_fragment(&format!("&{name};")).root_element().text().collect();
            // The parser reads "&notable;" as "¬able;".
            Some(parsed).filter(|parsed| parsed == ";" || !parsed.ends_with(';'))?.into()
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_references_are_decoded_once_and_the_rest_is_kept() {
        assert_eq!(without_entities("AT&amp;T &ndash; caf&#233; &#x3c;b&gt; &amp;lt;"), "AT&T – café <b> &lt;");
        let plain = "R&D; a & b; ?a&copy=1 &notable; &; &";
        assert_eq!(without_entities(plain), plain);
    }
}
