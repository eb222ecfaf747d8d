"""`combine` and `merge`."""

from cases import Case
from cases.scoring import STEPS

K = "$CORPUS/kjv"
SYSTEMS = [f"{K}/exp/{name}/decode_test" for name in ("tri1", "tri2")]
RESCORE = (
    f"kaldi-py rescore --graph {K}/lang {SYSTEMS[0]} {K}/lm/bigram.G.fst {K}/lm/trigram.G.carpa"
)
MILLION = f"""mkdir million; awk '{{print}} END {{for (n = NR; n < 1e6; n++) print "W" n, n}}' \\
  {K}/lang/words.txt > million/words.txt"""
ONE_CELL = "--min-lmwt 14 --max-lmwt 14 --word-ins-penalty 0.0"

HEADING = "Combining systems"
CASES = [
    Case(
        "`kaldi-py combine`, kjv test, 11 LM weights",
        f"kaldi-py combine --graph {K}/lang --word-ins-penalty 0.0"
        f" {K}/data/test {' '.join(SYSTEMS)} combined",
        (STEPS,),
        "PATH=$PWD/utils:$PATH $KALDI_SOURCE/egs/wsj/s5/local/score_combine.sh"
        f" {K}/data/test {K}/lang {' '.join(SYSTEMS)} combined_by_kaldi",
    ),
    Case(
        "`kaldi-py combine`, kjv test, one cell, also writing lattices",
        f"kaldi-py combine --graph {K}/lang {ONE_CELL} {K}/data/test {' '.join(SYSTEMS)} combined",
        peer="lattice-combine --inv-acoustic-scale=14 "
        + "".join(f'"ark:gunzip -c {system}/lat.*.gz|" ' for system in SYSTEMS)
        + "ark:- | lattice-mbr-decode ark:- ark:/dev/null",
    ),
    Case(
        "`kaldi-py combine`, kjv test, a million-word vocabulary",
        f"kaldi-py combine --graph million {K}/data/test {' '.join(SYSTEMS)} million/combined",
        (MILLION,),
        f"kaldi-py combine --graph {K}/lang {K}/data/test {' '.join(SYSTEMS)} combined",
        "ours with its own",
    ),
    Case(
        "`kaldi-py merge`, kjv test with its trigram rescoring",
        f"kaldi-py merge {SYSTEMS[0]} to_merge ark:/dev/null",
        (f"{RESCORE} to_merge",),
        f"{RESCORE} to_merge",
        "ours rescoring it",
    ),
]
