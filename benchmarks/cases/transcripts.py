"""Transcripts with times and confidences, votes among them, and selections for training."""

from cases import DECODES, Case

KJV = "$CORPUS/kjv"
LATTICES = f'"ark:gunzip -c {DECODES["kjv"]}/lat.*.gz|"'
DEV = f"{KJV}/lang {DECODES['kjv']}"


def kaldi_ctm(system: str, lattices: str, lmwt: int) -> str:
    """The pipeline of Kaldi's `get_ctm_conf.sh`, with words as ids."""
    return (
        f"lattice-prune --inv-acoustic-scale={lmwt} --beam=5 {lattices} ark:- | "
        f"lattice-align-words {KJV}/lang/phones/word_boundary.int {KJV}/exp/{system}/final.mdl "
        f"ark:- ark:- | lattice-to-ctm-conf --inv-acoustic-scale={lmwt} ark:- -"
    )


def make_ctms(name: str, system: str, lmwt: int) -> str:
    """A step that leaves NAME.ctm by utterance, and NAME-long.ctm by recording."""
    ours = f"kaldi-py transcribe {KJV}/lang {KJV}/exp/{system}/decode_test --lmwt {lmwt}"
    return f"{ours} -o {name}.ctm; {ours} --data {KJV}/data/test_nist -o {name}-long.ctm"


CTMS = (make_ctms("a", "tri1", 14), make_ctms("b", "tri2", 14), make_ctms("c", "tri2", 10))
REPEAT = """awk '{a[NR]=$0} END {for (r=10; r<30; r++) for (n=1; n<=NR; n++) print r a[n]}'"""
MANY = f"for x in a b c; do {REPEAT} $x.ctm > $x-many.ctm; done"
HOUR = f"python $ROOT/tests/support/long_recordings.py hour 60 {KJV}"
ORACLE = (
    f"$KALDI_SOURCE/egs/wsj/s5/utils/sym2int.pl --map-oov '<UNK>' -f 2- {KJV}/lang/words.txt "
    f"{KJV}/data/dev/text | lattice-oracle {LATTICES} ark:- ark,t:/dev/null ark,t:/dev/null"
)


def rover(what: str, ending: str) -> Case:
    files = [f"{name}{ending}.ctm" for name in "abc"]
    inputs = " ".join(f"-h {file} ctm" for file in files)
    return Case(
        f"`kaldi-py rover`, three systems, {what}",
        f"kaldi-py rover {' '.join(files)} > voted.ctm",
        (*CTMS, MANY),
        f"sctk rover {inputs} -m avgconf -a 0 -c 0.7 -o voted.ctm",
        "SCTK",
    )


HEADING = "Transcripts"
CASES = [
    Case(
        "`kaldi-py transcribe` to text, kjv",
        f"kaldi-py transcribe {DEV} --lmwt 17",
        peer=f"lattice-best-path --acoustic-scale=0.0588 {LATTICES} ark,t:-",
    ),
    Case(
        "`kaldi-py transcribe` to a CTM, kjv",
        f"kaldi-py transcribe {DEV} --lmwt 17 --format ctm",
        peer=kaldi_ctm("tri1", LATTICES, 17),
    ),
    Case(
        "`kaldi-py transcribe` to a CTM, one hour-long lattice",
        "kaldi-py transcribe hour/exp/tri1/decode_test --lmwt 14 --format ctm",
        (HOUR,),
        'lattice-1best --acoustic-scale=0.0714 "ark:gunzip -c hour/exp/tri1/decode_test/lat.1.gz|" '
        f"ark:- | lattice-align-words {KJV}/lang/phones/word_boundary.int {KJV}/exp/tri1/final.mdl "
        "ark:- ark:- | nbest-to-ctm ark:- -",
        "Kaldi, with no confidences",
    ),
    Case(
        "`kaldi-py calibrate`, kjv",
        f"kaldi-py calibrate {KJV}/data/dev {DEV} fitted.json --lmwt 17",
        peer=kaldi_ctm("tri1", LATTICES, 17),
        peer_name="Kaldi's raw confidences",
    ),
    Case(
        "`kaldi-py select` by confidence, kjv",
        f"rm -rf sure; kaldi-py select {DEV} {KJV}/data/dev sure --lmwt 17 --min-confidence 0.9",
        peer=f"lattice-mbr-decode --acoustic-scale=0.0588 {LATTICES} ark,t:- ark,t:/dev/null",
        peer_name="Kaldi's lattice-mbr-decode",
    ),
    Case(
        "`kaldi-py select` by oracle error, kjv",
        f"rm -rf clean; kaldi-py select {DEV} {KJV}/data/dev clean --max-oracle-wer 20",
        peer=ORACLE,
        peer_name="Kaldi's lattice-oracle",
    ),
    rover("300 utterances", ""),
    rover("the same as 20 recordings", "-long"),
    rover("6,000 utterances", "-many"),
]
