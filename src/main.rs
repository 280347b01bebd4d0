/// It serves libtorch too, whose aligned tensors leave ever more holes in glibc's heap.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // libtorch keeps a megabyte or so for each of the last 1,024 shapes on each thread, which saves no time here.
    if std::env::var_os("LRU_CACHE_CAPACITY").is_none() {
        // SAFETY: no other thread has started.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var("LRU_CACHE_CAPACITY", "32");
        }
    }
    hopscope::cli::main()
}
