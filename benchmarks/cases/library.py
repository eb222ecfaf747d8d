"""The Python library, beside the Kaldi tools that give the same result."""

from cases import Case, unpack

SCALE = "--acoustic-scale=0.1"
# A method's call, and the command to which the lattices are piped.
METHODS = {
    "num_arcs": "lattice-copy ark:- ark:/dev/null",
    "best_path(acoustic_scale=0.1)": f"lattice-best-path {SCALE} ark:- ark:/dev/null",
    "nbest(10, acoustic_scale=0.1)": f"lattice-to-nbest {SCALE} --n=10 ark:- ark:/dev/null",
    "arc_posteriors(acoustic_scale=0.1)": f"lattice-arc-post {SCALE} ark:- /dev/null",
    "prune(4, acoustic_scale=0.1)": f"lattice-prune {SCALE} --beam=4 ark:- ark:/dev/null",
    "word_confidences(acoustic_scale=0.1)": f"lattice-to-ctm-conf {SCALE} ark:- /dev/null",
}
LOOP = """python -c 'import kaldi_py
for key, lattice in kaldi_py.read_lattices("{}.ark"): lattice.{}'"""

HEADING = "The library"
CASES = [
    Case(
        f"Python loop over `lattice.{call.partition('(')[0]}`, {name}",
        LOOP.format(name, call),
        (unpack(name),),
        f"{tool} < {name}.ark",
    )
    for call, tool in METHODS.items()
    for name in ("kjv", "vctk")
]
