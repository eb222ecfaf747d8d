#!/usr/bin/env bash
# Tries the kaldi-py on the PATH on a copy of the demo, away from the source tree.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/../egs/kjv/s5/"{data,exp} "$scratch"
cd "$scratch"
places=(data/dev exp/tri1/graph exp/tri1/decode_dev)

"$(kaldi-py locate score.sh)" "${places[@]}" | grep -F '[ 221 / 1071'
"$(kaldi-py locate score_cer.sh)" --stage 2 "${places[@]}" | grep -F decode_dev/cer_
kaldi-py report "${places[@]}" --html report.html >/dev/null
grep -q '</html>' report.html
echo "u 車站" >ref.txt && echo "u 车站" >hyp.txt
kaldi-py wer --format kaldi --unit char --simplified ref.txt hyp.txt | grep -F '[ 0 / 2'
kaldi-py link bin
bin/lattice-best-path ark:exp/tri1/decode_dev/lat.1.gz ark,t:- 2>/dev/null | grep -c dev
python -c 'import kaldi_py; print(next(iter(kaldi_py.read_lattices("exp/tri1/decode_dev"))))'
