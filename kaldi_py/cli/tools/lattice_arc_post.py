"""Write each arc's posterior, with its time and word.

The tab-separated fields are key, first frame, frames, posterior and word; then the transition-ids
if asked for, and the phones if a model is given. Word-align the lattices first.
"""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, require_invertible
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.posterior.arcs import arc_posterior_lines
from kaldi_py.lattice.weights import scale
from kaldi_py.table.driver import Skip
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes

GROUP = "Kaldi tools: times and confidences"
SYNOPSIS = "[<model-rxfilename>] <lattice-rspecifier> <output-wxfilename>"
EXAMPLE = "lattice-arc-post --acoustic-scale=0.1 final.mdl ark:aligned.ark post.txt"
OPTIONS = {
    "min-post": "Leave out arcs whose posterior is no higher",
    "print-alignment": "Also write each arc's transition-ids",
}


def run(
    lattice_rspecifier: str,
    output_wxfilename: str,
    third: str | None = None,
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    min_post: float = 0.0001,
    print_alignment: bool = False,
) -> int:
    require_invertible(acoustic_scale)
    model = None
    if third is not None:
        model = read_transition_model(lattice_rspecifier, literal=False)
        lattice_rspecifier, output_wxfilename = output_wxfilename, third

    def describe(lattice: Lattice) -> bytes:
        scale(lattice, lm_scale, acoustic_scale)
        if lines := arc_posterior_lines(lattice, min_post, print_alignment, model):
            return lines
        raise Skip("No posterior printed for {key}")

    driver = lattice_driver(lattice_rspecifier)
    count = 0
    with Output(output_wxfilename) as output:
        for key, lines in driver.map(describe, threaded=True):
            name = key_bytes(key)
            output.write(name + lines[:-1].replace(b"\n", b"\n" + name) + b"\n")
            count += lines.count(b"\n")
    return driver.finish(
        f"Printed posteriors for {driver.done} lattices ({driver.skipped} with errors); "
        f"on average printed {count // max(driver.done, 1)} posteriors per lattice."
    )
