//! Where a text speaks of a name.

const ARTICLES: [&str; 3] = ["the", "a", "an"];

/// A word in lower case, and whether it is glued to a name before or after it.
pub struct Piece {
    pub word: String,
    capitalised: bool,
    pub ends_phrase: bool,
}

pub fn is_name(text: &str) -> bool {
    let is_pronoun = matches!(&*text.to_lowercase(), "he" | "she" | "it" | "they" | "this" | "i" | "we" | "you");
    pieces(text).iter().find(|piece| !ARTICLES.contains(&&*piece.word)).is_some_and(|piece| piece.capitalised)
        && !is_pronoun
}

pub fn key(name: &str) -> Vec<String> {
    pieces(name).into_iter().map(|piece| piece.word).skip_while(|word| ARTICLES.contains(&&**word)).collect()
}

pub fn pieces(text: &str) -> Vec<Piece> {
    let words: Vec<_> = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
    let piece = |(at, word): (usize, &&str)| {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        Piece {
            word: bare.trim_end_matches("'s").trim_end_matches("’s").to_lowercase(),
            capitalised: bare.starts_with(|c: char| !c.is_lowercase()),
            ends_phrase: at + 1 == words.len() || word.ends_with([',', ';']),
        }
    };
    words.iter().enumerate().map(piece).collect()
}

/// Where `text` has `name` whole. "Mexico" is not in "New Mexico", nor "New York" in "New York Times".
pub fn find(text: &[Piece], name: &[String]) -> Option<usize> {
    let is_glued = |before: usize| {
        let pair = (&text[before], text.get(before + 1));
        pair.0.capitalised
            && !pair.0.ends_phrase
            && !ARTICLES.contains(&&*pair.0.word)
            && pair.1.is_some_and(|next| next.capitalised)
    };
    let matches = |&at: &usize| text[at..at + name.len()].iter().map(|piece| &piece.word).eq(name);
    let is_whole = |&at: &usize| (at == 0 || !is_glued(at - 1)) && !is_glued(at + name.len() - 1);
    (0..(text.len() + 1).saturating_sub(name.len())).filter(matches).find(is_whole)
}

/// Whether `text` speaks of `name` itself. "the Rodney King riots" does not speak of Rodney King.
pub fn mentions(text: &[Piece], name: &[String]) -> bool {
    let closes = |end: usize| {
        text[end - 1].ends_phrase || is_preposition(&text[end]) || matches!(&*text[end].word, "and" | "or")
    };
    find(text, name).is_some_and(|at| closes(at + name.len()))
}

pub fn is_preposition(piece: &Piece) -> bool {
    matches!(&*piece.word, "of" | "in" | "by" | "for" | "from" | "on" | "at" | "to" | "with" | "near" | "about")
}

/// How many of the claim's longer words `text` has.
pub fn overlap(text: &str, claim: &[Piece]) -> usize {
    shared(text, claim).into_iter().filter(|has| *has).count()
}

/// For each of the claim's words, whether it is a longer one that `text` has.
pub fn shared(text: &str, claim: &[Piece]) -> Vec<bool> {
    let present = pieces(text);
    let counts = |piece: &Piece| (piece.capitalised || piece.word.len() > 3) && !ARTICLES.contains(&&*piece.word);
    claim.iter().map(|piece| counts(piece) && present.iter().any(|other| other.word == piece.word)).collect()
}
