//! Tells the binary where libtorch is, so that it starts with no variable set.

use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let Some(libraries) = env::var_os("DEP_TCH_LIBTORCH_LIB") else {
        return;
    };
    let is_mac = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos");
    // Resolved, so that the binary outlives the checkout and its `.libtorch` link.
    let libraries = fs::canonicalize(libraries).expect("libtorch is missing: run `make build`");
    // A release archive brings its own, which comes first.
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}/../lib/hopscope", if is_mac { "@loader_path" } else { "$ORIGIN" });
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", libraries.display());
    println!("cargo:rustc-env=HOPSCOPE_LIBTORCH={}", libraries.display());
}
