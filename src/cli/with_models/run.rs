use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::{
    dataset,
    destination::{Destination, Kept},
    options::EngineArgs,
    rerun::progress,
};
use crate::{
    analysis::{
        claims::{Claim, page_key},
        dataset::{Dataset, Mapping},
        manifest::Manifest,
        prediction::Prediction,
        shards::Shard,
    },
    cli::output::{json_line, note},
    files::is_same_file,
    net::{Busy, be_patient},
    pipeline::{Engine, in_order},
    trace::Place,
};

/// Check a file of claims, and write one prediction line for each. A run that was killed resumes when started again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope run dev.jsonl -o predictions.jsonl --corpus fever")]
pub struct Args {
    /// A data set as JSON, JSON lines, CSV, TSV, Parquet or .xlsx, or one claim to a line; gzipped or not
    claims: PathBuf,
    /// Where the predictions go [default: stdout]
    #[arg(short, long, value_name = "PREDICTIONS")]
    output: Option<PathBuf>,
    /// Also write each prediction with its whole trace to this file
    #[arg(long, value_name = "FILE")]
    traces: Option<PathBuf>,
    /// Check every Nth claim only, from the Ith on (I counts from 0). `score` and `analyze` take the shards together
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    engine: EngineArgs,
}

/// A claim with its place in the file.
type Placed = (String, Claim);

/// What one claim gave.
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
    let dataset = Dataset::open(&args.claims, &args.mapping)?;
    dataset::admit(&dataset, args.engine.names_corpus(), || args.engine.corpus())?;
    let spellings = dataset.spellings();
    let (claims, mut faults) = sound_claims(dataset, &args.claims)?;
    be_patient();
    let engine = args.engine.load()?;
    // Only a trace has the correction, or the reruns without a phrase.
    let engine = if args.traces.is_some() { engine } else { engine.without_traces() };
    let mut predictions = Destination::open(args.output.as_deref())?;
    let mut traces = args.traces.as_deref().map(|path| Destination::open(Some(path))).transpose()?;
    let partial = predictions.partial().map(Path::to_owned);
    let manifest = manifest(&args, &engine, &claims, partial.as_deref(), traces.as_ref())?;
    let Shard { index, count } = args.shard.unwrap_or(Shard { index: 0, count: 1 });
    let claims: Vec<_> = claims.into_iter().skip(index).step_by(count).collect();

    let kept = resume(&manifest, &claims, &predictions, traces.as_ref())?;
    for ((place, claim), error) in
        claims.iter().zip(&kept).filter_map(|(failed, line)| Some((failed, line.error.as_ref()?)))
    {
        note(format!("{place}: claim {}: {error}", claim.id));
        faults += 1;
    }
    let (start, rest) = (Instant::now(), &claims[kept.len()..]);
    let bar = progress(rest.len())?;
    let work = |engine: &mut Engine, claim| check(engine, claim, &spellings, &args);
    in_order(&engine, args.engine.models.lanes()?, rest.iter(), work, |outcome| {
        let outcome = outcome?;
        if let Some(fault) = outcome.fault {
            bar.suspend(|| note(fault));
            faults += 1;
        }
        bar.inc(1);
        predictions.write(&outcome.prediction)?;
        traces.as_mut().map_or(Ok(()), |traces| traces.write(&outcome.trace))
    })?;
    bar.finish_and_clear();
    predictions.finish()?;
    traces.map(Destination::finish).transpose()?;
    partial.map(|partial| manifest.finish(&partial)).transpose()?;

    let each = start.elapsed().as_secs_f64() * 1e3 / rest.len().max(1) as f64;
    note(format!("Wrote {} predictions, at {each:.1} ms a claim.", claims.len()));
    ensure!(faults == 0, "{faults} of the lines could not be checked, as listed above; all the others were");
    Ok(())
}

/// Reports the broken lines, and says how many they are.
fn sound_claims(dataset: Dataset, path: &Path) -> Result<(Vec<Placed>, usize)> {
    let (mut claims, mut broken) = (Vec::new(), 0);
    for entry in dataset.entries {
        match entry.and_then(|entry| Ok((entry.place, entry.claim?))) {
            Ok(claim) => claims.push(claim),
            Err(fault) => {
                note(format!("{fault:#}"));
                broken += 1;
            }
        }
    }
    ensure!(!claims.is_empty(), "{} holds no claims, such as {{\"id\": 1, \"claim\": \"…\"}}", path.display());
    Ok((claims, broken))
}

fn manifest(
    args: &Args,
    engine: &Engine,
    claims: &[Placed],
    partial: Option<&Path>,
    traces: Option<&Destination>,
) -> Result<Manifest> {
    let mut hash = Sha256::new();
    claims.iter().try_for_each(|(_, claim)| serde_json::to_writer(&mut hash, claim))?;
    let is_given = |(_, claim): &Placed| claim.query.evidence != Default::default();
    let evidence = match claims.iter().filter(|claim| is_given(claim)).count() {
        0 => "retrieved evidence",
        given if given == claims.len() => "given evidence",
        _ => "given and retrieved evidence",
    };
    // Relative, so that the folder may be moved or passed on.
    let beside = |traces: &Path| -> Option<PathBuf> {
        let [traces, predictions] = [traces, partial?].map(|path| path.canonicalize().ok());
        let traces = traces?.with_extension("");
        let (up, shared) = predictions?
            .parent()?
            .ancestors()
            .enumerate()
            .find_map(|(up, folder)| Some((up, traces.strip_prefix(folder).ok()?.to_owned())))?;
        Some(PathBuf::from("../".repeat(up)).join(shared))
    };
    Ok(Manifest {
        setup: engine.setup().clone(),
        program: Some(env!("CARGO_PKG_VERSION").to_owned()),
        gone_files: engine.corpus().gone_files()?.len(),
        verifiers: args.engine.verifier,
        evidence: evidence.to_owned(),
        claims_sha256: format!("{:x}", hash.finalize()),
        shard: args.shard,
        traces: traces.and_then(Destination::partial).and_then(beside),
        finished_bytes: None,
    })
}

/// Keeps what a killed run wrote, if it had the same claims, models and options.
fn resume(
    manifest: &Manifest,
    claims: &[Placed],
    predictions: &Destination,
    traces: Option<&Destination>,
) -> Result<Vec<Kept>> {
    let earlier = predictions.partial().map(Manifest::of).transpose()?.flatten();
    let ids = || claims.iter().map(|(_, claim)| &claim.id);
    let mut kept = if earlier.as_ref() == Some(manifest) { predictions.left_over(ids())? } else { Vec::new() };
    if let Some(traces) = traces {
        let traced = traces.left_over(ids().take(kept.len()))?;
        kept.truncate(traced.len());
        traces.start_after(&traced)?;
    }
    predictions.start_after(&kept)?;
    predictions.partial().map(|partial| manifest.save(partial)).transpose()?;
    match earlier {
        Some(earlier) if earlier != *manifest => {
            note("An unfinished run had other claims, options, weights or pages, so this one starts afresh.")
        }
        Some(_) => note(format!("Resuming after {} of {} claims.", kept.len(), claims.len())),
        None => {}
    }
    Ok(kept)
}

/// Official scorers match a page's id letter for letter, so it is written as the file spells it.
fn check(
    engine: &mut Engine,
    (place, claim): &Placed,
    spellings: &HashMap<String, String>,
    args: &Args,
) -> Result<Outcome> {
    let id = &claim.id;
    let checked = dataset::check(engine, claim, args.engine.verifier);
    let (mut prediction, fault) = match &checked {
        Ok(trace) => {
            let deciding_claim = claim.by_sentence.then_some(&*trace.query.claim);
            (Prediction { deciding_claim, ..Prediction::new(id.clone(), trace) }, None)
        }
        // That is no fault of the claim's.
        Err(error) if error.is::<Busy>() => bail!("{error:#}: start the run again later, and it resumes"),
        Err(error) => {
            (Prediction::failed(id.clone(), format!("{error:#}")), Some(format!("{place}: claim {id}: {error:#}")))
        }
    };
    for Place(page, _) in &mut prediction.predicted_evidence {
        spellings.get(&page_key(page)).inspect(|spelling| page.clone_from(spelling));
    }
    let plain = json_line(&prediction)?;
    let traced = Prediction { trace: checked.as_ref().ok(), ..prediction };
    let trace = if args.traces.is_some() { json_line(&traced)? } else { String::new() };
    Ok(Outcome { prediction: plain, trace, fault })
}
