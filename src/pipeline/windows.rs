//! A line of evidence as the sentences that the ranker scores.

use crate::trace::{Line, Origin, Page, Place, Sentence, Span, Status};

/// Even at a token for every few characters, this leaves room for a claim in the encoder's window.
const WINDOW_CHARS: usize = 700;

pub fn windows_of_line(
    page: &Page,
    line: &Line,
    title: &str,
    origin: &Origin,
) -> impl Iterator<Item = Sentence> + use<> {
    let (found, location) =
        (windows(Place(page.id.clone(), line.number), title, &line.text, origin), page.location(line));
    found.into_iter().map(move |sentence| Sentence { location: location.clone(), ..sentence })
}

/// One unscored sentence, or several windows of one that is too long for the encoder.
pub fn windows(place: Place, title: &str, text: &str, origin: &Origin) -> Vec<Sentence> {
    let mut pieces = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let head = Span::new(0, WINDOW_CHARS).of(rest);
        let late = |end: &usize| *end > head.len() / 2;
        let end = match head.len() < rest.len() {
            true => head
                .rfind(". ")
                .map(|stop| stop + 1)
                .filter(late)
                .or(head.rfind(' ').filter(late))
                .unwrap_or(head.len()),
            false => head.len(),
        };
        pieces.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    let sentence = |(index, piece): (usize, &&str)| Sentence {
        place: place.clone(),
        title: Span::new(0, WINDOW_CHARS / 3).of(title.trim()).to_owned(),
        text: (*piece).to_owned(),
        location: None,
        origin: origin.clone(),
        score: 0.0,
        matched: Vec::new(),
        status: Status::Missed,
        window: (pieces.len() > 1).then_some((index + 1, pieces.len())),
        reworded_from: None,
    };
    pieces.iter().enumerate().map(sentence).collect()
}
