"""Alignment, CTMs of paths, and posteriors. imda has no model, so teamlab stands in for it."""

from cases import DECODES, Case, unpack

MODEL = "$CORPUS/kjv/exp/tri1/final.mdl"
PHONES = "$CORPUS/kjv/lang/phones"
WORDS = f"lattice-align-words {PHONES}/word_boundary.int {MODEL}"
LEXICON = f"lattice-align-words-lexicon {PHONES}/align_lexicon.int {MODEL}"
TEAMLAB = "$CORPUS/teamlab-en-mono"

KJV = (unpack("kjv"),)
ONE = (*KJV, "echo dev19-0599 | lattice-copy --include=- ark:kjv.ark ark:one.ark")
PATHS = (*KJV, f"lattice-1best --acoustic-scale=0.06 ark:kjv.ark ark:- | {WORDS} ark:- ark:paths")
ALIGNMENTS = (*KJV, "lattice-best-path ark:kjv.ark ark:/dev/null ark:kjv.ali")

HEADING = "Alignment and posteriors"
CASES = [
    Case("lattice-align-words, kjv", f"{WORDS} ark:kjv.ark ark:/dev/null", KJV),
    Case(
        "lattice-align-words, teamlab",
        f"lattice-align-words {TEAMLAB}/graph/phones/word_boundary.int {TEAMLAB}/final.mdl"
        " ark:teamlab.1.ark ark:/dev/null",
        (f"gunzip -c {DECODES['teamlab']}/lat.1.gz > teamlab.1.ark",),
    ),
    Case(
        "lattice-align-words, one lattice",
        f"{WORDS} ark:one.ark ark:/dev/null",
        ONE,
        "python -c pass",
        "bare Python",
    ),
    Case("lattice-align-words-lexicon, kjv", f"{LEXICON} ark:kjv.ark ark:/dev/null", KJV),
    Case(
        "lattice-align-phones, kjv", f"lattice-align-phones {MODEL} ark:kjv.ark ark:/dev/null", KJV
    ),
    Case(
        "lattice-to-phone-lattice, kjv",
        f"lattice-to-phone-lattice {MODEL} ark:kjv.ark ark:/dev/null",
        KJV,
    ),
    Case("nbest-to-ctm, kjv", "nbest-to-ctm ark:paths 1.ctm", PATHS),
    Case(
        "ali-to-phones, kjv",
        f"ali-to-phones --write-lengths {MODEL} ark:kjv.ali ark,t:/dev/null",
        ALIGNMENTS,
    ),
    *(
        Case(
            f"{tool}, {name}", f"{tool} --acoustic-scale=0.1 ark:{name}.ark {out}", (unpack(name),)
        )
        for tool, out in [("lattice-to-post", "ark:/dev/null"), ("lattice-arc-post", "post.txt")]
        for name in ("kjv", "imda")
    ),
]
