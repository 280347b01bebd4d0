//! A document's sentences, headings and rows, each with the headings and lead-ins that it stands under.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Block, Document, Kind};
use crate::{
    language::{doubt::denies, inline_markers, is_closed, sentences},
    trace::{
        Position, Span,
        answer::{Aside, Layout, Setting, Statement},
        squeezed,
    },
};

/// Every item has a copy of its lead-ins and headings, so a longer one loses its middle.
const MAX_CONTEXT_CHARS: usize = 400;
const MAX_LEAD_INS: usize = 6;

pub struct Unit {
    pub statement: Statement,
    pub position: Option<Position>,
    /// Its characters in a plain or Markdown file.
    pub span: Option<Span>,
}

#[derive(Default)]
struct Walk {
    units: Vec<Unit>,
    /// Each with its level.
    headings: Vec<(usize, String)>,
    lead_ins: Vec<LeadIn>,
    /// A byte of the file, and the characters before it.
    counted: (usize, usize),
}

/// A sentence that introduces whatever follows it at a greater depth.
struct LeadIn {
    depth: usize,
    unit: usize,
}

impl Document {
    pub fn units(&self) -> Vec<Unit> {
        let mut walk = Walk::default();
        for block in &self.blocks {
            let whole = 0..block.text.words.trim_end().len();
            match &block.kind {
                Kind::Heading(level) => {
                    walk.headings.retain(|(outer, _)| outer < level);
                    walk.lead_ins.clear();
                    if !block.text.is_blank() {
                        walk.add(self, block, whole, Layout::Heading);
                        walk.headings.push((*level, shortened(&squeezed(&block.text.words))));
                    }
                }
                Kind::Paragraph => walk.add_paragraph(self, block),
                Kind::Row(cells) => {
                    walk.enter(block.depth);
                    walk.add(self, block, whole, Layout::Row(cells.clone()));
                }
                Kind::End => walk.lead_ins.retain(|lead_in| lead_in.depth < block.depth),
                Kind::Aside(aside) => {
                    if matches!(aside, Aside::RunningHead | Aside::PageNumber) {
                        (walk.headings, walk.lead_ins) = Default::default();
                    }
                    walk.add(self, block, whole, Layout::Aside(*aside));
                }
            }
        }
        walk.units
    }
}

impl Walk {
    fn add_paragraph(&mut self, document: &Document, block: &Block) {
        let words = &block.text.words;
        let markers = inline_markers(words);
        let head = 0..markers.first().map_or(words.len(), |marker| marker.start);
        // Markdown takes the first marker of "1. … 2. …" for its own, and the others go on with that list.
        let is_same_list = block.depth > 0 && !words[head.clone()].trim_end().ends_with(':');
        self.add_sentences(document, block, head, block.depth);
        for (index, marker) in markers.iter().enumerate() {
            let end = markers.get(index + 1).map_or(words.len(), |next| next.start);
            self.add_sentences(document, block, marker.end..end, block.depth + usize::from(!is_same_list));
        }
    }

    fn add_sentences(&mut self, document: &Document, block: &Block, part: Range<usize>, depth: usize) {
        let words = &block.text.words[part.clone()];
        let mut found = sentences(words);
        found.retain(|range| words[range.clone()].contains(char::is_alphanumeric));
        let Some(last) = found.last().map(|range| &words[range.clone()]) else { return };
        let could_lead_in = depth > 0 || found.len() == 1 || !is_closed(last) || points_ahead(last);
        // A paragraph that ends in a colon introduces the next one, even if that is not indented.
        let follows_colon = self.lead_ins.last().is_some_and(|lead_in| {
            let is_next = lead_in.unit + 1 == self.units.len() && !last.ends_with(':');
            is_next && depth == 0 && lead_in.depth == 0 && self.units[lead_in.unit].statement.text.ends_with(':')
        });
        self.enter(depth + usize::from(follows_colon));
        for (index, range) in found.into_iter().enumerate() {
            let layout = if index == 0 && (depth > 0 || follows_colon) { Layout::Item } else { Layout::Prose };
            self.add(document, block, part.start + range.start..part.start + range.end, layout);
        }
        self.lead_ins.retain(|lead_in| lead_in.depth < depth);
        if could_lead_in && self.lead_ins.len() < MAX_LEAD_INS {
            self.lead_ins.push(LeadIn { depth, unit: self.units.len() - 1 });
        }
    }

    /// Keeps the lead-ins that hold at this depth.
    fn enter(&mut self, depth: usize) {
        self.lead_ins.retain(|lead_in| lead_in.depth < depth);
        for lead_in in &self.lead_ins {
            self.units[lead_in.unit].statement.setting.layout = Layout::LeadIn;
        }
    }

    fn add(&mut self, document: &Document, block: &Block, range: Range<usize>, layout: Layout) {
        let setting = Setting {
            layout,
            headings: self.headings.iter().map(|(_, heading)| heading.clone()).collect(),
            lead_ins: self.lead_ins.iter().map(|lead_in| shortened(&self.units[lead_in.unit].statement.text)).collect(),
        };
        let span = block.text.origin(&range).map(|bytes| {
            let [start, end] = [bytes.start, bytes.end].map(|byte| self.characters_before(&document.file_text, byte));
            Span::new(start, end)
        });
        let position = block.text.position(range.start);
        self.units.push(Unit {
            statement: Statement { text: squeezed(&block.text.words[range]), setting },
            position,
            span,
        });
    }

    /// Counts on from the last answer, since units come in the file's order.
    fn characters_before(&mut self, text: &str, byte: usize) -> usize {
        let byte = text.floor_char_boundary(byte);
        let (from, count) = if byte < self.counted.0 { (0, 0) } else { self.counted };
        self.counted = (byte, count + text[from..byte].chars().count());
        self.counted.1
    }
}

fn points_ahead(sentence: &str) -> bool {
    static CUES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\b(?:follow(?:s|ing)|these|below|here|list|table)\b").unwrap());
    CUES.is_match(sentence) || denies(sentence)
}

fn shortened(text: &str) -> String {
    let half = MAX_CONTEXT_CHARS / 2;
    match (text.char_indices().nth(MAX_CONTEXT_CHARS), text.char_indices().nth_back(half)) {
        (Some(_), Some((tail, _))) => format!("{} […] {}", Span::new(0, half).of(text), &text[tail..]),
        _ => text.to_owned(),
    }
}
