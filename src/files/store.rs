//! Writing files so that a crash or a full disk loses nothing.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// Creates the folder if need be, and waits until no other program holds it. The lock lasts as long as the result.
pub fn lock_folder(folder: &Path) -> Result<File> {
    let lock =
        fs::create_dir_all(folder).and_then(|()| File::open(folder)).and_then(|opened| opened.lock().map(|()| opened));
    lock.with_context(|| cannot_write_in(folder))
}

/// Creates the folder if need be, and sees that it takes a file.
pub fn ensure_writable(folder: &Path) -> Result<()> {
    let written = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    written.map(drop).with_context(|| cannot_write_in(folder))
}

fn cannot_write_in(folder: &Path) -> String {
    format!("cannot write in {}", folder.display())
}

/// The file that a rename must replace for `path` to change, through any link.
/// `None` for a pipe or a device, such as /dev/stdout, which is written to and never replaced.
pub fn replaceable(path: &Path) -> Option<PathBuf> {
    // These are streams even where the shell has pointed them at a plain file.
    let is_descriptor =
        ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"].iter().any(|name| path.starts_with(name));
    let is_stream = is_descriptor || path.exists() && !path.is_file();
    (!is_stream).then(|| path.canonicalize().unwrap_or_else(|_| path.to_owned()))
}

/// Gives a file that is about to replace the one at `path` its permissions, so that a private file stays private.
pub fn inherit_permissions(file: &File, path: &Path) -> io::Result<()> {
    fs::symlink_metadata(path)
        .ok()
        .filter(Metadata::is_file)
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
}

/// For a file that the user has named as an output, which may be a link, a pipe or a device.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    let stream = || File::options().append(true).open(path)?.write_all(bytes);
    replaceable(path)
        .map_or_else(|| stream().with_context(|| cannot_write(path)), |file| write_atomically(&file, bytes))
}

/// Replaces `path` whole or not at all. A link is not followed, since the folder may have come from a stranger.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, 0o666).map(drop)
}

/// The same, but only its owner may read a new file. Returns the file as it was written.
pub fn write_privately(path: &Path, bytes: &[u8]) -> Result<Metadata> {
    replace(path, bytes, 0o600)
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> Result<Metadata> {
    let write = || -> io::Result<_> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(mode)).tempfile_in(folder)?;
        inherit_permissions(file.as_file(), path)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?.metadata()
    };
    write().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
