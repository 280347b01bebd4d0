//! Text to token ids, and back to places in the text.

use std::{ops::Range, path::Path};

use anyhow::{Context, Error, Result};
use tokenizers::TruncationParams;

use super::WINDOW;
use crate::trace::{Span, separator_between};

pub struct Tokenizer(tokenizers::Tokenizer);

/// One sequence for the encoder: a text or a pair, with its special tokens.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    pub types: Vec<u32>,
    /// Which text of the pair each token is from, and where. `None` for a special token.
    pub places: Vec<Option<(usize, Span)>>,
    /// Which word of its text each token is a piece of.
    pub words: Vec<Option<u32>>,
}

impl Tokenizer {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join("tokenizer.json");
        let mut tokenizer =
            tokenizers::Tokenizer::from_file(path).map_err(Error::from_boxed).context("tokenizer.json")?;
        let truncation = TruncationParams { max_length: WINDOW, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::from_boxed)?;
        // A "[SEP]" that the user types is text, not a separator.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self(tokenizer))
    }

    pub fn pair(&self, first: &str, second: &str) -> Result<Tokens> {
        let encoding = self.0.encode_char_offsets((first, second), true).map_err(Error::from_boxed)?;
        let places = encoding.get_sequence_ids().into_iter().zip(encoding.get_offsets());
        Ok(Tokens {
            ids: encoding.get_ids().to_vec(),
            types: encoding.get_type_ids().to_vec(),
            words: encoding.get_word_ids().to_vec(),
            places: places.map(|(text, &(start, end))| Some((text?, Span::new(start, end)))).collect(),
        })
    }

    /// The same, but the model sees 10⁶ as 10^6 and 1½ as 1 ½, which its normaliser would make 106 and 11⁄2.
    pub fn pair_with_notation(&self, first: &str, second: &str) -> Result<Tokens> {
        let [(first, in_first), (second, in_second)] = [first, second].map(with_separators);
        let mut tokens = self.pair(&first, &second)?;
        for (text, span) in tokens.places.iter_mut().flatten() {
            let inserted = if *text == 0 { &in_first } else { &in_second };
            let original = |at: usize| at - inserted.partition_point(|separator| *separator < at);
            *span = Span::new(original(span.start), original(span.end));
        }
        Ok(tokens)
    }

    /// As `[CLS] a [SEP] b [SEP] c [SEP]` within `most` tokens, and each text's tokens with the separator after them.
    pub fn separated(&self, texts: &[String; 3], most: usize) -> Result<(Tokens, [Range<usize>; 3])> {
        let ends = self.ids("", true)?;
        let (mut ids, mut ranges) = (vec![ends[0]], [0..0, 0..0, 0..0]);
        for (at, text) in texts.iter().enumerate() {
            // Each later text keeps room for one token and its separator.
            let (start, room) = (ids.len(), most - ids.len() - 1 - 2 * (texts.len() - 1 - at));
            ids.extend(self.ids(text, false)?.into_iter().take(room).chain([ends[1]]));
            ranges[at] = start..ids.len();
        }
        Ok((Tokens { types: vec![0; ids.len()], ids, ..Tokens::default() }, ranges))
    }

    pub fn text(&self, ids: &[u32]) -> Result<String> {
        self.0.decode(ids, true).map_err(Error::from_boxed)
    }

    pub fn ids(&self, text: &str, with_special_tokens: bool) -> Result<Vec<u32>> {
        Ok(self.0.encode_fast(text, with_special_tokens).map_err(Error::from_boxed)?.get_ids().to_vec())
    }
}

/// Also gives the place of each character that it has put in.
fn with_separators(text: &str) -> (String, Vec<usize>) {
    let (mut marked, mut inserted, mut before) = (String::with_capacity(text.len()), Vec::new(), ' ');
    for (at, character) in text.chars().enumerate() {
        if let Some(separator) = separator_between(before, character) {
            inserted.push(at + inserted.len());
            marked.push(separator);
        }
        marked.push(character);
        before = character;
    }
    (marked, inserted)
}

impl Tokens {
    /// Cuts the end off the first text of a pair, as far as it takes to leave `most` tokens.
    pub fn within(mut self, most: usize) -> Self {
        let first: Vec<_> =
            (0..self.ids.len()).filter(|&at| self.places[at].is_some_and(|(text, _)| text == 0)).collect();
        let end = first.last().map_or(0, |last| last + 1);
        let cut = end - self.ids.len().saturating_sub(most).min(first.len())..end;
        self.ids.drain(cut.clone());
        self.types.drain(cut.clone());
        self.places.drain(cut.clone());
        self.words.drain(cut);
        self
    }

    /// The tokens that overlap any of `spans` in text number `text` of the pair.
    pub fn covering(&self, text: usize, spans: &[Span]) -> Vec<usize> {
        let covers = |place: Option<(usize, Span)>| {
            place.is_some_and(|(t, token)| t == text && spans.iter().any(|s| s.overlaps(token)))
        };
        (0..self.places.len()).filter(|&token| covers(self.places[token])).collect()
    }
}
