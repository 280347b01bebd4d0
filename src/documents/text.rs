//! A block's words, with where in its file each piece of them stands.

use std::ops::Range;

use crate::trace::Position;

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub words: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    /// Its bytes in `Text::words`.
    within: Range<usize>,
    position: Position,
    /// Its bytes in a plain or Markdown file.
    origin: Option<Range<usize>>,
}

impl Text {
    pub fn at(words: &str, position: Position) -> Self {
        let mut text = Self::default();
        text.push(words, position, None);
        text
    }

    pub fn push(&mut self, words: &str, position: Position, origin: Option<Range<usize>>) {
        let start = self.words.len();
        self.words += words;
        self.pieces.push(Piece { within: start..self.words.len(), position, origin });
    }

    pub fn is_blank(&self) -> bool {
        !self.words.contains(char::is_alphanumeric)
    }

    pub fn position(&self, byte: usize) -> Option<Position> {
        Some(self.piece_at(byte)?.position)
    }

    /// The file's bytes that these bytes of the words came from.
    pub fn origin(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let (first, last) = (self.piece_at(range.start)?, self.piece_at(range.end.checked_sub(1)?)?);
        let start = first.copied(range.start).unwrap_or(first.origin.as_ref()?.start);
        Some(start..last.copied(range.end).unwrap_or(last.origin.as_ref()?.end))
    }

    fn piece_at(&self, byte: usize) -> Option<&Piece> {
        self.pieces.get(self.pieces.partition_point(|piece| piece.within.start <= byte).saturating_sub(1))
    }
}

impl Piece {
    /// Where this byte is in the file, unless the piece is spelt otherwise there, as an entity is.
    fn copied(&self, byte: usize) -> Option<usize> {
        let origin = self.origin.as_ref().filter(|origin| origin.len() == self.within.len())?;
        Some(origin.start + byte.saturating_sub(self.within.start).min(origin.len()))
    }
}
