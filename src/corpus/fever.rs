//! The pages of FEVER's Wikipedia dump.

use crate::trace::{
    Line, Page,
    spelling::{BRACKETS, decode, title},
};

/// Where FEVER's authors publish the June 2017 dump.
pub const FEVER_DUMP: &str = "https://fever.ai/download/fever/wiki-pages.zip";

pub struct Record {
    pub id: String,
    pub lines: String,
}

impl Record {
    /// The page, unless it has no sentence, and how many rows had text but no number.
    pub fn into_page(self) -> (Option<Page>, usize) {
        let (mut lines, mut unnumbered) = (Vec::new(), 0);
        for row in self.lines.lines().filter(|row| !row.trim().is_empty()) {
            let mut columns = row.split('\t');
            let Some(Ok(number)) = columns.next().map(|number| number.trim().parse()) else {
                unnumbered += 1;
                continue;
            };
            let text = detokenise(columns.next().unwrap_or_default());
            // The rest are pairs of a link's words and its target.
            let links = columns.skip(1).step_by(2).map(|target| title(target.split('#').next().unwrap_or_default()));
            if !text.is_empty() {
                lines.push(Line {
                    number,
                    text,
                    links: links.filter(|link| !link.is_empty()).collect(),
                    position: None,
                });
            }
        }
        let page = (!self.id.is_empty() && !lines.is_empty()).then(|| Page {
            title: title(&self.id),
            id: self.id,
            lines,
            source: None,
        });
        (page, unnumbered)
    }
}

/// Undoes the Penn Treebank's tokenising.
fn detokenise(tokenised: &str) -> String {
    let mut text = String::with_capacity(tokenised.len());
    let (mut joins_next, mut quoted) = (true, false);
    for token in decode(tokenised).split_whitespace() {
        // Some copies of the dump have lost the hyphens around the codes.
        let bare = BRACKETS[..6].iter().find(|(code, _)| code.trim_matches('-') == token);
        let (shown, joins_last, joins) = match bare.map_or(token, |(_, bracket)| bracket) {
            "``" => ("\"", false, true),
            "''" => ("\"", quoted, !quoted),
            "`" => ("'", false, true),
            "--" => ("–", true, true),
            open @ ("(" | "[" | "{" | "$" | "#") => (open, false, true),
            close @ (")" | "]" | "}" | "," | "." | ";" | ":" | "!" | "?" | "%" | "'") => (close, true, false),
            clitic @ ("'s" | "n't" | "'re" | "'ve" | "'ll" | "'d" | "'m") => (clitic, true, false),
            word => (word, false, false),
        };
        if shown == "\"" {
            quoted = joins;
        }
        if !joins_next && !joins_last {
            text.push(' ');
        }
        text.push_str(shown);
        joins_next = joins;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_keeps_its_id_numbers_and_links() {
        let lines = "0\t`` Zoe\u{308} '' -LRB- 1990 -- 91 -RRB- is n't Ann 's LSB sic RSB .\tAnn\tann Lee#Life\n1\t\nstray\n3\tIt cost $ 5 .";
        let (page, unnumbered) = Record { id: "Zoe\u{308}_-LRB-film-RRB-".into(), lines: lines.into() }.into_page();
        let line = |number, text: &str, links: &[&str]| Line {
            number,
            text: text.into(),
            links: links.iter().map(|&l| l.into()).collect(),
            position: None,
        };
        let lines = vec![line(0, "\"Zoë\" (1990–91) isn't Ann's [sic].", &["ann Lee"]), line(3, "It cost $5.", &[])];
        assert_eq!(
            page,
            Some(Page { id: "Zoe\u{308}_-LRB-film-RRB-".into(), title: "Zoë (film)".into(), lines, source: None })
        );
        assert_eq!(unnumbered, 1);
    }

    #[test]
    fn the_empty_record_is_no_page() {
        assert_eq!(Record { id: String::new(), lines: String::new() }.into_page(), (None, 0));
    }
}
