//! Where a long run's lines go. A file is replaced only once they are all there.

use std::{
    fs::{self, File},
    io::{Write, stdout},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

pub enum Destination {
    /// Stdout, a pipe or a device.
    Stream(Box<dyn Write>),
    /// The lines gather in `partial`, which is what a killed run leaves.
    File { file: File, partial: PathBuf, path: PathBuf },
}

impl Destination {
    /// No path, or "-", means stdout.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Stream(Box::new(stdout())));
        };
        let cannot = || format!("cannot write {}", path.display());
        if path.exists() && !path.is_file() || path.starts_with("/dev") {
            return Ok(Self::Stream(Box::new(File::options().append(true).open(path).with_context(cannot)?)));
        }
        // Through any link, so that the rename replaces the file and not the link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let partial = path.with_added_extension("partial");
        let file = File::options().append(true).create(true).open(&partial).with_context(cannot)?;
        file.try_lock().with_context(|| format!("another run is writing {}", path.display()))?;
        file.set_len(0).with_context(cannot)?;
        Ok(Self::File { file, partial, path })
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        match self {
            Self::Stream(stream) => Ok(stream.write_all(text.as_bytes())?),
            Self::File { file, partial, .. } => {
                file.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", partial.display()))
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        let Self::File { file, partial, path } = self else { return Ok(()) };
        file.sync_all()
            .and_then(|()| fs::rename(partial, &path))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
