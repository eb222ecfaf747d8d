"""Write each lattice's cheapest path as a lattice, with its costs unscaled."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer, require_invertible
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.weights import add_penalty, scale
from kaldi_py.table.driver import Skip

GROUP = "Kaldi tools: paths"
EXAMPLE = "lattice-1best --acoustic-scale=0.1 ark:lat.1.gz ark:1best.lats"


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    word_ins_penalty: float = 0.0,
) -> int:
    require_invertible(acoustic_scale, lm_scale)

    def search(lattice: Lattice) -> Lattice:
        scale(lattice, lm_scale, acoustic_scale)
        if word_ins_penalty:
            add_penalty(lattice, word_ins_penalty)
        path = best_path(lattice)
        if path.start < 0:
            raise Skip("No output for {key}: the lattice has no complete path")
        if word_ins_penalty:
            add_penalty(path, -word_ins_penalty)
        scale(path, 1 / lm_scale, 1 / acoustic_scale)
        return path

    driver = lattice_driver(lattice_rspecifier)
    driver.write(search, lattice_writer(lattice_wspecifier))
    return driver.finish(
        f"Done converting {driver.done} to best path, {driver.skipped} had errors."
    )
