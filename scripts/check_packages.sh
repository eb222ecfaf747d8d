#!/usr/bin/env bash
# Installs the last commit as a user would, outside the checkout, and tries it.
# Usage: scripts/check_packages.sh wheel|git [PYTHON]     a wheel is built from the sdist
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${2:-python3}" -m venv venv
export PATH=$scratch/venv/bin:$PATH

case $1 in
  wheel)
    git clone -q "$root" source
    pip install -q build
    python -m build --outdir dist source >build.log 2>&1 || { tail -n 40 build.log; exit 1; }
    pip install -q dist/*.whl
    ;;
  git) pip install -q "git+file://$root@$(git -C "$root" rev-parse HEAD)" ;;
  *) echo "$0: expected wheel or git" >&2; exit 1 ;;
esac
"$root/scripts/check_install.sh"
