"""Determinizing, pushing and merging."""

from cases import Case, unpack

# Kaldi takes from 4 to 17 seconds over each of the larger decodes in the tools that determinize.
TOOLS = {
    "lattice-determinize-pruned": ("--acoustic-scale=0.1 --beam=6 {0}", ["imda"]),
    "lattice-determinize": ("--acoustic-scale=0.1 {0}", ["teamlab"]),
    "lattice-push": ("{0}", ["teamlab"]),
    "lattice-rmali": ("{0}", ["vctk"]),
    "lattice-union": ("{0} {0}", ["teamlab"]),
    "lattice-combine": ("--inv-acoustic-scale=12 {0} {0}", ["kjv", "vctk"]),
    "lattice-interp": ("{0} {0}", ["teamlab"]),
    "lattice-copy-backoff": ("{0} {0}", ["teamlab"]),
}
RAW = ("gunzip -c $CORPUS/kjv/raw/lat.1.gz > raw.ark",)
STATE_LEVEL = {
    "lattice-determinize-pruned": "--beam=6",
    "lattice-determinize": "",
}
# Kaldi's union of these two systems does not finish unless they are pruned.
PRUNED = tuple(
    "lattice-prune --acoustic-scale=0.1 --beam=3 "
    f'"ark:gunzip -c $CORPUS/kjv/exp/{system}/decode_test/lat.*.gz|" ark:{system}-pruned.ark'
    for system in ("tri1", "tri2")
)
SYSTEMS = "ark:tri1-pruned.ark ark:tri2-pruned.ark ark:/dev/null"

HEADING = "Determinizing and merging"
CASES = [
    *(
        Case(
            f"{tool}, {name}",
            f"{tool} {arguments.format(f'ark:{name}.ark')} ark:/dev/null",
            (unpack(name),),
        )
        for tool, (arguments, names) in TOOLS.items()
        for name in names
    ),
    *(
        Case(
            f"{tool}, kjv state-level",
            f"{tool} --acoustic-scale=0.083333 {beam} ark:raw.ark ark:/dev/null",
            RAW,
        )
        for tool, beam in STATE_LEVEL.items()
    ),
    Case(
        "`kaldi-py merge`, two pruned kjv systems",
        f"kaldi-py merge {SYSTEMS}",
        PRUNED,
        f"lattice-union {SYSTEMS}",
    ),
]
