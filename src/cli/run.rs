use std::{path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    destination::Destination,
    models::EngineArgs,
    output::{json_line, note},
};
use crate::{
    analysis::{claims::Claim, prediction::Prediction},
    files::{Line, Lines, is_same_file},
    pipeline::{Engine, in_order},
    trace::Query,
};

/// Check a file of claims, and write one prediction line for each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope run dev.jsonl -o predictions.jsonl --corpus fever")]
pub struct Args {
    /// FEVER's claim lines, gzipped or not
    claims: PathBuf,
    /// Where the predictions go [default: stdout]
    #[arg(short, long, value_name = "PREDICTIONS")]
    output: Option<PathBuf>,
    /// Also write each prediction with its whole trace to this file
    #[arg(long, value_name = "FILE")]
    traces: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

/// What one line of the claim file gave.
#[derive(Default)]
struct Outcome {
    prediction: String,
    trace: String,
    fault: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let paths = [Some(&args.claims), args.output.as_ref(), args.traces.as_ref()];
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().filter_map(|(a, b)| paths[a].zip(paths[b])) {
        ensure!(!is_same_file(a, b), "{} would be overwritten: give each output a file of its own", a.display());
    }
    let lines: Vec<_> = Lines::open(&args.claims)?.collect();
    ensure!(!lines.is_empty(), "{} holds no claims", args.claims.display());
    let engine = args.engine.load()?;
    let mut predictions = Destination::open(args.output.as_deref())?;
    let mut traces = args.traces.as_deref().map(|path| Destination::open(Some(path))).transpose()?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} claims, {eta} left")?;
    let bar = ProgressBar::new(lines.len() as u64).with_style(style);
    let (start, mut written, mut faults) = (Instant::now(), 0, 0);
    let work = |engine: &mut Engine, line: Result<Line>| {
        let outcome = line.and_then(|line| check(engine, &line, &args));
        outcome.unwrap_or_else(|error| Outcome { fault: Some(format!("{error:#}")), ..Outcome::default() })
    };
    in_order(&engine, args.engine.models.threads(), lines.into_iter(), work, |outcome| {
        if let Some(fault) = outcome.fault {
            bar.suspend(|| note(fault));
            faults += 1;
        }
        written += usize::from(!outcome.prediction.is_empty());
        bar.inc(1);
        predictions.write(&outcome.prediction)?;
        traces.as_mut().map_or(Ok(()), |traces| traces.write(&outcome.trace))
    })?;
    bar.finish_and_clear();
    ensure!(written > 0, "no line of {} is a claim such as {{\"id\": 1, \"claim\": \"…\"}}", args.claims.display());
    predictions.finish()?;
    traces.map(Destination::finish).transpose()?;

    let each = start.elapsed().as_secs_f64() * 1e3 / written as f64;
    note(format!("Wrote {written} predictions, at {each:.1} ms a claim."));
    ensure!(faults == 0, "{faults} of the lines could not be checked, as listed above; all the others were");
    Ok(())
}

fn check(engine: &mut Engine, line: &Line, args: &Args) -> Result<Outcome> {
    let Claim { id, query } = Claim::read(line)?;
    let checked = engine.check(&Query { verifiers: args.engine.verifier, ..query });
    let (prediction, fault) = match &checked {
        Ok(trace) => (Prediction::new(id, trace), None),
        Err(error) => (
            Prediction::failed(id.clone(), format!("{error:#}")),
            Some(format!("{}: claim {id}: {error:#}", line.place)),
        ),
    };
    let plain = json_line(&prediction)?;
    let traced = Prediction { trace: checked.as_ref().ok(), ..prediction };
    Ok(Outcome {
        prediction: plain,
        trace: if args.traces.is_some() { json_line(&traced)? } else { String::new() },
        fault,
    })
}
