//! The weights that hopscope trains, and the small layers made of them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
};

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use sha2::{Digest, Sha256};
use tch::{Kind, Tensor};

use super::tensors::{Shared, from_view, to_bytes};
use crate::{
    neural::{Backend, Design, Form},
    trace::refuse_newer,
};

const FORMAT_KEY: &str = "hopscope_format";
const FORMAT: u32 = 2;
/// The name of a tensor that holds JSON. A second metadata key would be written in no fixed order.
const DESIGN: &str = "design";

/// Named tensors. A model asks for each by name and shape as it is built.
pub struct Weights {
    pub(in crate::neural) backend: Backend,
    /// For layers that no gradient reaches. In training it may be faster than `backend`.
    pub(in crate::neural) frozen_backend: Backend,
    pub design: Design,
    /// Whether a tensor that is asked for is created and trained, or must be there already.
    pub(in crate::neural) training: bool,
    /// The hash of the file that they were read from.
    pub(in crate::neural) digest: Option<String>,
    pub(in crate::neural) tensors: Mutex<BTreeMap<String, Shared>>,
}

#[derive(Clone, Copy)]
pub(in crate::neural) enum Init {
    Constant(f64),
    /// Normal, with this standard deviation.
    Random(f64),
}

impl Weights {
    pub fn for_training(backend: Backend, seed: u64, design: Design) -> Self {
        tch::manual_seed(seed as i64);
        Self {
            backend: backend.float(),
            frozen_backend: backend,
            design,
            training: true,
            digest: None,
            tensors: Mutex::default(),
        }
    }

    /// Training starts from the tensors of `parent`, and not from scratch.
    pub fn starting_from(self, parent: &Self) -> Self {
        let trainable = |(name, tensor): (String, Tensor)| (name, Shared(tensor.copy().set_requires_grad(true)));
        Self { tensors: Mutex::new(parent.named().into_iter().map(trainable).collect()), ..self }
    }

    pub fn read(bytes: &[u8], backend: Backend) -> Result<Self> {
        let tensors = deserialize(bytes)?.into_iter().map(|(name, tensor)| (name, Shared(tensor)));
        let tensors: BTreeMap<_, _> = tensors.collect();
        for (name, tensor) in &tensors {
            ensure!(
                tensor.sum(None).double_value(&[]).is_finite(),
                "the tensor {name} is damaged: it holds what is no number"
            );
        }
        Ok(Self {
            backend,
            frozen_backend: backend,
            design: Self::design(bytes)?,
            training: false,
            digest: Some(format!("{:x}", Sha256::digest(bytes))),
            tensors: Mutex::new(tensors),
        })
    }

    /// Reads no tensor but that one.
    pub fn design(bytes: &[u8]) -> Result<Design> {
        let (file, format) = open(bytes)?;
        let stored = file.tensor(DESIGN).ok().map(|json| serde_json::from_slice(json.data()));
        let mut design: Design = stored.transpose().context("its design cannot be read")?.unwrap_or_default();
        if format == 1 && design.form == Form::Default {
            design.form = Form::Original;
        }
        design.validate().map(|()| design)
    }

    /// As safetensors, in half precision.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serialize(self.named(), Dtype::F16, Some(&self.design))
    }

    /// A pretrained tensor that is trained further.
    pub(in crate::neural) fn adopt(&self, name: &str, pretrained: &Tensor, device: tch::Device) -> Result<Shared> {
        if self.training {
            let trainable = || Shared(pretrained.to(device).copy().set_requires_grad(true));
            self.tensors.lock().unwrap().entry(name.to_owned()).or_insert_with(trainable);
        }
        self.get(name, &pretrained.size(), Init::Constant(0.0))
    }

    /// The tensor of this name is trained where the layers are, and not copied there on each pass.
    pub(in crate::neural) fn move_to_device(&self, name: &str, tensor: Shared) -> Shared {
        if tensor.device() == self.backend.device {
            return tensor;
        }
        let moved = Shared(tensor.detach().to(self.backend.device).set_requires_grad(true));
        self.tensors.lock().unwrap().insert(name.to_owned(), moved.clone());
        moved
    }

    pub(in crate::neural) fn named(&self) -> Vec<(String, Tensor)> {
        self.tensors.lock().unwrap().iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect()
    }

    pub(in crate::neural) fn get(&self, name: &str, shape: &[i64], init: Init) -> Result<Shared> {
        let mut tensors = self.tensors.lock().unwrap();
        if self.training && !tensors.contains_key(name) {
            let options = (Kind::Float, tch::Device::Cpu);
            let tensor = match init {
                Init::Constant(value) => Tensor::full(shape, value, options),
                Init::Random(deviation) => Tensor::randn(shape, options) * deviation,
            };
            tensors.insert(name.to_owned(), Shared(tensor.set_requires_grad(true)));
        }
        let tensor = tensors.get(name).with_context(|| format!("the tensor {name} is missing"))?;
        ensure!(tensor.size() == shape, "the tensor {name} has the shape {:?}, not {shape:?}", tensor.size());
        Ok(tensor.clone())
    }

    /// The inputs of the layer of this name, if there is one already.
    pub(in crate::neural) fn inputs_of(&self, name: &str) -> Option<i64> {
        self.tensors.lock().unwrap().get(&format!("{name}.weight"))?.size().last().copied()
    }

    pub(in crate::neural) fn dense(&self, name: &str, inputs: i64, outputs: i64) -> Result<Dense> {
        self.scaled_dense(name, inputs, outputs, 1.0)
    }

    pub(in crate::neural) fn matrix(&self, name: &str, inputs: i64, outputs: i64) -> Result<Shared> {
        self.get(name, &[outputs, inputs], Init::Random((inputs as f64).sqrt().recip()))
    }

    /// A `gain` of zero makes a layer that adds nothing until it is trained.
    pub(in crate::neural) fn scaled_dense(&self, name: &str, inputs: i64, outputs: i64, gain: f64) -> Result<Dense> {
        Ok(Dense {
            weight: self.get(
                &format!("{name}.weight"),
                &[outputs, inputs],
                Init::Random(gain / (inputs as f64).sqrt()),
            )?,
            bias: self.get(&format!("{name}.bias"), &[outputs], Init::Constant(0.0))?,
        })
    }
}

pub(in crate::neural) struct Dense {
    pub weight: Shared,
    pub bias: Shared,
}

impl Dense {
    pub fn convert(&mut self, kind: Kind, device: tch::Device) {
        // One that is being trained must stay the optimiser's own tensor.
        for tensor in [&mut self.weight, &mut self.bias].into_iter().filter(|tensor| !tensor.requires_grad()) {
            *tensor = Shared(tensor.to_kind(kind).to(device));
        }
    }

    pub fn of(&self, input: &Tensor) -> Tensor {
        input.linear(&self.weight, Some(&*self.bias))
    }
}

pub(in crate::neural) fn serialize(
    tensors: Vec<(String, Tensor)>,
    dtype: Dtype,
    design: Option<&Design>,
) -> Result<Vec<u8>> {
    let kind = super::tensors::kind_of(dtype)?;
    let bytes: Vec<_> = tensors.iter().map(|(_, tensor)| to_bytes(&tensor.detach().to_kind(kind))).collect();
    let views = tensors.iter().zip(&bytes).map(|((name, tensor), bytes)| {
        Ok((&**name, TensorView::new(dtype, tensor.size().iter().map(|&size| size as usize).collect(), bytes)?))
    });
    let json = design.map(serde_json::to_vec).transpose()?;
    let design = json.iter().map(|json| Ok((DESIGN, TensorView::new(Dtype::U8, vec![json.len()], json)?)));
    let metadata = HashMap::from([(FORMAT_KEY.to_owned(), FORMAT.to_string())]);
    Ok(safetensors::serialize(views.chain(design).collect::<Result<Vec<_>>>()?, Some(metadata))?)
}

pub(in crate::neural) fn deserialize(bytes: &[u8]) -> Result<BTreeMap<String, Tensor>> {
    let (file, _) = open(bytes)?;
    file.iter()
        .filter(|(name, _)| *name != DESIGN)
        .map(|(name, view)| Ok((name.to_owned(), from_view(&view)?)))
        .collect()
}

/// The file, and its format.
fn open(bytes: &[u8]) -> Result<(SafeTensors<'_>, u32)> {
    let (_, header) = SafeTensors::read_metadata(bytes).context("this is not a whole safetensors file")?;
    let format = header.metadata().as_ref().and_then(|metadata| metadata.get(FORMAT_KEY)?.parse::<u32>().ok());
    let format = format.context("these weights were not made by `hopscope train`")?;
    refuse_newer("it", format, FORMAT)?;
    Ok((SafeTensors::deserialize(bytes)?, format))
}
