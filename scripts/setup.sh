#!/usr/bin/env bash
# Builds this checkout into .venv, or brings that up to date. Needs Python and a C++ compiler.
# Usage: scripts/setup.sh [EXTRA...]     extras of pyproject.toml to install too, such as dev
set -euo pipefail
cd "$(dirname "$0")/.."

python=.venv/bin/python
if [ ! .venv/installed -nt pyproject.toml ]; then
  echo "Installing into $PWD/.venv; compiling takes a minute or two." >&2
  [ -x $python ] || "${PYTHON:-python3}" -m venv .venv
  $python -m pip install -q --disable-pip-version-check -U setuptools Cython
  $python -m pip install -q --disable-pip-version-check --no-build-isolation -e .
  touch .venv/installed
elif [ -n "$(find kaldi_py setup.py -newer .venv/installed \( -name '*.py' -o -name '*.pxd' \))" ]; then
  $python setup.py -q build_ext --inplace
  touch .venv/installed
fi
$python -m compileall -q kaldi_py

for extra in "$@"; do
  if [ ! ".venv/installed-$extra" -nt pyproject.toml ]; then
    # Asking pip for .[extra] would compile the package again.
    $python -m pip install -q --disable-pip-version-check -r <($python - "$extra" <<'PYTHON'
import sys
from importlib.metadata import requires

for requirement in requires("kaldi_py"):
    name, _, marker = requirement.partition(";")
    if f'extra == "{sys.argv[1]}"' in marker:
        print(name)
PYTHON
    )
    touch ".venv/installed-$extra"
  fi
done
