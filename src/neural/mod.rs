//! The models, their losses and their optimiser. This is the only module that uses libtorch.
//!
//! Only the encoders' layers run on a GPU. The heads are so small that launching their kernels would cost more.

mod runtime;
pub mod tasks;
pub mod transformers;

pub use runtime::{
    backend::{Backend, Device, Precision, gpu_fault, libtorch},
    cores::{train_with_threads, use_all_threads_by_default, use_threads},
    design::*,
    hub::is_hub_name,
    interrupt::{stop_on, watched},
    optimiser::{Loss, Metrics, Optimiser},
    pretrained::Pretrained,
    weights::Weights,
};
pub use tasks::heads::CALIBRATION;
