//! `check --file`: every sentence, heading and row of a text, checked as a claim.

mod terminal;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{check::Asking, options::EngineArgs};
use crate::{
    analysis::{claims::Id, prediction::Prediction},
    cli::{
        answer::read_answer,
        output::{note, print_json},
    },
    documents::Unit,
    export::{
        answer::{Outcome, page, row},
        findings::Findings,
    },
    files::{file_name, write_output},
    neural::use_threads,
    pipeline::{Engine, in_order},
    trace::{Label, Position, Span, Trace, answer::Claim},
};

const MAX_SENTENCES: usize = 10_000;

/// Where the results go, besides the terminal.
pub struct Outputs<'a> {
    pub json: bool,
    pub traces: bool,
    pub html: Option<&'a Path>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    sentence: &'a str,
    position: Option<Position>,
    #[serde(flatten)]
    span: Option<Span>,
    #[serde(flatten)]
    result: Option<JsonResult<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonResult<'a> {
    Checked {
        claim: &'a str,
        #[serde(flatten)]
        prediction: Box<Prediction<'a>>,
    },
    Skipped {
        id: Id,
        skipped: &'a str,
    },
    Failed {
        id: Id,
        error: &'a str,
    },
}

/// Prints and counts the statements' results, in their order.
struct Report<'a> {
    outputs: &'a Outputs<'a>,
    labels: Vec<Label>,
    skipped: usize,
    failed: usize,
    rows: String,
}

/// Returns the label of each claim.
pub fn check(path: &Path, asking: &Asking, outputs: &Outputs, args: &EngineArgs) -> Result<Vec<Label>> {
    let units = read_answer(path, MAX_SENTENCES)?;
    let mut engine = args.load()?;
    use_threads(args.models.threads());
    let statements: Vec<_> = units.iter().map(|unit| unit.statement.clone()).collect();
    let claims = engine.claims_of(&statements, &|claim| asking.query(claim))?;

    let mut report = Report { outputs, labels: Vec::new(), skipped: 0, failed: 0, rows: String::new() };
    let check =
        |engine: &mut Engine, index: usize| (index, claims[index].text().map(|claim| asking.check(engine, claim)));
    in_order(&engine, args.models.lanes()?, 0..claims.len(), check, |(index, checked)| {
        let checked = checked.map(|checked| checked.map_err(|fault| format!("{fault:#}")));
        let (unit, trace) = (&units[index], checked.as_ref().and_then(|checked| checked.as_ref().ok()));
        let outcome = match (&claims[index], &checked) {
            (Claim::Skipped(reason), _) => Outcome::Skipped(reason),
            (_, Some(Err(cause))) => {
                note(format!("{}: sentence {}: {cause}", path.display(), index + 1));
                Outcome::Failed(cause)
            }
            _ => {
                let findings = trace.and_then(|trace| Findings::of(&unit.statement.text, trace));
                findings.map_or(Outcome::Failed("it has no verdict"), Outcome::Checked)
            }
        };
        report.add(Id::Number((index + 1).into()), unit, &outcome, trace)
    })?;

    let summary = format!("{} ({}).", report.tally(), asking.against());
    if let Some(html) = outputs.html {
        write_output(html, page(&file_name(path), &summary, &report.rows).as_bytes())?;
    }
    note(summary);
    ensure!(report.failed == 0, "{} sentences could not be checked", report.failed);
    Ok(report.labels)
}

/// `--dry-run`: each statement after its lead-ins.
pub fn list(path: &Path, json: bool) -> Result<()> {
    let show = |unit: &Unit| match json {
        true => print_json(&JsonLine::new(unit, None)),
        false => terminal::list(&unit.statement),
    };
    read_answer(path, usize::MAX)?.iter().try_for_each(show)
}

impl<'a> JsonLine<'a> {
    fn new(unit: &'a Unit, result: Option<JsonResult<'a>>) -> Self {
        Self { sentence: &unit.statement.text, position: unit.position, span: unit.span, result }
    }
}

impl Report<'_> {
    fn add(&mut self, id: Id, unit: &Unit, outcome: &Outcome, trace: Option<&Trace>) -> Result<()> {
        match outcome {
            Outcome::Checked(findings) => self.labels.push(findings.probs.label()),
            Outcome::Skipped(_) => self.skipped += 1,
            Outcome::Failed(_) => self.failed += 1,
        }
        if self.outputs.html.is_some() {
            self.rows += &row(&unit.statement, outcome);
        }
        if !self.outputs.json {
            return terminal::show(&unit.statement.text, outcome);
        }
        let result = match (outcome, trace) {
            (Outcome::Skipped(skipped), _) => JsonResult::Skipped { id, skipped },
            (Outcome::Failed(error), _) => JsonResult::Failed { id, error },
            (Outcome::Checked(_), None) => return Ok(()),
            (Outcome::Checked(_), Some(trace)) => {
                let prediction =
                    Prediction { trace: self.outputs.traces.then_some(trace), ..Prediction::new(id, trace) };
                JsonResult::Checked { claim: &trace.query.claim, prediction: prediction.into() }
            }
        };
        print_json(&JsonLine::new(unit, Some(result)))
    }

    fn tally(&self) -> String {
        let [supported, refuted, open] =
            Label::ALL.map(|label| self.labels.iter().filter(|found| **found == label).count());
        format!("{supported} supported, {refuted} refuted, {open} with not enough info, {} skipped", self.skipped)
    }
}
