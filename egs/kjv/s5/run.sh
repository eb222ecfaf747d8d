#!/usr/bin/env bash
# Scores real decodes the way a recipe does: tune on dev, then score test at dev's best cell.
set -euo pipefail
cd "$(dirname "$0")"

if ! command -v kaldi-py >/dev/null; then
  ../../../scripts/setup.sh
fi

local/score.sh data/dev exp/tri1/graph exp/tri1/decode_dev
local/score.sh --params-from exp/tri1/decode_dev data/test exp/tri1/graph exp/tri1/decode_test
