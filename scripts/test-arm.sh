#!/usr/bin/env bash
# Runs the tests of the library for 64-bit ARM Linux, under emulation. Its arguments go to the tests.
# It needs a Rust with the target aarch64-unknown-linux-gnu, and Debian's qemu-user and gcc-aarch64-linux-gnu.
set -euo pipefail
cd "$(dirname "$0")/.."

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
cargo test --locked --target aarch64-unknown-linux-gnu --no-default-features --features files \
    --test library -- "$@"
