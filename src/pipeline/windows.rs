//! A line of evidence as the sentences that the ranker scores.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    language::sentences,
    trace::{Line, Origin, Page, Place, Sentence, Span, Status},
};

/// Half of the encoder's window, which leaves room for a title and a claim.
const WINDOW_TOKENS: usize = 256;
/// Each part of one sentence comes with its opening and its end, which say whether the rest is asserted, and of what.
const FRAME_TOKENS: usize = 40;
/// A word takes a token for about this many letters, and one that is too long to be English for far fewer.
const LETTERS_PER_TOKEN: usize = 8;
const MAX_WORD_LETTERS: usize = 20;
/// How many words that deny or doubt a part keeps from the text before it, and how many words after each.
const MAX_DENIALS: usize = 3;
const WORDS_AFTER_DENIAL: usize = 4;
const MAX_TITLE_CHARS: usize = 230;
/// Stands wherever words were left out.
const CUT: &str = "[…]";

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
    let pieces = pieces(text.trim());
    let title = match Span::new(0, MAX_TITLE_CHARS).of(title.trim()) {
        start if start.len() < title.trim().len() => format!("{start} {CUT}"),
        whole => whole.to_owned(),
    };
    let sentence = |(index, piece): (usize, &String)| Sentence {
        place: place.clone(),
        title: title.clone(),
        text: piece.clone(),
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

/// Whole sentences stay whole if they can, since a passage may have many.
fn pieces(text: &str) -> Vec<String> {
    if tokens(text) <= WINDOW_TOKENS {
        return Vec::from_iter((!text.is_empty()).then(|| text.to_owned()));
    }
    let sentences: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
    let (mut pieces, mut rest) = (Vec::new(), &sentences[..]);
    while let Some(first) = rest.first() {
        let count = fitting(rest.iter(), WINDOW_TOKENS);
        if count == 0 {
            pieces.extend(parts(first));
        } else {
            pieces.push(rest[..count].join(" "));
        }
        rest = &rest[count.max(1)..];
    }
    pieces
}

/// A sentence too long for one window, as "OPENING […] PART […] END".
fn parts(sentence: &str) -> Vec<String> {
    let words = words(sentence);
    let opening = to_clause_end(&words[..fitting(words.iter(), FRAME_TOKENS)]);
    let end = words.len() - fitting(words[opening..].iter().rev(), FRAME_TOKENS);
    let end =
        end + words[end..words.len().midpoint(end)].iter().position(|word| ends_clause(word)).map_or(0, |at| at + 1);
    let (mut parts, mut start, mut denials) = (Vec::new(), opening, Vec::<String>::new());
    while start < end {
        let reminder = denials[denials.len().saturating_sub(MAX_DENIALS)..].concat();
        let room = (WINDOW_TOKENS - 2 * FRAME_TOKENS).saturating_sub(tokens(&reminder)).max(FRAME_TOKENS);
        let count = fitting(words[start..end].iter(), room).max(1);
        let stop = if start + count < end { start + to_clause_end(&words[start..start + count]) } else { end };
        let cut = |is_cut: bool| if is_cut { format!("{CUT} ") } else { String::new() };
        let text = |range: std::ops::Range<usize>| words[range].concat();
        let (before, after) = (cut(start > opening) + &reminder, cut(stop < end));
        parts.push([text(0..opening), before, text(start..stop), after, text(end..words.len())].concat());
        let found = (start..stop).filter(|&at| denies(words[at]));
        denials.extend(found.map(|at| text(at..stop.min(at + 1 + WORDS_AFTER_DENIAL)) + &cut(true)));
        start = stop;
    }
    parts
}

/// Each with the space after it. What has no spaces, such as a list of numbers, is parted all the same.
fn words(sentence: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:\S{1,24}\s|\S{0,23}[,;]|\S{1,24})\s*").unwrap());
    WORD.find_iter(sentence).map(|word| word.as_str()).collect()
}

/// How many of these words to take so as to end with a clause, unless that leaves less than half.
fn to_clause_end(words: &[&str]) -> usize {
    words
        .iter()
        .rposition(|word| ends_clause(word))
        .filter(|at| *at >= words.len() / 2)
        .map_or(words.len(), |at| at + 1)
}

fn ends_clause(word: &str) -> bool {
    word.trim_end().ends_with([',', ';', ':'])
}

fn denies(word: &str) -> bool {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
        let words = "not?|never|neither|nor|none|false(ly)?|untrue|wrongly|den(y|ie[sd])|rumou?r(s|ed)?|myths?|alleged(ly)?|claim(s|ed)|if|unless|whether";
        Regex::new(&format!(r"(?i)^\W*({words}|\w+n['’]t)\W*$")).unwrap()
    });
    DENIAL.is_match(word)
}

fn fitting<'a>(texts: impl Iterator<Item = &'a &'a str>, budget: usize) -> usize {
    let mut used = 0;
    let fits = |text: &&&str| {
        used += tokens(text);
        used <= budget
    };
    texts.take_while(fits).count()
}

/// A high estimate, with no tokenizer: digits, marks and other scripts may take a token each.
fn tokens(text: &str) -> usize {
    let word = |word: &str| {
        if word.len() > MAX_WORD_LETTERS { word.len() / 2 } else { word.len().div_ceil(LETTERS_PER_TOKEN) }
    };
    let others = text.chars().filter(|c| !c.is_ascii_alphabetic() && !c.is_whitespace()).count();
    others + text.split(|c: char| !c.is_ascii_alphabetic()).map(word).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_long_sentence_has_what_denies_it_and_marks_its_cuts() {
        let aside = "as the papers of the day had it, ".repeat(40);
        let sentence = format!(
            "The mill stands in Leeds, {aside}and nobody ever denied, {aside}that Ann built it, {aside}which is untrue."
        );
        let pieces = pieces(&sentence);
        for piece in &pieces {
            assert!(piece.starts_with("The mill stands in Leeds,") && piece.ends_with("which is untrue."), "{piece}");
            assert!(piece.contains(CUT) && tokens(piece) <= WINDOW_TOKENS + FRAME_TOKENS, "{piece}");
        }
        assert!(pieces.iter().find(|piece| piece.contains("that Ann built it")).unwrap().contains("denied"));
    }

    #[test]
    fn numbers_count_for_more_than_letters_and_whole_sentences_stay_whole() {
        let numbers = format!("Ann drew {} and she was born in Hull.", "7,1,4,".repeat(100));
        assert!(pieces(&numbers).len() > 1 && pieces(&numbers).iter().all(|piece| piece.ends_with("born in Hull.")));
        assert_eq!(pieces(&"and so on ".repeat(80)).len(), 1);
        let passage = "Ann was never in Hull. ".repeat(100);
        assert_eq!(pieces(passage.trim()).join(" "), passage.trim());
    }
}
