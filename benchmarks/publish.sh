#!/usr/bin/env bash
# Installs this checkout as a user would, in a plain virtual environment, and rewrites the tables.
# Usage: benchmarks/publish.sh [WHEEL [PEER...]]     absolute paths: our wheel, to spare the build,
# and those of more peers
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch"
"$scratch/bin/pip" install -q "${1:-..}[bench]" "${@:2}"
"$scratch/bin/python" run.py >"$scratch/results.md"
"$scratch/bin/python" interfaces.py >"$scratch/interfaces.md"
mv "$scratch"/{results,interfaces}.md .
