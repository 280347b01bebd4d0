//! Where the models run, and in which number format.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::gpu::{CUDA, Cuda};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Cuda,
    Mps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Precision {
    /// The reference.
    Fp32,
    Bf16,
    Int8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend {
    pub(in crate::neural) device: tch::Device,
    pub(in crate::neural) precision: Precision,
}

impl Backend {
    pub const REFERENCE: Self = Self { device: tch::Device::Cpu, precision: Precision::Fp32 };

    /// With no `precision`, takes the fastest that the device has instructions for.
    pub fn choose(device: Device, precision: Option<Precision>) -> Result<Self> {
        let device = match device {
            Device::Auto => cuda().unwrap_or(tch::Device::Cpu),
            Device::Cpu => tch::Device::Cpu,
            Device::Cuda => cuda().context("--device cuda cannot be had")?,
            Device::Mps if tch::utils::has_mps() => tch::Device::Mps,
            Device::Mps => bail!("--device mps cannot be had: this libtorch has no Metal support"),
        };
        let is_cpu = device == tch::Device::Cpu;
        let fastest = if is_cpu && cpu_has_fast_int8() { Precision::Int8 } else { fastest_float(device) };
        let precision = precision.unwrap_or(fastest);
        ensure!(precision != Precision::Int8 || is_cpu, "--precision int8 runs only on the CPU: add --device cpu");
        Ok(Self { device, precision })
    }

    /// The same device in a format that can carry gradients and large outliers.
    pub(in crate::neural) fn float(self) -> Self {
        match self.precision {
            Precision::Int8 => Self { precision: fastest_float(self.device), ..self },
            _ => self,
        }
    }

    /// The format of the matrix products that are not in integers.
    pub(in crate::neural) fn kind(self) -> tch::Kind {
        if self.precision == Precision::Bf16 { tch::Kind::BFloat16 } else { tch::Kind::Float }
    }

    pub fn is_cpu(self) -> bool {
        self.device == tch::Device::Cpu
    }

    pub fn device_name(self) -> &'static str {
        match self.device {
            tch::Device::Cuda(_) => "cuda",
            tch::Device::Mps => "mps",
            _ => "cpu",
        }
    }

    pub fn precision_name(self) -> &'static str {
        match self.precision {
            Precision::Fp32 => "fp32",
            Precision::Bf16 => "bf16",
            Precision::Int8 => "int8",
        }
    }
}

/// Where the libtorch that was linked lies, and what it was built with.
pub fn libtorch() -> String {
    let parts = [("oneDNN", tch::utils::has_mkldnn()), ("MKL", tch::utils::has_mkl()), ("CUDA", cuda().is_ok())];
    let parts = parts.map(|(name, has)| format!("{}{name}", if has { "" } else { "no " }));
    let bundled = std::env::current_exe().and_then(|program| program.with_file_name("../lib/hopscope").canonicalize());
    format!("{} ({})", bundled.unwrap_or(env!("HOPSCOPE_LIBTORCH").into()).display(), parts.join(", "))
}

/// Why `Device::Auto` passes over a GPU that is there.
pub fn gpu_fault() -> Option<&'static str> {
    if let Cuda::Failing(why) = &*CUDA { Some(why) } else { None }
}

fn cuda() -> Result<tch::Device> {
    match &*CUDA {
        Cuda::Ready { .. } => Ok(tch::Device::Cuda(0)),
        Cuda::Absent(why) => bail!(*why),
        Cuda::Failing(why) => bail!("{why}"),
    }
}

fn fastest_float(device: tch::Device) -> Precision {
    let has_bf16 = match device {
        tch::Device::Cuda(_) => *CUDA == Cuda::Ready { has_bf16: true },
        tch::Device::Cpu => cpu_has_bf16(),
        _ => false,
    };
    if has_bf16 { Precision::Bf16 } else { Precision::Fp32 }
}

fn cpu_has_fast_int8() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx2"),
        _ => cfg!(target_arch = "aarch64"),
    }
}

// Without these instructions libtorch emulates the format, more slowly than it runs fp32.
pub(in crate::neural) fn cpu_has_vnni() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512bw") && !is_capped_at(&[]),
        _ => false,
    }
}

fn cpu_has_bf16() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512bf16") && !is_capped_at(&["AVX512_CORE_VNNI"]),
        _ => false,
    }
}

/// Whether oneDNN has been told to keep below VNNI, or to one of these sets of instructions.
#[cfg(target_arch = "x86_64")]
fn is_capped_at(sets: &[&str]) -> bool {
    let cap = ["ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"].into_iter().find_map(|name| std::env::var(name).ok());
    let below_vnni = ["SSE41", "AVX", "AVX2", "AVX2_VNNI", "AVX2_VNNI_2", "AVX512_CORE"];
    cap.is_some_and(|cap| below_vnni.iter().chain(sets).any(|set| set.eq_ignore_ascii_case(&cap)))
}
