#!/usr/bin/env bash
# Builds a release into dist/, for Linux with glibc 2.17 or later: a wheel that has the command in it, and an
# archive of the command with its completions and manual page. It then tries both without Rust on the path.
# It needs Rust and Python with venv, and installs its other tools under the build folder.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(realpath -m "${CARGO_TARGET_DIR:-target}")
tools=$build/release-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -r scripts/release-requirements.txt
export PATH=$tools/bin:$PATH

machine=$(uname -m)
target=$machine-unknown-linux-gnu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Zig links against an old glibc, whichever this machine has.
maturin build --release --strip --zig --target "$target" --compatibility manylinux2014 --out "$scratch"
wheel=$(echo "$scratch"/*.whl)
auditwheel show "$wheel" | tr '\n' ' ' | grep "platform tag: *\"manylinux_2_17_$machine\""
cargo zigbuild --locked --release --target "$target.2.17" --bin ktour
binary=$build/$target/release/ktour

name=$("$binary" --version | tr ' ' -)-$machine-linux
folder=$scratch/$name
install -D "$binary" "$folder/bin/ktour"
install -D -m 644 -t "$folder/share/doc/ktour" README.md CHANGELOG.md LICENSE-*
generate() { "$binary" completions "$1" | install -D -m 644 /dev/stdin "$folder/share/$2"; }
generate bash bash-completion/completions/ktour
generate fish fish/vendor_completions.d/ktour.fish
generate zsh zsh/site-functions/_ktour
generate man man/man1/ktour.1
tar -czf "$folder.tar.gz" --owner=0 --group=0 -C "$scratch" "$name"

trial=$scratch/trial
mkdir "$trial"
without_rust() { PATH=/usr/bin:/bin PIPX_HOME=$trial/pipx PIPX_BIN_DIR=$trial/bin "$@"; }
without_rust "$tools/bin/pipx" install --quiet "$wheel"
tar -xzf "$folder.tar.gz" -C "$trial"
for command in "$trial/bin/ktour" "$trial/$name/bin/ktour"; do
    [[ $(without_rust "$command" count 5x5) == 1728 ]]
done

mkdir -p dist
mv --verbose "$wheel" "$folder.tar.gz" dist
