use std::path::PathBuf;

use anyhow::Result;

use crate::{cli::output::note, neural::Pretrained, pipeline::Checkpoint};

/// Fetch the pretrained models that are missing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hopscope setup --checkpoint a-colleagues-weights")]
pub struct Args {
    /// Also fetch those that this checkpoint was trained on
    #[arg(long, value_name = "FOLDER")]
    checkpoint: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    Checkpoint::open(args.checkpoint.as_deref())?.pretrained()?.iter().try_for_each(Pretrained::fetch)?;
    note("The models are ready.");
    Ok(())
}
