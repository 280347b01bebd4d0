//! A line of evidence as the sentences that the ranker scores.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    language::{
        doubt::{denies, doubts},
        sentences,
    },
    trace::{Line, Origin, Page, Place, Sentence, Span, Status},
};

/// Half of the encoder's window, which leaves room for a title and a claim.
const WINDOW_TOKENS: usize = 256;
/// The verifier forgets "it is false that" after some forty words, so a longer sentence that denies is cut finely.
const DENYING_TOKENS: usize = 80;
const COARSE: Grain = Grain { frame: 40, part: 150 };
const FINE: Grain = Grain { frame: 14, part: 24 };
/// A word takes a token for about this many letters, and one that is too long to be English for far fewer.
const LETTERS_PER_TOKEN: usize = 8;
const MAX_WORD_LETTERS: usize = 20;
/// How many doubting words a part keeps from before it and from after it, and how many words around each.
const MAX_DOUBTS: usize = 2;
const WORDS_AROUND_DOUBT: usize = 2;
const MIN_CLAUSE_WORDS: usize = 3;
const MAX_TITLE_CHARS: usize = 230;
/// Stands wherever words were left out.
const CUT: &str = "[…]";

/// The tokens of a sentence's opening and of its end, which every window has, and of the part that only one has.
struct Grain {
    frame: usize,
    part: usize,
}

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
    if grain(text).is_none() {
        return Vec::from_iter((!text.is_empty()).then(|| text.to_owned()));
    }
    let sentences: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
    let (mut pieces, mut rest) = (Vec::new(), &sentences[..]);
    while let Some(first) = rest.first() {
        let count = fitting(rest.iter().take_while(|sentence| grain(sentence).is_none()), WINDOW_TOKENS);
        match grain(first) {
            Some(grain) => pieces.extend(parts(first, &grain)),
            None => pieces.push(rest[..count].join(" ")),
        }
        rest = &rest[count.max(1)..];
    }
    pieces
}

/// `None` if it needs no cutting.
fn grain(text: &str) -> Option<Grain> {
    match tokens(text) {
        count if count > DENYING_TOKENS && denies(text) => Some(FINE),
        count if count > WINDOW_TOKENS => Some(COARSE),
        _ => None,
    }
}

/// A sentence as "OPENING […] PART […] END", which also keeps the words that doubt the part or the end.
fn parts(sentence: &str, grain: &Grain) -> Vec<String> {
    let words = words(sentence);
    let opening = to_clause_end(&words[..fitting(words.iter(), grain.frame)]);
    let end = words.len() - fitting(words[opening..].iter().rev(), grain.frame);
    let may_go = &words[end..words.len().saturating_sub(MIN_CLAUSE_WORDS).max(end)];
    let end = end + may_go.iter().position(|word| ends_clause(word)).map_or(0, |at| at + 1);
    let doubting: Vec<_> = (opening..end).filter(|&at| doubts(words[at])).collect();
    let around = |at: &usize| at.saturating_sub(WORDS_AROUND_DOUBT)..end.min(at + 1 + WORDS_AROUND_DOUBT);
    // What an opening denies is best read once, and with nothing else.
    let shares_end = !denies(&words[..opening].concat())
        || words[end..].iter().any(|word| doubts(word))
        || !ends_clause(words[end.max(1) - 1]);
    let (mut parts, mut start) = (Vec::new(), opening);
    while start < end {
        let count = fitting(words[start..end].iter(), grain.part).max(1);
        let stop = if start + count < end { start + to_clause_end(&words[start..start + count]) } else { end };
        let (before, after) = doubting.split_at(doubting.partition_point(|&at| at < start));
        let doubts = [before, after].into_iter().flat_map(|side| side.iter().rev().take(MAX_DOUBTS));
        let ending = if shares_end { end..words.len() } else { words.len()..words.len() };
        parts.push(excerpt(&words, doubts.map(around).chain([0..opening, start..stop, ending]).collect()));
        start = stop;
    }
    if !shares_end {
        let doubts = doubting.iter().rev().filter(|at| denies(words[**at])).take(MAX_DOUBTS).map(around);
        parts.push(excerpt(&words, doubts.chain([0..opening, end..words.len()]).collect()));
    }
    parts.dedup();
    parts
}

fn excerpt(words: &[&str], mut kept: Vec<Range<usize>>) -> String {
    kept.sort_by_key(|range| range.start);
    let (mut text, mut written) = (String::new(), 0);
    for range in kept {
        if range.start > written {
            text = format!("{} {CUT} ", text.trim_end());
        }
        text += &words[range.start.max(written)..range.end.max(written)].concat();
        written = written.max(range.end);
    }
    text.trim_end().to_owned()
}

/// Each with the space after it. What has no spaces, such as a list of numbers, is parted all the same.
fn words(sentence: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:\S{1,24}\s|\S{0,23}[,;]|\S{1,24})\s*").unwrap());
    WORD.find_iter(sentence).map(|word| word.as_str()).collect()
}

/// How many of these words to take so as to end with a clause, if one ends among them.
fn to_clause_end(words: &[&str]) -> usize {
    let clause = words.iter().rposition(|word| ends_clause(word)).map(|at| at + 1);
    clause.filter(|count| *count >= MIN_CLAUSE_WORDS).unwrap_or(words.len())
}

fn ends_clause(word: &str) -> bool {
    word.trim_end().ends_with([',', ';', ':'])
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
            assert!(piece.contains(CUT) && tokens(piece) <= WINDOW_TOKENS, "{piece}");
        }
        assert!(pieces.iter().find(|piece| piece.contains("that Ann built it")).unwrap().contains("denied"));
    }

    #[test]
    fn a_denial_stays_close_to_what_it_denies() {
        let sentence =
            format!("It is a myth, {}that Ann built the mill.", "told in every inn of the valley, ".repeat(20));
        for piece in pieces(&sentence) {
            assert!(piece.starts_with("It is a myth,") && piece.split(' ').count() < 45, "{piece}");
        }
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
