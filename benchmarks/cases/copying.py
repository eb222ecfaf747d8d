"""Copy, scale, add-penalty and best-path, through each interface."""

from cases import DECODES, Case, unpack

KJV = (unpack("kjv"),)
TEXT = (*KJV, "lattice-copy ark:kjv.ark ark,t:kjv.txt")
ONE = (*KJV, "echo dev19-0599 | lattice-copy --include=- ark:kjv.ark ark:one.ark")
GZIPPED = f'"ark:gunzip -c {DECODES["kjv"]}/lat.*.gz|"'
TOOLS = {
    "lattice-copy": "lattice-copy {} ark:/dev/null",
    "lattice-scale": "lattice-scale --inv-acoustic-scale=12 {} ark:/dev/null",
    "lattice-add-penalty": "lattice-add-penalty --word-ins-penalty=0.5 {} ark:/dev/null",
    "lattice-best-path": "lattice-best-path --acoustic-scale=0.1 {} ark,t:/dev/null",
}
# The cost of each utterance tells most on vctk, whose lattices are many and thin.
SETS = {"lattice-best-path": ["kjv", "imda", "vctk", "teamlab"]}
BEST_PATH = TOOLS["lattice-best-path"].format("ark:kjv.ark")

HEADING = "Copying and best paths"
CASES = [
    *(
        Case(f"{tool}, {name}", command.format(f"ark:{name}.ark"), (unpack(name),))
        for tool, command in TOOLS.items()
        for name in SETS.get(tool, ["vctk"])
    ),
    Case("lattice-copy, kjv from text", "lattice-copy ark:kjv.txt ark:/dev/null", TEXT),
    Case("lattice-copy, kjv to text", "lattice-copy ark:kjv.ark ark,t:/dev/null", KJV),
    Case("lattice-best-path, kjv through gunzip", TOOLS["lattice-best-path"].format(GZIPPED)),
    Case("lattice-best-path, kjv, as `kaldi-py`", f"kaldi-py {BEST_PATH}", KJV, BEST_PATH),
    Case(
        "lattice-best-path, kjv, as `python -m`",
        f"python -m kaldi_py.lattice {BEST_PATH}",
        KJV,
        BEST_PATH,
    ),
    Case(
        "lattice-best-path, one lattice",
        TOOLS["lattice-best-path"].format("ark:one.ark"),
        ONE,
        "python -c pass",
        "bare Python",
    ),
]
