"""Growth with a recording's length: one lattice of 60 minutes, beside one of 6."""

from cases import Case

TEST, OTHER, GRAPH = "exp/tri1/decode_test", "exp/tri2/decode_test", "exp/tri1/graph"
ARCHIVE = f"ark:{TEST}/lat.1.gz"
GRID = "--min-lmwt 12 --max-lmwt 14 --word-ins-penalty 0.0"
SCORE = f"kaldi-py score {GRID} data/test {GRAPH}"
MAKE = f"""for minutes in 6 60; do
  python $ROOT/tests/support/long_recordings.py long$minutes $minutes $CORPUS/kjv
  (cd long$minutes; cp -r {TEST} exp/tri1/mbr; cp -r {TEST} exp/tri1/nist
   {SCORE} {TEST})
done"""
CONFIDENCES = f"for _, each in k.read_lattices('{TEST}'): each.word_confidences()"
COMMANDS = {
    "`transcribe` to a CTM": f"kaldi-py transcribe {TEST} --format ctm",
    "MBR `score`, 3 cells": f"{SCORE} exp/tri1/mbr --decode-mbr true",
    "`score --nist`, 3 cells": f"{SCORE} exp/tri1/nist --nist",
    "`calibrate`": f"kaldi-py calibrate data/test {GRAPH} {TEST} fitted.json",
    "`report` with its oracle": f"kaldi-py report {TEST}",
    "`combine`, 3 cells": f"kaldi-py combine --graph {GRAPH} data/test {TEST} {OTHER} both {GRID}",
    "`search`": f"kaldi-py search {TEST} $CORPUS/kjv/data/dev_nist/keywords.txt",
    "`word_confidences`": f'python -c "import kaldi_py as k\n{CONFIDENCES}"',
    "`merge`": f"kaldi-py merge {TEST} {OTHER} ark:/dev/null",
    "lattice-to-nbest --n=100": f"kaldi-py lattice-to-nbest --n=100 {ARCHIVE} ark:/dev/null",
}

HEADING = "Long recordings (linear growth is 0.10x)"
CASES = [
    Case(f"{name}, 60 minutes", f"cd long60; {line}", (MAKE,), f"cd long6; {line}", "ours on 6")
    for name, line in COMMANDS.items()
]
