"""Minimum Bayes risk decoding, confidences and transcripts."""

from cases import DECODES, Case, scoring, unpack

KJV = "$CORPUS/kjv"
LONG = ("gunzip -c $CORPUS/odd/long-recordings/lat.gz > long.ark",)
TOOLS = {
    "lattice-mbr-decode": "lattice-mbr-decode --acoustic-scale=0.1 ark:{}.ark"
    + 4 * " ark:/dev/null",
    "lattice-to-ctm-conf": "lattice-to-ctm-conf --acoustic-scale=0.1 ark:{}.ark /dev/null",
    "lattice-confidence": "lattice-confidence --acoustic-scale=0.1 ark:{}.ark ark:/dev/null",
}
CTM_PIPELINE = (
    f'lattice-prune --inv-acoustic-scale=17 --beam=5 "ark:gunzip -c {DECODES["kjv"]}/lat.*.gz|" '
    f"ark:- | lattice-align-words {KJV}/lang/phones/word_boundary.int {KJV}/exp/tri1/final.mdl "
    "ark:- ark:- | lattice-to-ctm-conf --inv-acoustic-scale=17 ark:- /dev/null"
)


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
    Case(
        "`kaldi-py transcribe` to a CTM, kjv",
        f"kaldi-py transcribe {KJV}/lang {DECODES['kjv']} --lmwt 17 --format ctm > /dev/null",
        peer=CTM_PIPELINE,
    ),
    Case(
        "`kaldi-py calibrate`, kjv",
        f"kaldi-py calibrate {KJV}/data/dev {KJV}/lang {DECODES['kjv']} fitted.json --lmwt 17",
        peer=CTM_PIPELINE,
        peer_name="Kaldi's raw confidences",
    ),
]
