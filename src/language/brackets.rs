//! The dates that an encyclopaedia puts in brackets after its subject.

use super::syntax::is_year;
use crate::trace::{Part, Role, Span, Triple};

/// A shorter range after a name is a war or a reign more often than a life.
const SHORTEST_LIFE: u32 = 15;

/// Triples for "(born 18 April 1974)" or "(1867 – 1934)". `bracket` includes the brackets themselves.
pub fn dates(text: &str, bracket: Span, subject: &Part) -> Vec<Triple> {
    let inside = Span::new(bracket.start + 1, bracket.end - 1);
    let Some(dated) = split(text, inside, &[';']).into_iter().rfind(|piece| year(piece.of(text)).is_some()) else {
        return Vec::new();
    };
    let part_of = |span: Span| Part { text: span.of(text).to_owned(), spans: vec![span], resolved: false };
    let implied = |text: &str| Part { text: text.to_owned(), ..Part::default() };
    let triple =
        |relation, date| Triple { subject: subject.clone(), relation, object: part_of(date), role: Role::Time };

    if let Some(verb) = ["born", "died"].into_iter().find(|verb| dated.of(text).starts_with(&format!("{verb} "))) {
        let end = dated.start + verb.len();
        return vec![triple(part_of(Span::new(dated.start, end)), Span::new(end + 1, dated.end))];
    }
    match split(text, dated, &['–', '—', '-'])[..] {
        [from, to] => match (year(from.of(text)), year(to.of(text))) {
            (Some(first), Some(last)) if last >= first + SHORTEST_LIFE && !subject.text.starts_with("The ") => {
                vec![triple(implied("was born"), from), triple(implied("died"), to)]
            }
            _ => vec![triple(implied("dates from"), dated)],
        },
        _ => vec![triple(implied("dates from"), dated)],
    }
}

fn year(date: &str) -> Option<u32> {
    date.split(|c: char| !c.is_alphanumeric()).find(|word| is_year(word))?.parse().ok()
}

/// The pieces of `span` between `separators`, without the spaces around them.
fn split(text: &str, span: Span, separators: &[char]) -> Vec<Span> {
    let mut start = span.start;
    let piece = |piece: &str| {
        let first = start + piece.chars().take_while(|c| c.is_whitespace()).count();
        start += piece.chars().count() + 1;
        Span::new(first, first + piece.trim().chars().count())
    };
    span.of(text).split(separators).map(piece).collect()
}
