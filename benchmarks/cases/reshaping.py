"""Projecting, reversing, minimizing and comparing lattices, and listing pronunciations."""

from cases import Case, unpack
from cases.aligning import MODEL, WORDS

KJV = (unpack("kjv"),)
MINIMAL = (*KJV, "lattice-minimize ark:kjv.ark ark:minimal.ark")
LISTS = (
    *KJV,
    f"lattice-to-nbest --n=20 --acoustic-scale=0.1 ark:kjv.ark ark:- | {WORDS} ark:- ark:aligned",
)

HEADING = "Reshaping and comparing"
CASES = [
    *(
        Case(f"{tool}, kjv", f"{tool} ark:kjv.ark ark:/dev/null", KJV)
        for tool in (
            "lattice-project",
            "lattice-project --project-output=false",
            "lattice-reverse",
            "lattice-minimize",
        )
    ),
    Case("lattice-equivalent, kjv", "lattice-equivalent ark:kjv.ark ark:minimal.ark", MINIMAL),
    Case("nbest-to-prons, kjv 20-best", f"nbest-to-prons {MODEL} ark:aligned 1.prons", LISTS),
]
