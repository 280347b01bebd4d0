use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{output::note, study::StudyArgs};
use crate::analysis::suite;

/// Keep claims that must get their label, and check them with an exit status
#[derive(clap::Subcommand)]
pub enum Args {
    /// Add a run's claims to a suite, with their gold labels
    #[command(
        after_help = "Example:\n  hopscope suite add suite.jsonl new.jsonl dev.jsonl --where 'was:negation right'"
    )]
    Add {
        /// Made if it does not exist
        suite: PathBuf,
        #[command(flatten)]
        study: StudyArgs,
        /// The claims to add
        #[arg(long = "where", value_name = "FILTER", allow_hyphen_values = true)]
        filter: String,
    },
    /// Check a suite's claims, list those that fail, and exit with 1 if any does
    #[cfg(feature = "torch")]
    #[command(after_help = "Example:\n  hopscope suite run suite.jsonl --corpus fever")]
    Run {
        /// Any file of labelled claims
        suite: PathBuf,
        #[command(flatten)]
        engine: super::with_models::options::EngineArgs,
        #[command(flatten)]
        mapping: crate::analysis::dataset::Mapping,
    },
}

pub fn run(args: Args) -> Result<()> {
    match args {
        Args::Add { suite, study, filter } => {
            let study = study.open()?;
            let rows = study.rows_where(&filter)?;
            ensure!(!rows.is_empty(), "no claim matches the filter");
            let is_input = study.run.reads(&suite);
            ensure!(!is_input, "{} is one of the run's files: give the suite a file of its own", suite.display());
            let added = suite::add(&suite, rows.iter().map(|row| &study.run.rows[*row]))?;
            note(format!(
                "Added {added} claims to {}; it had {} of them already.",
                suite.display(),
                rows.len() - added
            ));
            Ok(())
        }
        #[cfg(feature = "torch")]
        Args::Run { suite, engine, mapping } => check(&suite, &engine, &mapping),
    }
}

#[cfg(feature = "torch")]
fn check(
    path: &std::path::Path,
    args: &super::with_models::options::EngineArgs,
    mapping: &crate::analysis::dataset::Mapping,
) -> Result<()> {
    use super::{output::print, with_models::dataset};
    use crate::{
        analysis::{
            claims::{Claim, Gold},
            dataset::NOT_SUPPORTED,
        },
        experiment::headline,
        pipeline::{Engine, in_order},
    };

    let dataset = suite::open(path, mapping)?;
    dataset::admit(&dataset, args.names_corpus(), || args.corpus())?;
    crate::net::be_patient();
    let cases = dataset.labelled()?;
    ensure!(!cases.is_empty(), "{} holds no claims", path.display());
    let failure = |engine: &mut Engine, (claim, gold): &(Claim, Gold)| {
        let got = match dataset::check(engine, claim, args.verifier) {
            Ok(trace) if gold.accepts(headline(&trace)) => return None,
            Ok(trace) => headline(&trace).to_string(),
            Err(error) => format!("an error ({error:#})"),
        };
        let wanted = if gold.two_way { NOT_SUPPORTED } else { gold.label?.name() };
        Some(format!("FAIL {}: wanted {wanted}, got {got}: {}", claim.id, claim.query.claim))
    };
    let mut failures = Vec::new();
    in_order(&args.load()?.without_traces(), args.models.lanes()?, cases.iter(), failure, |failure| {
        failures.extend(failure);
        Ok(())
    })?;
    let passed = format!("{} of {} passed", cases.len() - failures.len(), cases.len());
    let printed = failures.iter().chain([&passed]).try_for_each(print);
    // Before any fault in printing, since a closed pipe counts as success.
    ensure!(failures.is_empty(), "{} of the suite's claims failed", failures.len());
    printed
}
