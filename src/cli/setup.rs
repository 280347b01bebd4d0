use anyhow::Result;

use super::output::note;
use crate::neural::Pretrained;

pub fn run() -> Result<()> {
    Pretrained::ALL.into_iter().try_for_each(Pretrained::fetch)?;
    note("The models are ready.");
    Ok(())
}
