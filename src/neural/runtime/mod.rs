//! What every model runs on: devices and cores, tensors, stored weights and the optimiser.

pub mod backend;
#[cfg(test)]
pub mod by_hand;
pub mod cores;
pub mod design;
pub mod gpu;
pub mod hub;
pub mod interrupt;
pub mod optimiser;
pub mod pretrained;
pub mod tensors;
pub mod weights;
