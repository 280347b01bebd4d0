//! The options of every command that works on a run and the study of it.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::output::note;
use crate::{
    analysis::{dataset::Mapping, run::Run, study::Study},
    home::Home,
};

#[derive(clap::Args)]
pub struct StudyArgs {
    /// One prediction for each claim, from hopscope or any other system; or all the shards of a run
    #[arg(required = true)]
    predictions: Vec<PathBuf>,
    /// The claims with their gold labels: JSON, JSON lines, CSV, TSV, Parquet or .xlsx
    gold: PathBuf,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    pub mapping: Mapping,
}

#[derive(clap::Args)]
pub struct FolderArgs {
    /// The folder of tags, slices and samples [default: the gold file's own, in hopscope's home]
    #[arg(long, value_name = "FOLDER")]
    study: Option<PathBuf>,
    /// Whose tags are "yours" [default: your login name]
    #[arg(long, value_name = "NAME")]
    tagger: Option<String>,
}

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Take only the claims that match
    #[arg(long = "where", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub filter: String,
}

impl StudyArgs {
    pub fn open(&self) -> Result<Study> {
        self.folder.open(open_run(&self.predictions, &self.gold, &self.mapping)?)
    }
}

impl FolderArgs {
    pub fn open(&self, run: Run) -> Result<Study> {
        let login = || env::var("USER").ok().map(|name| name.replace(|c: char| !c.is_alphanumeric(), "-"));
        let login = || login().filter(|name| name.starts_with(char::is_alphanumeric));
        let tagger = self.tagger.clone().or_else(login).unwrap_or("me".to_owned());
        let study = match &self.study {
            Some(folder) => Study::open(run, folder.clone(), &tagger)?,
            None => Study::open_among(run, &Home::find()?.studies(), &tagger)?,
        };
        if study.is_presumed {
            let folder = study.folder.display();
            note(format!(
                "warning: {folder} has work on other runs of a file with this name. If that was another file, give --study FOLDER"
            ));
        }
        warn(&study.skipped);
        Ok(study)
    }
}

/// Claims that cannot be paired are reported and left out.
pub fn open_run(predictions: &[PathBuf], gold: &Path, mapping: &Mapping) -> Result<Run> {
    let run = Run::open_with(predictions, gold, mapping)?;
    note(&run.reading);
    warn(run.problems.faults.iter().chain(&run.problems.warnings));
    Ok(run)
}

fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|warning| note(format!("warning: {warning}")));
}
