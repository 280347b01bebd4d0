//! What the commands share that run the models again on a run's claims.

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{options::ModelArgs, outside::OutsideArgs};
use crate::{
    analysis::{
        run::{Row, Run},
        sample::lot,
        study::Study,
    },
    cli::{contact::ask_once, output::note, study::FilterArgs},
    net::be_patient,
    pipeline::{Engine, in_order},
    trace::{Verifiers, shell_word},
};

#[derive(clap::Args)]
pub struct RerunArgs {
    #[command(flatten)]
    only: FilterArgs,
    /// Take a seeded sample of this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The corpus that the run searched [default: the one on record]
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    outside: OutsideArgs,
}

/// The models, set up as they were for the run.
pub struct Rerun {
    pub engine: Engine,
    verifiers: Verifiers,
    threads: usize,
}

impl RerunArgs {
    /// In the order of the draw, so that a command that is stopped has still covered a random sample.
    pub fn draw(&self, study: &Study, kind: &str, suits: impl Fn(&Row) -> bool) -> Result<Vec<usize>> {
        let mut rows = study.rows_where(&self.only.filter)?;
        rows.retain(|row| suits(&study.run.rows[*row]));
        ensure!(!rows.is_empty(), "no claim that matches is {kind}");
        rows.sort_by_cached_key(|row| lot(self.seed, &study.run.rows[*row].key));
        rows.truncate(self.limit.unwrap_or(usize::MAX));
        Ok(rows)
    }

    pub fn load(&self, run: &Run) -> Result<Rerun> {
        let recorded = run.manifest.as_ref();
        let library = self.models.library()?;
        let corpus = match (&self.corpus, recorded) {
            (Some(name), _) => ask_once(name).and_then(|()| library.open(name))?,
            (None, Some(manifest)) => library.open_recorded(&manifest.setup.corpus)?,
            (None, None) => bail!("there is no record of how this run was made: name its corpus with --corpus"),
        };
        if let (Some(file), None) = (recorded.and_then(|record| record.setup.background.as_ref()), &corpus.background) {
            bail!("the run had background triples: give --background {file}");
        }
        let model = self.outside.choice()?;
        // A record starts no program and contacts no server: only the user does.
        if let (Some(recorded), None) = (recorded.and_then(|manifest| manifest.setup.model.as_ref()), &model) {
            bail!("the run had another model: to use it, give --{} {}", recorded.option(), shell_word(&recorded.spec));
        }
        be_patient();
        let verifiers = recorded.map_or(Verifiers::Both, |manifest| manifest.verifiers);
        let mut checkpoint = self.models.checkpoint()?;
        let calibration = recorded.and_then(|manifest| manifest.setup.calibration.clone());
        if let Some((name, calibration)) = calibration.filter(|_| self.models.calibration.is_none()) {
            ensure!(calibration.is_sound(), "the run's record has a damaged calibration: name one with --calibration");
            checkpoint = checkpoint.calibrated((name, calibration));
        }
        let backend = self.models.backend()?;
        let engine = Engine::load(&checkpoint, backend, verifiers, corpus)?.without_corrections();
        let engine = engine.with_model(model.as_ref(), backend)?;
        Ok(Rerun { engine, verifiers, threads: self.models.lanes()? })
    }
}

impl Rerun {
    /// Hands each row's result to `take`, in order. A claim that fails is reported and passed over.
    pub fn each<R: Send>(
        &self,
        run: &Run,
        rows: &[usize],
        work: impl Fn(&mut Engine, &Row, Verifiers) -> Result<R> + Sync,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let bar = progress(rows.len())?;
        let work = |engine: &mut Engine, row: &usize| {
            let row = &run.rows[*row];
            work(engine, row, self.verifiers).with_context(|| format!("claim {}", row.key))
        };
        in_order(&self.engine, self.threads, rows.iter(), work, |result| {
            bar.inc(1);
            result.map_err(|fault| bar.suspend(|| note(format!("warning: {fault:#}")))).map_or(Ok(()), &mut take)
        })?;
        bar.finish_and_clear();
        Ok(())
    }
}

pub fn progress(claims: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} claims, {eta} left")?;
    Ok(ProgressBar::new(claims as u64).with_style(style))
}
