#!/usr/bin/env python3
"""Time every Kaldi-named tool through each way of calling it, and at three sizes.

The input is kjv's second system on its test set. The output is a Markdown table.
"""

import re
import tempfile
from pathlib import Path

from run import METHOD, Bench, parse_arguments

KJV = "$CORPUS/kjv"
MODEL = f"{KJV}/exp/tri2/final.mdl"
BOUNDARIES = f"{KJV}/lang/phones/word_boundary.int"
OLD_LM, NEW_LM = f"{KJV}/lm/bigram.G.fst", f"{KJV}/lm/trigram.G.carpa"
SCALE, NOWHERE = "--acoustic-scale=0.1", "ark:/dev/null"

# In these, @ stands for the size of the input: one, all or ten.
IN_OUT = f"ark:@.ark {NOWHERE}"
TEXTS = "ark:@.ref ark:@.hyp"
PARTS = "ark:@.ali ark:@.words ark:@.graph ark:@.acoustic"
ARGUMENTS = {
    "ali-to-phones": f"{MODEL} ark:@.ali {NOWHERE}",
    "align-text": f"{TEXTS} {NOWHERE}",
    "compute-wer": TEXTS,
    "compute-wer-bootci": TEXTS,
    "lattice-1best": f"{SCALE} {IN_OUT}",
    "lattice-add-penalty": f"--word-ins-penalty=0.5 {IN_OUT}",
    "lattice-align-phones": f"{MODEL} {IN_OUT}",
    "lattice-align-words": f"{BOUNDARIES} {MODEL} {IN_OUT}",
    "lattice-align-words-lexicon": f"{KJV}/lang/phones/align_lexicon.int {MODEL} {IN_OUT}",
    "lattice-arc-post": f"{SCALE} ark:@.ark /dev/null",
    "lattice-best-path": f"{SCALE} {IN_OUT}",
    "lattice-combine": f"{SCALE} ark:@.ark {IN_OUT}",
    "lattice-compose": f"ark:@.ark G.fst {NOWHERE}",
    "lattice-confidence": f"{SCALE} {IN_OUT}",
    "lattice-copy": IN_OUT,
    "lattice-copy-backoff": f"ark:@.ark {IN_OUT}",
    "lattice-depth": IN_OUT,
    "lattice-depth-per-frame": IN_OUT,
    "lattice-determinize": f"{SCALE} {IN_OUT}",
    "lattice-determinize-pruned": f"{SCALE} --beam=6 {IN_OUT}",
    "lattice-equivalent": "--num-paths=2 ark:@.ark ark:@.ark",
    "lattice-interp": f"ark:@.ark {IN_OUT}",
    "lattice-limit-depth": f"{SCALE} --max-arcs-per-frame=50 {IN_OUT}",
    "lattice-lmrescore": f"--lm-scale=-1 ark:@.ark G.fst {NOWHERE}",
    "lattice-lmrescore-const-arpa": f"ark:@.ark {NEW_LM} {NOWHERE}",
    "lattice-lmrescore-pruned": f"{SCALE} --add-const-arpa {OLD_LM} {NEW_LM} {IN_OUT}",
    "lattice-mbr-decode": f"{SCALE} {IN_OUT}",
    "lattice-minimize": IN_OUT,
    "lattice-oracle": f"ark:@.ark ark:@.ref {NOWHERE}",
    "lattice-project": IN_OUT,
    "lattice-prune": f"{SCALE} --beam=4 {IN_OUT}",
    "lattice-push": IN_OUT,
    "lattice-reverse": IN_OUT,
    "lattice-rmali": IN_OUT,
    "lattice-scale": f"{SCALE} {IN_OUT}",
    "lattice-to-ctm-conf": f"{SCALE} ark:@.ark /dev/null",
    "lattice-to-fst": IN_OUT,
    "lattice-to-nbest": f"{SCALE} --n=100 {IN_OUT}",
    "lattice-to-phone-lattice": f"{MODEL} {IN_OUT}",
    "lattice-to-post": f"{SCALE} {IN_OUT}",
    "lattice-union": f"ark:@.ark {IN_OUT}",
    "linear-to-nbest": f"{PARTS} {NOWHERE}",
    "nbest-to-ctm": "ark:@.aligned /dev/null",
    "nbest-to-lattice": f"ark:@.nbest {NOWHERE}",
    "nbest-to-linear": "ark:@.nbest" + f" {NOWHERE}" * 4,
    "nbest-to-prons": f"{MODEL} ark:@.aligned /dev/null",
}
INPUTS = f"""gunzip -c {KJV}/exp/tri2/decode_test/lat.*.gz > all.ark
$KALDI_SOURCE/egs/wsj/s5/utils/sym2int.pl --map-oov 1 -f 2- {KJV}/lang/words.txt \\
  {KJV}/data/test/text > all.ref
head -n 1 all.ref > one.ref
lattice-copy --include=one.ref ark:all.ark ark:one.ark
for n in 0 1 2 3 4 5 6 7 8 9; do
  for kind in ark ref; do sed -E "s/test[0-9]{{2}}-[0-9]{{4}} /c$n-&/g" all.$kind >> ten.$kind; done
done
fstproject --project_output=true {OLD_LM} G.fst
for size in one all ten; do
  lattice-best-path {SCALE} ark:@.ark ark,t:@.hyp
  lattice-to-nbest {SCALE} --n=10 ark:@.ark ark:@.nbest
  nbest-to-linear ark:@.nbest {PARTS}
  lattice-align-words {BOUNDARIES} {MODEL} ark:@.nbest ark:@.aligned
done""".replace("@", "$size")
INTRODUCTION = """\
The input is a second kjv system's test decode, of 300 utterances. It is small, so start-up weighs
on the first ratios. "Ten copies" is the ratio on ten times as much, and the growth is our time on
that over our time on one copy. `linear-to-nbest` remembers keys, to catch a repeated one."""
PREFIXES = ("", "kaldi-py ", "python -m kaldi_py.lattice ")


def row(bench: Bench, tool: str) -> str:
    one, whole, ten = (f"{tool} {ARGUMENTS[tool]}".replace("@", s) for s in ("one", "all", "ten"))
    kaldi = bench.best(whole, bench.peer)
    ours = [bench.best(prefix + whole, bench.ours) for prefix in PREFIXES]
    small, small_kaldi = bench.best(one, bench.ours), bench.best(one, bench.peer)
    large, large_kaldi = bench.best(ten, bench.ours), bench.best(ten, bench.peer)
    cells = [
        tool,
        f"{kaldi.seconds:.3f}",
        *(f"{kaldi.seconds / each.seconds:.1f}x" for each in ours),
        f"{1000 * small_kaldi.seconds:.1f} / {1000 * small.seconds:.1f}",
        f"{large_kaldi.seconds / large.seconds:.1f}x",
        f"{large.seconds / ours[0].seconds:.1f}",
        f"{kaldi.megabytes:.0f} / {ours[0].megabytes:.0f} / {large.megabytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(arguments, Path(directory))
        bench.run(INPUTS, bench.ours)
        bare = bench.best("python -c pass", bench.ours)
        print(f"# Every tool, by interface and size\n\nMade by `interfaces.py`. {METHOD}\n")
        print(f"{INTRODUCTION} `python -c pass` takes {1000 * bare.seconds:.1f} ms.\n")
        print(
            "| Tool | Kaldi, s | By name | `kaldi-py` | `python -m` "
            "| One utterance, ms: Kaldi / ours | Ten copies | Our growth on ten "
            "| MB: Kaldi / ours / ours on ten |"
        )
        print("|---" + "|--:" * 8 + "|")
        for tool in ARGUMENTS:
            if re.search(arguments.pattern, tool):
                print(row(bench, tool), flush=True)


if __name__ == "__main__":
    main()
