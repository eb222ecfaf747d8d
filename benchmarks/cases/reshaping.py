"""Projecting, reversing, minimizing and comparing lattices."""

from cases import Case, unpack

KJV = (unpack("kjv"),)
MINIMAL = (*KJV, "lattice-minimize ark:kjv.ark ark:minimal.ark")

HEADING = "Reshaping and comparing"
CASES = [
    *(
        Case(f"{tool}, kjv", f"{tool} ark:kjv.ark ark:/dev/null", KJV)
        for tool in (
            "lattice-project",
            "lattice-reverse",
            "lattice-minimize",
        )
    ),
    Case("lattice-equivalent, kjv", "lattice-equivalent ark:kjv.ark ark:minimal.ark", MINIMAL),
]
