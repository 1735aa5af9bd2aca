#!/usr/bin/env bash
# Builds the wheel, installs it outside the checkout, and checks it there. $1 has the tools.
set -euxo pipefail
tools=$(realpath "$1")
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$tools/ruff" check --no-cache .ci examples python
"$tools/ruff" format --no-cache --check .ci examples python
"$tools/mypy" --strict --cache-dir "$scratch/mypy" .ci examples python/ktour

# This profile reuses what .ci/run has built.
"$tools/maturin" build --profile quick-release --interpreter "$tools/python" --out "$scratch"
PYO3_PYTHON="$tools/python" cargo clippy --locked --package ktour-python --all-targets -- -D warnings
cd "$scratch"
python3 -m venv fresh
fresh/bin/pip install --quiet --disable-pip-version-check ./*.whl --constraint "$checkout/.ci/requirements.txt" mypy networkx playwright pytest
fresh/bin/python -B -m pytest --quiet -p no:cacheprovider "$checkout/python/tests"
fresh/bin/python -m mypy.stubtest ktour._core
fresh/bin/python "$checkout/examples/train_and_score.py"
grep --quiet 'class="fault"' failures.svg
fresh/bin/python "$checkout/.ci/last_release.py"
