//! The pretrained architectures: one encoder for BERT, RoBERTa and DeBERTa-v3, and T5.

pub mod encoder;
pub(super) mod t5;
