use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::options::EngineArgs;
use crate::{
    cli::output::print,
    experiment::record::record,
    files::write_atomically,
    neural::use_threads,
    session::{Session, script::Script},
};

/// Record a running order of claims, edits and notes as a session: NAME.toml gives NAME.json
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope record talk.toml && hopscope demo talk.json", mut_arg("verifier", |option| option.hide(true)))]
pub struct Args {
    #[arg(required = true, value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args) -> Result<()> {
    let read = |path: &PathBuf| {
        let output = path.with_extension("json");
        let is_free = !output.exists() || Session::read(&output).is_ok_and(|old| old.scripted);
        ensure!(is_free, "{} holds more than a recording of this script: move it away first", output.display());
        Ok((Script::read(path)?, output))
    };
    let scripts = args.scripts.iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut engine = args.engine.load()?;
    use_threads(args.engine.models.threads());
    for (path, (script, output)) in args.scripts.iter().zip(scripts) {
        let session = record(&mut engine, &script).with_context(|| path.display().to_string())?;
        write_atomically(&output, session.to_json()?.as_bytes())?;
        print(format!("{}: {} traces, {} stops", output.display(), session.records.len(), session.talk().len()))?;
    }
    Ok(())
}
