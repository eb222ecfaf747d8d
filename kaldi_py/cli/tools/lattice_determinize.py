"""Keep the best path of each word sequence."""

from __future__ import annotations

from kaldi_py.cli.tool_support.determinizing import (
    SHARED_OPTIONS,
    finish,
    warn_empty,
    warn_narrowed,
)
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer, require_invertible
from kaldi_py.lattice.determinize.bounded import DEFAULT_MAX_MEM, determinize_within
from kaldi_py.lattice.determinize.determinize import DELTA
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform import prune as pruning
from kaldi_py.lattice.weights import scale
from kaldi_py.table.driver import Skip

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-determinize --acoustic-scale=0.1 ark:raw.lats ark:det.lats"
OPTIONS = SHARED_OPTIONS | {
    "beam": "The beam for --prune, and the one that narrowing starts from",
    "prune": "Prune the result to the beam",
    "beam-ratio": "Factor on the beam each time a lattice exceeds --max-mem",
    "num-loops": "Times to apply it, before the beam is left to a best-first search",
}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    beam: float = 10.0,
    prune: bool = False,
    minimize: bool = False,
    delta: float = DELTA,
    max_mem: int = DEFAULT_MAX_MEM,
    max_loop: int = 500_000,
    beam_ratio: float = 0.9,
    num_loops: int = 20,
) -> int:
    def work(lattice: Lattice) -> tuple[Lattice, float]:
        if lattice.start < 0:
            raise Skip("For key {key}, the lattice has no complete path; it is left out")
        scale(lattice, 1, acoustic_scale)
        result, reached = determinize_within(lattice, max_mem, beam, beam_ratio, num_loops, delta)
        if prune:
            result = pruning.prune(result, min(beam, reached))
        finish(result, acoustic_scale, minimize)
        return result, reached

    require_invertible(acoustic_scale)
    driver = lattice_driver(lattice_rspecifier)
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (result, reached) in driver.map(work, threaded=True):
            if result.start < 0:
                warn_empty(key)
            elif reached < float("inf"):
                warn_narrowed(key, reached, f"--max-mem={max_mem}")
            writer.write(key, result)
    return driver.finish(f"Done {driver.done} lattices, errors on {driver.skipped}")
