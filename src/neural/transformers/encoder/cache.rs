//! An encoder's int8 layers on disk, so that a start maps them and need not quantise again.
#![expect(unsafe_code)]

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use safetensors::{Dtype, tensor::TensorView};
use tch::{Device, Kind, Tensor};

use super::{file::Shard, kernel::PackedMatrix};
use crate::{
    files::{hashed_name, write_atomically},
    neural::runtime::tensors::to_bytes,
};

/// Changes whenever the stored numbers would: with the quantiser, its sample text, or the layout.
const FORMAT: u32 = 1;
/// Room for the built-in models and four other checkpoints. The oldest files go first.
const MAX_BYTES: u64 = 1 << 30;

pub type NamedTensors = Vec<(String, Tensor)>;

/// Where one encoder's layers are kept, or would be.
pub struct LayerCache(PathBuf);

/// The tensors that it gives lie in its map, so it must outlive them.
pub struct MappedLayers(Shard);

impl LayerCache {
    /// `source` names all that the fp32 weights depend on.
    pub fn of(source: &str) -> Option<Self> {
        let folder = etcetera::choose_base_strategy().ok()?.cache_dir().join("hopscope");
        let key = format!("{FORMAT} {} {} {source}", env!("CARGO_PKG_VERSION"), PackedMatrix::largest_weight());
        Some(Self(folder.join(format!("{}.safetensors", hashed_name(&key)))))
    }

    /// Fails for a file that is missing or cut short.
    pub fn map(&self) -> Result<MappedLayers> {
        Shard::open(&self.0).map(MappedLayers)
    }

    /// The tensors are in int8 or fp32.
    pub fn write(&self, tensors: &NamedTensors) -> Result<()> {
        let bytes: Vec<_> = tensors.iter().map(|(_, tensor)| to_bytes(tensor)).collect();
        let mut views = Vec::new();
        for ((name, tensor), bytes) in tensors.iter().zip(&bytes) {
            let dtype = if tensor.kind() == Kind::Int8 { Dtype::I8 } else { Dtype::F32 };
            views.push((
                name,
                TensorView::new(dtype, tensor.size().iter().map(|&size| size as usize).collect(), bytes)?,
            ));
        }
        write_atomically(&self.0, &safetensors::serialize(views, None)?)?;
        self.0.parent().map_or(Ok(()), |folder| trim(folder, MAX_BYTES))
    }
}

impl MappedLayers {
    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let view = self.0.view(name).with_context(|| format!("the cache lacks {name}"))??;
        let shape: Vec<_> = view.shape().iter().map(|&size| size as i64).collect();
        let strides: Vec<i64> = (1..=shape.len()).map(|at| shape[at..].iter().product()).collect();
        let (bytes, kind) = (view.data(), if view.dtype() == Dtype::I8 { Kind::Int8 } else { Kind::Float });
        anyhow::ensure!(bytes.len() == view.shape().iter().product::<usize>() * kind.elt_size_in_bytes());
        // SAFETY: the bytes have this type and size, nothing writes to a layer's weights, and the encoder keeps the map.
        Ok(unsafe { Tensor::f_from_blob(bytes.as_ptr(), &shape, &strides, kind, Device::Cpu)? })
    }
}

/// Keeps the newest files that fit into `most` bytes, and the very newest in any case.
fn trim(folder: &Path, most: u64) -> Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        if path.extension().is_some_and(|extension| extension == "safetensors") {
            files.push((metadata.modified()?, metadata.len(), path));
        }
    }
    files.sort();
    let mut total = 0;
    for (_, size, path) in files.into_iter().rev() {
        if total > 0 && total + size > most {
            fs::remove_file(path)?;
        }
        total += size;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{
        fs::File,
        time::{Duration, UNIX_EPOCH},
    };

    use super::*;

    #[test]
    fn tensors_come_back_the_same_and_a_file_that_is_cut_short_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let cache = LayerCache(folder.path().join("layers.safetensors"));
        let tensors =
            [("weight", Tensor::from_slice(&[1i8, -2, 3]).view([3, 1])), ("bias", Tensor::from_slice(&[0.5f32]))];
        let tensors: NamedTensors = tensors.into_iter().map(|(name, tensor)| (name.to_owned(), tensor)).collect();
        cache.write(&tensors).unwrap();
        let mapped = cache.map().unwrap();
        assert!(tensors.iter().all(|(name, tensor)| mapped.tensor(name).unwrap() == *tensor));
        drop(mapped);

        let bytes = fs::read(&cache.0).unwrap();
        fs::write(&cache.0, &bytes[..bytes.len() - 1]).unwrap();
        assert!(cache.map().is_err());
    }

    #[test]
    fn the_oldest_files_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "old.safetensors", "newer.safetensors", "newest.safetensors"];
        for (name, second) in names.into_iter().zip(1..) {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).and_then(|()| file.set_modified(UNIX_EPOCH + Duration::from_secs(second))).unwrap();
        }
        trim(folder.path(), 25).unwrap();
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true, true]);
    }
}
