#!/usr/bin/env bash
# Runs fuzz.py, with the same arguments, on a scratch build that has AddressSanitizer and the C++
# library's bounds checks. Needs GCC and scripts/setup.sh's environment.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"
tar -c --exclude='*.so' --exclude=__pycache__ kaldi_py setup.py pyproject.toml README.md LICENSE |
  tar -x -C "$scratch"
(cd "$scratch" && KALDI_PY_SANITIZE=1 "$root/.venv/bin/python" setup.py -q build_ext --inplace)

PYTHONPATH=$scratch \
  LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  .venv/bin/python scripts/fuzz.py "$@"
