"""Alignment, CTMs of paths, and posteriors."""

from cases import DECODES, Case, unpack

MODEL = "$CORPUS/kjv/exp/tri1/final.mdl"
PHONES = "$CORPUS/kjv/lang/phones"
WORDS = f"lattice-align-words {PHONES}/word_boundary.int {MODEL}"
LEXICON = f"lattice-align-words-lexicon {PHONES}/align_lexicon.int {MODEL}"

KJV = (unpack("kjv"),)
JOB = (f"gunzip -c {DECODES['kjv']}/lat.1.gz > job.ark",)
# The best paths alone take Kaldi too little time to measure anything but start-up.
LISTS = (
    *KJV,
    "lattice-to-nbest --n=20 --acoustic-scale=0.1 ark:kjv.ark ark:- |"
    f" {WORDS} ark:- ark:kjv.aligned",
    "nbest-to-linear ark:kjv.aligned ark:kjv.aligned.ali",
)

HEADING = "Alignment and posteriors"
CASES = [
    Case("lattice-align-words, kjv", f"{WORDS} ark:kjv.ark ark:/dev/null", KJV),
    Case("lattice-align-words-lexicon, a kjv job", f"{LEXICON} ark:job.ark ark:/dev/null", JOB),
    *(
        Case(f"{tool}, a kjv job", f"{tool} {MODEL} ark:job.ark ark:/dev/null", JOB)
        for tool in ("lattice-align-phones", "lattice-to-phone-lattice")
    ),
    Case("nbest-to-ctm, kjv 20-best", "nbest-to-ctm ark:kjv.aligned 1.ctm", LISTS),
    Case("nbest-to-prons, kjv 20-best", f"nbest-to-prons {MODEL} ark:kjv.aligned 1.prons", LISTS),
    Case(
        "ali-to-phones, kjv 20-best",
        f"ali-to-phones --write-lengths {MODEL} ark:kjv.aligned.ali ark,t:/dev/null",
        LISTS,
    ),
    *(
        Case(f"{tool}, vctk", f"{tool} --acoustic-scale=0.1 ark:vctk.ark {out}", (unpack("vctk"),))
        for tool, out in [("lattice-to-post", "ark:/dev/null"), ("lattice-arc-post", "post.txt")]
    ),
]
