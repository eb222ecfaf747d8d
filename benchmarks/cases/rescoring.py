"""Language models: the tools, `rescore` and a large ARPA file."""

from importlib.util import find_spec

from cases import DECODES, Case, unpack

K = "$CORPUS/kjv"
OLD, NEW = f"{K}/lm/bigram.G.fst", f"{K}/lm/trigram.G.carpa"
KJV = (unpack("kjv"), f"fstproject --project_type=output {OLD} G.fst")
# These inputs come from our tools, which make them in a fraction of Kaldi's time.
NO_LM = (*KJV, "kaldi-py lattice-lmrescore --lm-scale=-1 ark:kjv.ark G.fst ark:no_lm.ark")
PART = (*NO_LM, f"gunzip -c {DECODES['kjv']}/lat.1.gz > part.ark")
LARGE = ("python $ROOT/benchmarks/large_arpa.py large.arpa large_words.txt",)
LARGE_IDS = (*LARGE, "sed 's|<s>|1|; s|</s>|200001|' large.arpa | tr -d W > large.int")

HEADING = "Language models"
CASES = [
    Case(
        "fstproject, the kjv bigram",
        f"fstproject --project_output=true {OLD} /dev/null",
        peer=f"fstproject --project_type=output {OLD} /dev/null",
        peer_name="OpenFst",
    ),
    Case(
        "lattice-lmrescore, kjv",
        "lattice-lmrescore --lm-scale=-1 ark:kjv.ark G.fst ark:/dev/null",
        KJV,
    ),
    Case(
        "lattice-lmrescore-const-arpa, kjv",
        f"lattice-lmrescore-const-arpa ark:no_lm.ark {NEW} ark:/dev/null",
        NO_LM,
    ),
    Case(
        "arpa-to-const-arpa, 10 million n-grams",
        "arpa-to-const-arpa --bos-symbol=1 --eos-symbol=200001 large.int large.carpa",
        LARGE_IDS,
    ),
    Case(
        "lattice-lmrescore-pruned, kjv",
        f"lattice-lmrescore-pruned --acoustic-scale=0.1 --add-const-arpa {OLD} {NEW}"
        " ark:kjv.ark ark:/dev/null",
        KJV,
    ),
    Case(
        "lattice-compose, a quarter of kjv",
        "lattice-compose ark:part.ark G.fst ark:/dev/null",
        PART,
    ),
    Case(
        "lattice-compose --phi-label, a quarter of kjv",
        f"lattice-compose --phi-label=7466 ark:part.ark {OLD} ark:/dev/null",
        PART,
    ),
    Case(
        "`kaldi-py rescore`, kjv",
        f"kaldi-py rescore --graph {K}/lang {DECODES['kjv']} {OLD} {NEW} rescored",
        KJV,
        f"for lattices in {DECODES['kjv']}/lat.*.gz; do"
        ' lattice-lmrescore --lm-scale=-1 "ark:gunzip -c $lattices|" G.fst ark:- |'
        f' lattice-lmrescore-const-arpa ark:- {NEW} "ark:|gzip -c >rescored.gz"; done',
    ),
]
if find_spec("kenlm"):
    CASES.append(
        Case(
            "loading an ARPA file of 10 million n-grams",
            "python -c 'from kaldi_py.lm.loading import load_model, read_symbols;"
            ' load_model("large.arpa", read_symbols("large_words.txt"))\'',
            LARGE,
            "python -c 'import kenlm; kenlm.Model(\"large.arpa\")'",
            "KenLM",
        )
    )
