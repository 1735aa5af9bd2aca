//! Passes on the compiler's version, which a benchmark saves with its result.

use std::process::Command;

fn main() {
    let compiler = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(compiler).arg("--version").output().map(|output| output.stdout);
    let version = String::from_utf8_lossy(version.as_deref().unwrap_or(b"unknown")).into_owned();
    println!("cargo::rustc-env=KTOUR_COMPILER={}", version.trim());
    println!("cargo::rerun-if-changed=build.rs");
}
