//! What to ask a wiki for, since we cannot look through its titles.

use crate::{
    corpus::{Term, terms},
    trace::Span,
};

const MAX_NAME_WORDS: usize = 6;
/// Wikipedia refuses a search of more than 300 characters.
const MAX_SEARCH_CHARS: usize = 250;

/// Runs of capitalised words, alone and joined by little words as in "Bank of England".
pub fn proper(text: &str) -> Vec<&str> {
    runs(text, |run, next| {
        let last = &run[run.len() - 1];
        let is_cut = next.is_some_and(|next| next.capitalised && follows(text, last, next));
        let is_number = run.len() == 1 && last.stem.starts_with(|c: char| c.is_ascii_digit());
        last.capitalised && !is_cut && !is_number && run.iter().all(|word| word.capitalised || word.is_stop_word())
    })
}

/// Those, and then what else starts with a capital, as "Rodney King riots" does.
pub fn in_claim(claim: &str) -> Vec<&str> {
    let mut names = proper(claim);
    let others = runs(claim, |_, _| true).into_iter().filter(|run| !names.contains(run)).collect::<Vec<_>>();
    names.extend(others);
    names
}

/// Only the words, since quotes, colons and hyphens are operators in a search.
pub fn search_words(text: &str) -> String {
    let content = terms(text).into_iter().filter(|word| !word.is_stop_word());
    let words = content.map(|word| word.span.of(text).to_lowercase()).collect::<Vec<_>>().join(" ");
    Span::new(0, MAX_SEARCH_CHARS).of(&words).to_owned()
}

/// The runs of words that start a name, end in a content word, and suit.
fn runs(text: &str, suits: impl Fn(&[Term], Option<&Term>) -> bool) -> Vec<&str> {
    let (words, mut found) = (terms(text), Vec::new());
    for (start, first) in words.iter().enumerate() {
        let before = start.checked_sub(1).map(|before| &words[before]);
        let is_inside =
            before.is_some_and(|word| word.capitalised && !word.is_stop_word() && follows(text, word, first));
        for end in
            (start..words.len().min(start + MAX_NAME_WORDS)).filter(|_| (first.capitalised || start == 0) && !is_inside)
        {
            if end > start && !follows(text, &words[end - 1], &words[end]) {
                break;
            } else if !words[end].is_stop_word() && suits(&words[start..=end], words.get(end + 1)) {
                found.push(Span::new(first.span.start, words[end].span.end).of(text));
            }
        }
    }
    found
}

/// Nothing lies between two words that could not be within a title.
fn follows(text: &str, word: &Term, next: &Term) -> bool {
    Span::new(word.span.end, next.span.start).of(text).chars().all(|c| " .'’-&".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_whole_and_never_hold_the_apis_separator() {
        let text = "In 1694, Ann Lee|Bob joined the Bank of England.";
        assert_eq!(proper(text), ["In 1694", "Ann Lee", "Bob", "Bank", "Bank of England", "England"]);
        assert!(in_claim("The Rodney King riots were long.").contains(&"Rodney King riots"));
        assert_eq!(search_words("intitle:\"Ann\" -sings"), "intitle ann sings");
    }
}
