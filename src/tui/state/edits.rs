//! What-if: from an action and the selection to an edit.

use super::{App, Case, Item, Mode, Picker, Prompt, View, picker::Choice};
use crate::{
    documents::Document,
    trace::{
        Edit, Evidence, Label, MAX_CLAIM_CHARS, POOL_SIZES, Passage, Status, Trace,
        answer::{Statement, introduced},
        printable,
    },
    tui::actions::Action,
};

const MAX_PASTED_SENTENCES: usize = 20;

/// What an action would do to the selection.
pub enum Proposal {
    /// Makes this edit, or takes it back if it is there.
    Toggle(Edit),
    Ask(Prompt),
    Force(usize),
}

impl App {
    pub(super) fn proposal(&self, action: Action) -> Result<Proposal, &'static str> {
        let query = self.case.query();
        // A stale trace will do, as long as it numbers things as the next one will.
        let numbered_alike = |trace: &&Trace| {
            !self.case.is_stale(trace)
                || (&trace.query.claim, &trace.query.evidence) == (&query.claim, &query.evidence)
                    && Some(&trace.setup) == self.worker.setup.as_ref()
        };
        let trace = self.shown().filter(numbered_alike).ok_or("Wait for the check to reach this view.")?;
        self.selected().and_then(|item| self.proposal_for(action, item, trace)).ok_or(match action {
            Action::Drop => "Select a sentence or a single triple to drop.",
            Action::Read => "Select a sentence that the verifiers have not read.",
            Action::Pin => "Select a node in the Triples or Hops view.",
            Action::Cut => "Select a chain, or a heat map's cell between two sentences, in the Hops view.",
            Action::Link => "Select a cell between two sentences in a heat map of the Hops view.",
            Action::Flatten => "Go to a step of fission, aggregation or pooling in the Hops view.",
            Action::Force => "Select a phrase in the Phrases view.",
            _ => "Select a sentence, a single triple or a phrase to edit.",
        })
    }

    fn proposal_for(&self, action: Action, item: Item, trace: &Trace) -> Option<Proposal> {
        use Proposal::*;
        let edits = &self.case.query().edits;
        Some(match (action, item) {
            (Action::Drop, Item::Sentence(sentence)) => Toggle(Edit::DropSentence(sentence)),
            (Action::Drop, Item::Node(node)) => Toggle(Edit::DropTriple(node.triple()?)),
            (Action::Pin, Item::Node(node)) => Toggle(Edit::Pin(trace.graph.as_ref()?.node_named(node)?.id)),
            (Action::Force, Item::Phrase(phrase)) => {
                let forced = edits.iter().rfind(|edit| matches!(edit, Edit::Force(other, _) if *other == phrase));
                forced.cloned().map_or(Force(phrase), Toggle)
            }
            (Action::Read, Item::Sentence(index)) => {
                let unread = trace.retrieval.as_ref()?.sentences[index].status != Status::Read;
                Toggle(Some(Edit::ReadSentence(index)).filter(|edit| unread || edits.contains(edit))?)
            }
            (Action::Cut, Item::Node(node)) => {
                let last_edge = || {
                    trace.graph.as_ref()?.node_named(node)?.joins.last().map(|join| (join.from.into(), join.to.into()))
                };
                let (from, to) = if self.cell().is_some() { self.edge()? } else { last_edge()? };
                Toggle(if edits.contains(&Edit::Cut(to, from)) { Edit::Cut(to, from) } else { Edit::Cut(from, to) })
            }
            (Action::Link, _) => {
                let (from, to) =
                    self.edge().filter(|_| self.moment().is_some_and(|moment| moment.hops.is_by_attention()))?;
                Toggle(Edit::Link(from, to))
            }
            (Action::Flatten, _) => {
                Toggle(Edit::Flatten(self.moment().filter(|_| self.cursor.view == View::Hops)?.layer()?))
            }
            (Action::Edit, Item::Sentence(index)) => {
                let text = &trace.retrieval.as_ref()?.sentences[index].text;
                Ask(Prompt::edit(
                    format!("reword {}", index + 1),
                    text,
                    "The sentence, as the verifiers should read it.",
                ))
            }
            (Action::Edit, Item::Node(node)) => {
                let triple = &trace.graph.as_ref()?.node_named(node.triple()?.into())?.triple;
                let parts = format!("{} | {} | {}", triple.subject.text, triple.relation.text, triple.object.text);
                Ask(Prompt::edit(format!("reword {node}"), &parts, "SUBJECT | RELATION | OBJECT"))
            }
            (Action::Edit, Item::Phrase(index)) => {
                let phrase = &trace.loren()?.phrases[index];
                let answer = phrase.answer.as_ref().map_or("", |answer| &answer.text);
                let help = format!("{} With no text, the reader abstains.", phrase.probe.cloze);
                Ask(Prompt::edit(format!("answer {}", index + 1), answer, &help))
            }
            _ => return None,
        })
    }

    pub(super) fn edit_selection(&mut self, action: Action) {
        let Ok(proposal) = self.proposal(action) else { return };
        // The edit may change what matters most, and the selection should not move with that.
        self.cursor.column = self.cell().zip(self.moment()).map(|((_, column), now)| now.columns()[column].id);
        self.selected().into_iter().for_each(|item| self.cursor.choose(item));
        match proposal {
            Proposal::Toggle(edit) if self.case.query().edits.contains(&edit) => {
                let mut query = self.case.query().clone();
                query.edits.retain(|other| *other != edit);
                self.case.change(query);
            }
            Proposal::Toggle(edit) => self.apply([edit]),
            Proposal::Ask(prompt) => self.mode = Mode::Prompt(prompt),
            Proposal::Force(phrase) => {
                let entry = |label: Label| (label.to_string(), String::new(), Choice::Edit(Edit::Force(phrase, label)));
                self.mode = Mode::Picker(Picker::new(format!("force {}", phrase + 1), Label::ALL.map(entry)));
            }
        }
    }

    /// Makes edits, as one undo step.
    pub(super) fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) {
        if self.case.is_empty() {
            return self.warn("Check a claim first.");
        }
        let mut query = self.case.query().clone();
        query.edits.extend(edits);
        self.case.change(query);
    }

    pub(super) fn travel(&mut self, through_history: fn(&mut Case)) {
        through_history(&mut self.case);
        self.show_query();
    }

    pub(super) fn toggle_evidence(&mut self, evidence: Evidence) {
        let query = self.case.query();
        let evidence =
            if query.evidence == evidence { self.claim.first_query(&query.claim).evidence } else { evidence };
        self.case.change(self.case.with_evidence(evidence));
        self.cursor.forget_selection();
    }

    pub(super) fn ask_for_pool_sizes(&mut self) {
        let edited = self.case.query().edits.iter().rev().find_map(|edit| match edit {
            Edit::Pool(sizes) => Some(sizes.as_slice()),
            _ => None,
        });
        let trained = self.setup().and_then(|setup| setup.pool_sizes.as_deref());
        let sizes: Vec<_> = edited.or(trained).unwrap_or(&POOL_SIZES).iter().map(usize::to_string).collect();
        let help = "One round for each number, which is how many nodes it keeps.";
        self.mode = Mode::Prompt(Prompt::edit("pool".to_owned(), &sizes.join(" "), help));
    }

    pub(super) fn ask_for_sentence(&mut self) {
        self.mode = Mode::Prompt(Prompt::edit("add".to_owned(), "", "A sentence, or TITLE | SENTENCE."));
    }

    pub(super) fn add_sentences(&mut self, pasted: &str) {
        let sentences = sentences_of(pasted);
        if sentences.len() > MAX_PASTED_SENTENCES || sentences.iter().any(|s| s.chars().count() > MAX_CLAIM_CHARS) {
            return self.warn("That is too much to paste as evidence. Index it with `hopscope corpus add`.");
        }
        self.rest();
        self.apply(sentences.into_iter().map(|text| Edit::AddSentence(Passage { title: String::new(), text })));
    }
}

pub(super) fn statements_of(pasted: &str) -> Vec<Statement> {
    // A terminal sends a pasted line end as a carriage return.
    let lines: Vec<_> = pasted.replace("\r\n", "\n").split(['\r', '\n']).map(printable).collect();
    Document::of_text(lines.join("\n")).units().into_iter().map(|unit| unit.statement).collect()
}

/// As evidence, an item keeps its lead-in.
fn sentences_of(pasted: &str) -> Vec<String> {
    let with_lead_ins = |Statement { text, setting }| introduced(&setting.lead_ins, &text);
    statements_of(pasted).into_iter().map(with_lead_ins).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_is_split_at_full_stops_and_line_ends_but_not_at_initials() {
        assert_eq!(
            sentences_of("Dr. Lee met J. R. Tolkien in the U.S. Army. It rained.\r\n\r\nNo stop\nThe end"),
            ["Dr. Lee met J. R. Tolkien in the U.S. Army.", "It rained.", "No stop", "The end"]
        );
    }
}
