//! `check --file`: every sentence of a text, checked as a claim.

use std::{
    env,
    fs::File,
    io::{IsTerminal, Write, stdin, stdout},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use crossterm::style::Stylize;
use serde::Serialize;

use super::options::EngineArgs;
use crate::{
    analysis::{claims::Id, prediction::Prediction},
    cli::output::{note, print, print_json},
    documents::{Document, Form, read_whole},
    files::unpacked,
    neural::use_threads,
    pipeline::{Engine, in_order},
    trace::{Label, Position, Query, Trace, printable},
};

const MAX_SENTENCES: usize = 10_000;

#[derive(Serialize)]
struct Checked<'a> {
    sentence: &'a str,
    position: Option<Position>,
    claim: &'a str,
    #[serde(flatten)]
    prediction: Prediction<'a>,
}

/// `template` has all but the claim.
pub fn check(path: &Path, template: &Query, json: bool, args: &EngineArgs) -> Result<()> {
    let bytes = match path == Path::new("-") {
        true => read_whole(path, stdin())?,
        false => read_whole(
            path,
            unpacked(path, File::open(path).with_context(|| format!("cannot open {}", path.display()))?),
        )?,
    };
    let document = Document::parse(path, Form::named(path).unwrap_or(Form::Plain), &bytes)?;
    let lines: Vec<_> = document.sections().into_iter().flat_map(|(_, lines)| lines).collect();
    ensure!(!lines.is_empty(), "{} has no sentence", path.display());
    ensure!(
        lines.len() <= MAX_SENTENCES,
        "{} has {} sentences, and the limit is {MAX_SENTENCES}",
        path.display(),
        lines.len()
    );

    let mut engine = args.load()?;
    use_threads(args.models.threads());
    let claims = engine.claims_of(&lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>())?;
    let check =
        |engine: &mut Engine, at: usize| (at, engine.check(&Query { claim: claims[at].clone(), ..template.clone() }));
    let (mut counts, mut failures) = ([0; 3], 0);
    in_order(&engine, args.models.lanes()?, 0..claims.len(), check, |(at, trace)| {
        let (sentence, position) = (&*lines[at].text, lines[at].position);
        let Ok(trace) = trace.map_err(|fault| note(format!("{}: sentence {}: {fault:#}", path.display(), at + 1)))
        else {
            failures += 1;
            return Ok(());
        };
        let prediction = Prediction::new(Id::Number((at + 1).into()), &trace);
        trace.verdict.into_iter().for_each(|verdict| counts[verdict.probs.label() as usize] += 1);
        if json {
            print_json(&Checked { sentence, position, claim: &claims[at], prediction })
        } else {
            show(sentence, &trace)
        }
    })?;
    let [supported, refuted, open] = counts;
    note(format!(
        "{supported} supported, {refuted} refuted, {open} with not enough info ({}).",
        template.evidence.mode()
    ));
    ensure!(failures == 0, "{failures} sentences could not be checked");
    Ok(())
}

fn show(sentence: &str, trace: &Trace) -> Result<()> {
    let probs = trace.verdict.context("it has no verdict")?.probs;
    let line = printable(&format!("{:<15} {:.2}  {sentence}", probs.label(), probs.confidence()));
    match probs.label() {
        _ if !stdout().is_terminal() || env::var_os("NO_COLOR").is_some_and(|own| !own.is_empty()) => print(line)?,
        Label::Supports => writeln!(stdout(), "{}", line.dark_green())?,
        Label::Refutes => writeln!(stdout(), "{}", line.red())?,
        Label::NotEnoughInfo => writeln!(stdout(), "{}", line.dark_yellow())?,
    }
    let mut facts = Vec::new();
    facts.extend((trace.query.claim != sentence).then(|| ("checked as", trace.query.claim.clone())));
    if let Some(loren) = trace.loren.as_ref().filter(|_| probs.label() == Label::Refutes) {
        facts.extend(loren.culprits().map(|phrase| ("at fault", phrase.probe.text.clone())));
        facts.extend(loren.corrected.clone().map(|claim| ("corrected", claim)));
    }
    for (_, found) in
        trace.retrieval.iter().flat_map(|own| own.read()).filter(|_| probs.label() != Label::NotEnoughInfo)
    {
        let source = Some(found.location.as_ref().unwrap_or(&found.title)).filter(|source| !source.is_empty());
        facts.push(("evidence", found.text.clone() + &source.map(|source| format!(" ({source})")).unwrap_or_default()));
    }
    facts.into_iter().try_for_each(|(name, fact)| print(format!("{name:>20}  {fact}")))
}
