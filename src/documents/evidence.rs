//! A document as evidence: sentences that can be read one at a time without saying something else.

use super::{Document, Unit};
use crate::{
    language::{
        doubt::{denies, denying_heading},
        is_closed, plain_notation,
    },
    trace::{
        Line,
        answer::{Aside, Layout, Statement, introduced},
    },
};

const PRONOUNS: [&str; 9] = ["He", "She", "It", "They", "His", "Her", "Its", "Their", "This"];
/// How far back a pronoun's sentence reaches for one that names somebody.
const MAX_EARLIER_SENTENCES: usize = 2;
/// A heading with fewer words is a name, which the sentences under it have in their title.
const MIN_STATEMENT_WORDS: usize = 3;

/// The headings below the title, and the sentences under them.
pub type Section = (Option<String>, Vec<Line>);

/// "Document (Heading)" goes by the document's name, as "Savages (2012 film)" goes by "Savages".
pub fn section_title(title: &str, heading: Option<&str>) -> String {
    plain_notation(&match heading {
        Some(heading) if title.is_empty() => heading.to_owned(),
        Some(heading) if heading != title => format!("{title} ({heading})"),
        _ => title.to_owned(),
    })
}

impl Document {
    /// The sentences under each heading, numbered through the whole document.
    pub fn sections(&self) -> Vec<Section> {
        self.sections_reaching(0)
    }

    /// The same, but a sentence that opens with a pronoun comes after those that it points back to.
    pub fn sections_with_antecedents(&self) -> Vec<Section> {
        self.sections_reaching(MAX_EARLIER_SENTENCES)
    }

    fn sections_reaching(&self, reach: usize) -> Vec<Section> {
        let (units, mut sections) = (self.units(), Vec::<Section>::new());
        for (index, number) in (0..units.len()).filter(|&index| is_evidence(&units, index)).zip(0..) {
            let Unit { statement: Statement { setting, .. }, position, .. } = &units[index];
            let text = plain_notation(&self.reading(&units[..=index], reach));
            let line = Line { number, text, links: Vec::new(), position: *position };
            let below_title = setting.headings.iter().filter(|heading| Some(*heading) != self.title.as_ref());
            let heading = below_title.cloned().reduce(|outer, inner| format!("{outer}, {inner}"));
            match sections.last_mut() {
                Some((last, lines)) if *last == heading => lines.push(line),
                _ => sections.push((heading, vec![line])),
            }
        }
        sections
    }

    /// The last of `units`, with what it needs of the others.
    fn reading(&self, units: &[Unit], reach: usize) -> String {
        let recent = |count: usize| &units[units.len().saturating_sub(count + 1)..];
        let Statement { text, setting } = &recent(0)[0].statement;
        let lead_ins: Vec<_> = denying_heading(setting).into_iter().chain(&setting.lead_ins).cloned().collect();
        let is_denied = lead_ins.last().is_some_and(|lead_in| denies(lead_in));
        let earlier = match (&setting.layout, recent(1)) {
            // In a list of myths, an item's second sentence may well be the truth.
            (Layout::Prose, [before, _]) if is_denied => std::slice::from_ref(before),
            _ => self.antecedents(recent(reach)),
        };
        let sentences: Vec<_> = earlier.iter().map(|unit| &*unit.statement.text).chain([&**text]).collect();
        // After a bare colon, the verifier takes a denied sentence for an asserted one.
        let that = if is_denied && is_closed(text) { "that " } else { "" };
        introduced(&lead_ins, &format!("{that}{}", sentences.join(" ")))
    }

    /// Those of `units` that the last one's pronoun needs. It needs none if it stands for the title, as models assume.
    fn antecedents<'a>(&self, units: &'a [Unit]) -> &'a [Unit] {
        let Some((last, earlier)) = units.split_last().filter(|(last, _)| opens_with_pronoun(last)) else { return &[] };
        let is_apart = |unit: &Unit| {
            let (theirs, ours) = (&unit.statement.setting, &last.statement.setting);
            let is_prose = matches!(theirs.layout, Layout::Prose | Layout::Item);
            !is_prose || (&theirs.headings, &theirs.lead_ins) != (&ours.headings, &ours.lead_ins)
        };
        let earlier = &earlier[earlier.iter().rposition(is_apart).map_or(0, |apart| apart + 1)..];
        let start = earlier.iter().rposition(|unit| !opens_with_pronoun(unit));
        // "Tarn Ferry" and "The ferry" both open a sentence about the Tarn Ferry.
        let is_about_title = |start: usize| {
            let (text, title) =
                (earlier[start].statement.text.to_lowercase(), self.title.as_ref().map(|title| title.to_lowercase()));
            let subject = text.trim_start_matches("the ");
            title.is_some_and(|title| {
                subject.starts_with(title.trim_start_matches("the "))
                    || subject.split(' ').next() == title.split(' ').next_back()
            })
        };
        let is_thing = last.statement.text.starts_with("It");
        match start {
            Some(start) if !(is_thing && is_about_title(start)) => &earlier[start..],
            _ => &[],
        }
    }
}

fn opens_with_pronoun(unit: &Unit) -> bool {
    unit.statement.text.split([' ', '\'', '’']).next().is_some_and(|first| PRONOUNS.contains(&first))
}

/// What is left out here is read as part of other sentences, or is no prose.
fn is_evidence(units: &[Unit], index: usize) -> bool {
    let Statement { text, setting } = &units[index].statement;
    match setting.layout {
        Layout::Heading => {
            let heads_next =
                units.get(index + 1).is_some_and(|next| next.statement.setting.headings.len() > setting.headings.len());
            !heads_next || could_state(text)
        }
        Layout::LeadIn => is_closed(text),
        Layout::Aside(aside) => aside == Aside::RunningHead,
        Layout::Prose | Layout::Item | Layout::Row(_) => true,
    }
}

fn could_state(heading: &str) -> bool {
    let is_no_name =
        |word: &str| word.starts_with(char::is_numeric) || word.starts_with(char::is_lowercase) && word.len() > 3;
    heading.split(' ').count() >= MIN_STATEMENT_WORDS && heading.split(' ').skip(1).any(is_no_name)
}
