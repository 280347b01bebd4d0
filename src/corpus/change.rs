//! Changing a stored corpus, whole or not at all.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use tantivy::{
    Index, IndexSettings, IndexWriter, TantivyError,
    directory::{MmapDirectory, error::LockError},
};

use super::{
    Corpus, Library,
    import::{Import, Progress, Summary},
    index::schema,
    library::FORMAT,
    roots::is_local,
};
use crate::trace::is_url;

const WRITER_BYTES: usize = 400 << 20;
/// Pages are read a few at a time from all over the index, so small blocks waste less.
const STORE_BLOCK_BYTES: usize = 4096;

impl Library {
    /// Adds pages to a corpus, creating it if need be. With no sources, it reads again those that it has.
    /// Until the import has succeeded, the corpus stays as it was.
    pub fn add(&self, name: &str, sources: &[String], report: &dyn Fn(Progress)) -> Result<Summary> {
        for source in sources.iter().filter(|source| !is_url(source)) {
            fs::metadata(source).with_context(|| format!("cannot open {source}"))?;
        }
        let known = || -> Result<Vec<_>> {
            ensure!(self.index(name)?.is_some(), "name a file, a folder or an address to add to {name}");
            let is_there = |source: &&str| is_local(source) && Path::new(source).exists();
            Ok(self.open(name)?.sources().filter(is_there).map(str::to_owned).collect())
        };
        let sources = if sources.is_empty() { known()? } else { sources.to_vec() };
        self.change(name, report, |import| {
            sources.iter().try_for_each(|source| match is_url(source) {
                true => import.add_url(source, &self.home.downloads()),
                false => import.add_path(Path::new(source)),
            })
        })
    }

    /// Takes these files, folders and addresses out of a corpus.
    pub fn remove_sources(&self, name: &str, sources: &[String]) -> Result<Summary> {
        ensure!(self.index(name)?.is_some(), self.unknown(name));
        self.change(name, &|_| {}, |import| sources.iter().try_for_each(|source| import.remove(source)))
    }

    /// If the change fails, whatever it has written is deleted, since the disk may be full.
    fn change(
        &self,
        name: &str,
        report: &dyn Fn(Progress),
        work: impl FnOnce(&mut Import) -> Result<()>,
    ) -> Result<Summary> {
        let folder = self.folder(name)?;
        let index = match self.index(name)? {
            Some(index) => index,
            None => create(&folder)
                .with_context(|| format!("cannot create a corpus in {}", self.home.corpora().display()))?,
        };
        // One thread numbers the pages in file order, so that ties in a search always break alike.
        let writer = || index.writer_with_num_threads(1, WRITER_BYTES);
        let first = writer().map_err(|fault| match fault {
            TantivyError::LockFailure(LockError::LockBusy, _) => {
                anyhow!("another import is writing to the corpus {name}")
            }
            fault => anyhow!(fault).context(cannot_write(name)),
        })?;
        commit(first, Corpus::new(name, &index)?, report, work).inspect_err(|_| {
            // With the lock, which another import may have taken meanwhile.
            let Ok(writer): tantivy::Result<IndexWriter> = writer() else { return };
            writer.garbage_collect_files().wait().ok();
            if matches!(self.index(name), Ok(None)) {
                fs::remove_dir_all(&folder).ok();
            }
        })
    }
}

fn commit(
    mut writer: IndexWriter,
    before: Corpus,
    report: &dyn Fn(Progress),
    work: impl FnOnce(&mut Import) -> Result<()>,
) -> Result<Summary> {
    let cannot_write = cannot_write(&before.name);
    let mut import = Import::new(&writer, before, report)?;
    let (summary, roots) = match work(&mut import).and_then(|()| import.finish()) {
        Ok(done) => done,
        // That says only that the writer's thread has died. Joining it says why.
        Err(fault) if fault.is::<TantivyError>() => {
            return Err(writer.prepare_commit().err().map_or(fault, Into::into).context(cannot_write));
        }
        Err(fault) => return Err(fault),
    };
    let mut commit = writer.prepare_commit().context(cannot_write.clone())?;
    commit.set_payload(&format!(
        "{FORMAT} {} {}",
        time::OffsetDateTime::now_utc().date(),
        serde_json::to_string(&roots)?
    ));
    commit.commit().context(cannot_write.clone())?;
    writer.wait_merging_threads().context(cannot_write)?;
    Ok(summary)
}

fn cannot_write(name: &str) -> String {
    format!("cannot write the corpus {name}")
}

fn create(folder: &Path) -> Result<Index> {
    fs::create_dir_all(folder)?;
    let settings = IndexSettings { docstore_blocksize: STORE_BLOCK_BYTES, ..IndexSettings::default() };
    Ok(Index::builder().schema(schema()).settings(settings).open_or_create(MmapDirectory::open(folder)?)?)
}
