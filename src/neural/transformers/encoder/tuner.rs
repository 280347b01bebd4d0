//! What training changes in a pretrained model: nothing, low-rank adapters, or every weight.

use anyhow::Result;
use tch::Device;

use crate::neural::{
    Backend, Tuning, Weights,
    runtime::{
        tensors::Shared,
        weights::{Dense, Init},
    },
};

/// Enough to learn a task that is near the pretrained one, in a file of a few megabytes.
const ADAPTER_RANK: i64 = 16;

/// The default changes nothing.
#[derive(Clone, Copy, Default)]
pub struct Tuner<'a> {
    /// They hold the changes, and their design says of which kind those are.
    weights: Option<&'a Weights>,
    rank: i64,
    /// With adapters on the upper half of the layers only, training takes no gradient through the lower.
    upper_half: bool,
}

/// A low-rank change to a frozen matrix.
pub struct Adapter {
    pub down: Shared,
    pub up: Shared,
}

impl<'a> Tuner<'a> {
    pub fn new(weights: &'a Weights) -> Self {
        Self { weights: Some(weights), rank: ADAPTER_RANK, upper_half: false }
    }

    pub fn with_rank(self, rank: i64) -> Self {
        Self { rank, ..self }
    }

    pub fn on_upper_half(self) -> Self {
        Self { upper_half: true, ..self }
    }

    pub(super) fn for_layer(self, index: usize, layers: usize) -> Self {
        if self.is_frozen() || self.has_frozen_half() && index < layers / 2 { Self::default() } else { self }
    }

    /// The encoder's. Layers that no gradient reaches may run in integers even in training.
    pub(super) fn backend(self, weights: &Weights) -> Backend {
        if self.is_frozen() || self.has_frozen_half() { weights.frozen_backend } else { weights.backend }
    }

    /// Names the changes, unless they are being trained.
    pub(super) fn digest(self) -> Option<&'a str> {
        self.weights.filter(|_| !self.is_frozen()).map_or(Some("none"), |weights| weights.digest.as_deref())
    }

    pub(super) fn is_frozen(self) -> bool {
        self.of_kind(Tuning::Frozen).is_some()
    }

    fn has_frozen_half(self) -> bool {
        self.upper_half && self.of_kind(Tuning::Adapters).is_some()
    }

    pub(super) fn is_training(self) -> bool {
        self.weights.is_some_and(|weights| weights.training)
    }

    pub(super) fn is_full(self) -> bool {
        self.of_kind(Tuning::Full).is_some()
    }

    /// The tensor as it is, unless every weight is trained. `on_device` is for those that the layers use.
    pub(in crate::neural) fn tensor(self, name: &str, pretrained: Shared, on_device: bool) -> Result<Shared> {
        let Some(weights) = self.of_kind(Tuning::Full) else { return Ok(pretrained) };
        weights.adopt(
            &format!("pretrained.{name}"),
            &pretrained,
            if on_device { weights.backend.device } else { Device::Cpu },
        )
    }

    pub(super) fn dense(self, name: &str, Dense { weight, bias }: Dense, on_device: bool) -> Result<Dense> {
        let adopted = |part: &str, tensor| self.tensor(&format!("{name}.{part}"), tensor, on_device);
        Ok(Dense { weight: adopted("weight", weight)?, bias: adopted("bias", bias)? })
    }

    /// The adapter of `dense`, while it is being trained. Otherwise any adapter is merged into it.
    pub(super) fn adapt(self, name: &str, dense: &mut Dense) -> Result<Option<Adapter>> {
        let Some(weights) = self.of_kind(Tuning::Adapters) else { return Ok(None) };
        let (outputs, inputs) = dense.weight.size2()?;
        let down = weights.matrix(&format!("{name}.down"), inputs, self.rank)?;
        let up = weights.get(&format!("{name}.up"), &[outputs, self.rank], Init::Constant(0.0))?;
        if weights.training {
            let on_device = |half: &str, tensor| weights.move_to_device(&format!("{name}.{half}"), tensor);
            return Ok(Some(Adapter { down: on_device("down", down), up: on_device("up", up) }));
        }
        let _ = dense.weight.0.addmm_(&up, &down);
        Ok(None)
    }

    fn of_kind(self, tuning: Tuning) -> Option<&'a Weights> {
        self.weights.filter(|weights| weights.design.tuning == tuning)
    }
}
