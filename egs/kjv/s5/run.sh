#!/usr/bin/env bash
# Takes real decodes from lattices to deliverables: tune on dev, then apply dev's settings to test.
set -euo pipefail
cd "$(dirname "$0")"

if ! command -v kaldi-py >/dev/null; then
  ../../../scripts/setup.sh
  PATH=$PWD/../../../.venv/bin:$PATH
fi
step() { printf '\n== %s\n' "$1"; }
graph=exp/tri1/graph dev=exp/tri1/decode_dev test=exp/tri1/decode_test
models=(data/lm/bigram.G.fst data/lm/trigram.G.carpa)

step "Score, as a recipe does"
local/score.sh data/dev $graph $dev
local/score.sh --params-from $dev data/test $graph $test

step "Swap the bigram for a trigram"
kaldi-py rescore $dev "${models[@]}" exp/tri1_trigram/decode_dev --data data/dev
kaldi-py rescore $test "${models[@]}" exp/tri1_trigram/decode_test --data data/test \
  --params-from exp/tri1_trigram/decode_dev

step "Combine two systems"
kaldi-py combine data/test $test exp/tri2/decode_test exp/both/decode_test --graph $graph \
  --params-from $dev

step "The results so far"
kaldi-py results exp --graph $graph --baseline tri1

step "Search all paths for keywords"
kaldi-py search $dev data/dev/keywords.txt --min-posterior 0.5

step "Write a CTM with confidences, and say why the system errs"
kaldi-py transcribe exp/both/decode_test --format ctm -o exp/both/test.ctm
kaldi-py report $dev --html exp/tri1/report.html
