//! The models, their losses and their optimiser. This is the only module that uses libtorch.
//!
//! Only the encoders' layers run on a GPU. The heads are so small that launching their kernels would cost more.

mod backend;
pub mod baselines;
pub mod bench;
#[cfg(test)]
mod by_hand;
mod cores;
mod design;
pub mod encoder;
pub mod glaf;
mod gpu;
mod heads;
mod hub;
mod interrupt;
pub mod loren;
pub mod nli;
mod optimiser;
pub mod parser;
mod pretrained;
mod projective;
pub mod ranker;
pub mod reader;
mod t5;
mod tensors;
pub mod verifier;
mod weights;
pub mod writer;

pub use backend::{Backend, Device, Precision, gpu_fault, libtorch};
pub use cores::{train_with_threads, use_all_threads_by_default, use_threads};
pub use design::*;
pub use heads::CALIBRATION;
pub use hub::is_hub_name;
pub use interrupt::{stop_on, watched};
pub use optimiser::{Loss, Metrics, Optimiser};
pub use pretrained::Pretrained;
pub use weights::Weights;
