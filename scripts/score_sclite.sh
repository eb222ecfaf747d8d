#!/usr/bin/env bash
# Stands in for the recipes' local/score_sclite.sh, and needs no SCTK.
# Usage: score_sclite.sh [options] DATA GRAPH DECODE     (--help lists the options)

# Sourcing path.sh may change the PATH, so look before it as well as after.
kaldi_py=$(command -v kaldi-py)
if [ -f ./path.sh ]; then
  # The recipe's filters may need path.sh, but it exits where Kaldi is not installed.
  exit() { :; }
  . ./path.sh 2>/dev/null
  unset -f exit
fi
if [ -z "$kaldi_py" ]; then
  here=$(dirname "$(realpath "$0")")
  kaldi_py=$(PATH=$PATH:$here/../.venv/bin:$here/../../bin command -v kaldi-py) ||
    { echo "$0: kaldi-py is not on the PATH" >&2; exit 1; }
fi
# As in Kaldi, the filters are those of the recipe that calls this, wherever the decode lies.
[ ! -d local ] || set -- --recipe . "$@"
exec "$kaldi_py" score --nist "$@"
