#!/usr/bin/env bash
# Stands in for Kaldi's steps/scoring/score_kaldi_wer.sh: same options, same files.
# Usage: score.sh [options] DATA GRAPH DECODE     (--help lists the options)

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
# Taking memory in large pages saves a few per cent where the C library is glibc.
tune=glibc.malloc
export GLIBC_TUNABLES=${GLIBC_TUNABLES-$tune.hugetlb=1:$tune.top_pad=8000000:$tune.mmap_threshold=30000000}
# An old pip's script spends a tenth of our time on importing re, so call its Python directly.
read -r first_line <"$kaldi_py"
if [[ $first_line == '#!'*/python* && -x ${first_line:2} ]]; then
  start='import sys; sys.path = [p for p in sys.path if p]; from kaldi_py.cli.main import main'
  exec "${first_line:2}" -c "$start; main()" score "$@"
fi
exec "$kaldi_py" score "$@"
