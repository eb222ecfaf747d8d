"""Merge the states of determinized lattices that have the same future. No path changes."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.determinize.minimize import minimize
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.table.driver import Skip

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-minimize ark:lat.1.gz ark:minimal.lats"
OPTIONS = {
    "push-strings": "First move the transition-ids towards the start",
    "push-weights": "First move the costs towards the start",
}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    push_strings: bool = True,
    push_weights: bool = True,
) -> int:
    def work(lattice: Lattice) -> Lattice:
        minimize(lattice, push_strings, push_weights)
        if not lattice.num_states:
            raise Skip("Empty lattice for key {key}; it is left out")
        return lattice

    driver = lattice_driver(lattice_rspecifier)
    driver.write(work, lattice_writer(lattice_wspecifier), threaded=True)
    return driver.finish(f"Minimized {driver.done} lattices, errors on {driver.skipped}")
