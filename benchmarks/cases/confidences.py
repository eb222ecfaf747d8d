"""Minimum Bayes risk decoding and confidences."""

from cases import DECODES, Case, scoring, unpack

LONG = ("gunzip -c $CORPUS/odd/long-recordings/lat.gz > long.ark",)
TOOLS = {
    "lattice-mbr-decode": "lattice-mbr-decode --acoustic-scale=0.1 ark:{}.ark"
    + 4 * " ark:/dev/null",
    "lattice-to-ctm-conf": "lattice-to-ctm-conf --acoustic-scale=0.1 ark:{}.ark /dev/null",
    "lattice-confidence": "lattice-confidence --acoustic-scale=0.1 ark:{}.ark ark:/dev/null",
}


def mbr_grid(name: str, data: str, graph: str) -> Case:
    ours, theirs = (
        scoring.scoring(f"{script} --decode-mbr true", data, graph, DECODES[name])
        for script in (scoring.OUR_SCRIPT, scoring.KALDI_SCRIPT)
    )
    return Case(f"`score.sh --decode-mbr true`, {name}", ours, (scoring.STEPS,), theirs)


HEADING = "Confidences"
CASES = [
    mbr_grid("kjv", *scoring.KJV),
    mbr_grid("imda", f"{DECODES['imda']}/../data", f"{DECODES['imda']}/../graph"),
    *(
        Case(f"{tool}, {name}", command.format(name), (unpack(name),))
        for tool, command in TOOLS.items()
        for name in ("kjv", "imda", "vctk")
    ),
    Case(
        "lattice-mbr-decode, ten-minute lattices", TOOLS["lattice-mbr-decode"].format("long"), LONG
    ),
]
