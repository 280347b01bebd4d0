/// It serves libtorch too, whose aligned tensors leave ever more holes in glibc's heap.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// libtorch reads these from the environment, where the user's own values stay.
const LIBTORCH_SETTINGS: [(&str, &str); 2] = [
    // It keeps a megabyte or so for each of the last 1,024 shapes on each thread, which saves no time here.
    ("LRU_CACHE_CAPACITY", "32"),
    // On an H100 it prefers cuDNN's attention, which builds a plan for each new shape.
    ("TORCH_CUDNN_SDPA_DEPRIORITIZED", "1"),
];

fn main() -> std::process::ExitCode {
    for (name, value) in LIBTORCH_SETTINGS {
        if std::env::var_os(name).is_none() {
            // SAFETY: no other thread has started.
            #[expect(unsafe_code)]
            unsafe {
                std::env::set_var(name, value);
            }
        }
    }
    hopscope::cli::main()
}
