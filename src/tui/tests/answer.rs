use ratatui::style::Modifier;

use super::{RODNEY_KING, SAUSAGE_PARTY, session::Session};
use crate::{
    documents::Document,
    language::claimed,
    trace::answer::{Claim, Statement},
    tui::Options,
};

/// What the worker makes of a statement, short of its models.
pub fn claim_of(statement: &Statement) -> Claim {
    claimed(&statement.text).map_or_else(|reason| Claim::Skipped(reason.to_owned()), Claim::Made)
}

#[test]
fn an_answer_opens_with_its_faulty_phrase_lit_and_its_greeting_skipped() {
    let units = Document::of_text(format!("Certainly!\n\n- {RODNEY_KING}\n- {SAUSAGE_PARTY} [1]")).units();
    let answer = units.into_iter().map(|unit| unit.statement).collect();
    let mut explorer = Session::starting(Options { answer, ..Options::default() }, "");
    explorer.settle();
    explorer.shows("✓ 1  ✗ 1  ? 0").shows("a greeting").lacks("to check").keys("<enter>").shows("a greeting");
    let screen = explorer.draw();
    let is_lit = |words| screen[explorer.find(words)].modifier.contains(Modifier::REVERSED);
    assert_eq!(["Sausage", "May"].map(is_lit), [false, true]);
    explorer.keys("jj").shows("at fault").keys("<enter>").shows("verdict ✗");
}
