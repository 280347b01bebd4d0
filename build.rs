//! Tells the binary where libtorch is, so that it starts with no variable set.

use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Some(libraries) = env::var_os("DEP_TCH_LIBTORCH_LIB") else {
        return;
    };
    // Resolved, so that the binary outlives the checkout and its `.libtorch` link.
    let libraries = fs::canonicalize(libraries).expect("libtorch is missing: run `make build`");
    println!("cargo:rustc-env=HOPSCOPE_LIBTORCH={}", libraries.display());
    println!("cargo:rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", libraries.display());
}
