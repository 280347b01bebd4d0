//! Whether there is a GPU that works, and what it can do.
#![expect(unsafe_code)]

use std::{
    ffi::{c_int, c_uint},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use libloading::Library;
use tch::{Device, Kind, TchError, Tensor};

/// Before Ampere, bf16 is emulated and has no fused attention.
const FIRST_GENERATION_WITH_BF16: c_int = 8;
/// The driver's `CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR`.
const GENERATION_ATTRIBUTE: c_int = 75;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cuda {
    Ready {
        has_bf16: bool,
    },
    /// Why not.
    Absent(&'static str),
    /// There is a GPU, and this is why it cannot be used.
    Failing(String),
}

pub static CUDA: LazyLock<Cuda> = LazyLock::new(|| {
    // The linker drops libtorch's CUDA half, since we name none of its symbols.
    // SAFETY: loading only runs libtorch's own registration of its CUDA kernels.
    let Ok(library) = (unsafe { Library::new("libtorch_cuda.so") }) else {
        return Cuda::Absent(
            "run `make build` where NVIDIA's driver is installed, or build with LIBTORCH set to a libtorch 2.11 that has CUDA",
        );
    };
    std::mem::forget(library);
    if !tch::Cuda::is_available() {
        return Cuda::Absent("libtorch finds no NVIDIA GPU or driver");
    }
    judged(run_a_kernel(Device::Cuda(0)), generation())
});

fn judged(probe: Result<(), TchError>, generation: Option<c_int>) -> Cuda {
    match probe {
        Ok(()) => Cuda::Ready { has_bf16: generation.is_some_and(|major| major >= FIRST_GENERATION_WITH_BF16) },
        Err(fault) => Cuda::Failing(format!(
            "libtorch cannot run on this GPU, which must be a GTX 16xx, a T4 or newer, with memory free ({})",
            fault.to_string().lines().next().unwrap_or_default()
        )),
    }
}

/// The driver accepts GPUs for which libtorch has no kernels. Only running one shows that.
fn run_a_kernel(device: Device) -> Result<(), TchError> {
    let ones = Tensor::f_ones([8, 8], (Kind::Float, device))?;
    ones.f_mm(&ones)?.f_double_value(&[0, 0]).map(drop)
}

/// The first GPU's major compute capability. tch has no call for it, so the driver is asked.
fn generation() -> Option<c_int> {
    let (mut device, mut major) = (0, 0);
    // SAFETY: these are the driver's documented signatures, and each call returns 0 on success.
    let succeeded = unsafe {
        let driver = Library::new("libcuda.so.1").ok()?;
        let init = driver.get::<unsafe extern "C" fn(c_uint) -> c_int>(b"cuInit").ok()?;
        let get = driver.get::<unsafe extern "C" fn(*mut c_int, c_int) -> c_int>(b"cuDeviceGet").ok()?;
        let attribute =
            driver.get::<unsafe extern "C" fn(*mut c_int, c_int, c_int) -> c_int>(b"cuDeviceGetAttribute").ok()?;
        init(0) == 0 && get(&mut device, 0) == 0 && attribute(&mut major, GENERATION_ATTRIBUTE, device) == 0
    };
    succeeded.then_some(major)
}

/// Metal's backend must not be entered from two threads. Whoever holds the result has it.
pub(in crate::neural) fn take_turn(device: Device) -> Option<MutexGuard<'static, ()>> {
    static METAL: Mutex<()> = Mutex::new(());
    (device == Device::Mps).then(|| METAL.lock().unwrap_or_else(PoisonError::into_inner))
}

/// `None` where the device runs out of memory, which libtorch reports by panicking, and the caller `can_shrink` the work.
pub(in crate::neural) fn unless_out_of_memory<R>(can_shrink: bool, work: impl FnOnce() -> R) -> Option<R> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(panic) if can_shrink && panic.downcast_ref::<String>().is_some_and(|why| why.contains("out of memory")) => {
            None
        }
        Err(panic) => resume_unwind(panic),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_used_only_if_a_kernel_runs_and_in_bf16_only_from_ampere_on() {
        let ready = |generation| judged(run_a_kernel(Device::Cpu), generation);
        assert_eq!([ready(Some(7)), ready(None)], [const { Cuda::Ready { has_bf16: false } }; 2]);
        assert_eq!(ready(Some(8)), Cuda::Ready { has_bf16: true });
        let failed = judged(Err(TchError::Torch("no kernel image is available\nframe #0".into())), Some(7));
        assert!(matches!(failed, Cuda::Failing(why) if why.ends_with("no kernel image is available)")));
    }
}
