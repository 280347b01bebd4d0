//! CommonMark with GitHub's tables. Code, pictures and raw HTML state no facts, and are left out.

use std::mem::take;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Document, row};
use crate::trace::Position;

pub fn document(source: &str) -> Document {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let line_starts: Vec<_> = source.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut document = Document::default();
    let (mut text, mut position, mut hidden) = (String::new(), Position::Line(1), 0);
    let (mut headings, mut cells) = (Vec::new(), Vec::new());
    for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::Strikethrough) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Strikethrough) => hidden -= 1,
            Event::Text(words) | Event::Code(words) if hidden == 0 => {
                if text.is_empty() {
                    position = Position::Line(1 + line_starts.partition_point(|&start| start <= range.start));
                }
                text += &words;
            }
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::End(TagEnd::MetadataBlock(_)) => {
                let title = take(&mut text).lines().find_map(|line| line.strip_prefix("title:")).map(str::to_owned);
                document.add_heading(title.unwrap_or_default().trim().trim_matches(['"', '\'']));
            }
            Event::End(TagEnd::Heading(_)) => document.add_heading(&take(&mut text)),
            Event::End(TagEnd::TableCell) => cells.push(take(&mut text)),
            Event::End(TagEnd::TableHead) => headings = take(&mut cells),
            Event::End(TagEnd::TableRow) => document.add_text(row(&headings, &take(&mut cells)), position),
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) => {
                document.add_text(take(&mut text), position);
            }
            _ => {}
        }
    }
    document
}
