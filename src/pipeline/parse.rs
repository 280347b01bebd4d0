//! Text to dependency trees.

use anyhow::Result;

use crate::{
    language::{Token, assemble, split_words},
    neural::tasks::parser::{MAX_WORDS, Parser},
    trace::{Span, Tree, base_title, whole_matches},
};

/// A text, and the spans of it that are known to be names.
pub type Named<'a> = (&'a str, Vec<Span>);

/// One tree for each text. A text of more than `MAX_WORDS` words is parsed in parts, and has a root for each.
pub fn parse(parser: &Parser, texts: &[Named]) -> Result<Vec<Tree>> {
    let tokens: Vec<Vec<Token>> = texts.iter().map(|(text, names)| split_words(text, names)).collect();
    let forms: Vec<Vec<&str>> =
        tokens.iter().map(|tokens| tokens.iter().filter_map(|token| token.form.as_deref()).collect()).collect();
    let parts: Vec<_> = forms.iter().flat_map(|forms| forms.chunks(MAX_WORDS)).map(<[&str]>::to_vec).collect();
    let mut parsed = parser.parse(&parts)?.into_iter().flatten();
    let tree = |(((text, _), tokens), forms): ((&Named, &Vec<Token>), &Vec<&str>)| {
        let words = parsed.by_ref().take(forms.len()).enumerate();
        assemble(
            text,
            tokens,
            words.map(|(at, word)| (word.tag, word.head.map(|head| head + at - at % MAX_WORDS), word.relation)),
        )
    };
    Ok(texts.iter().zip(&tokens).zip(&forms).map(tree).collect())
}

/// Where `text` spells out a page's title.
pub fn title_spans(text: &str, title: &str) -> Vec<Span> {
    let name = base_title(title);
    let starts = whole_matches(text, name).filter(|_| !name.is_empty());
    starts.map(|at| Span::whole(name).shifted(text[..at].chars().count())).collect()
}

/// Where `text` spells out any of these titles, the longest where two overlap.
pub fn name_spans<'a>(text: &str, titles: impl Iterator<Item = &'a str>) -> Vec<Span> {
    let mut names: Vec<_> = titles.flat_map(|title| title_spans(text, title)).collect();
    names.sort_by_key(|name| (name.start, std::cmp::Reverse(name.end)));
    names.dedup_by(|later, earlier| later.overlaps(*earlier));
    names
}
