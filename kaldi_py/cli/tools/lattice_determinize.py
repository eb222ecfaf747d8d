"""Keep the best path of each word sequence."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.determinizing import (
    SHARED_OPTIONS,
    finish,
    warn_empty,
    warn_narrowed,
)
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices, require_invertible
from kaldi_py.lattice.determinize.bounded import DEFAULT_MAX_MEM, determinize_within
from kaldi_py.lattice.determinize.determinize import DELTA
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform import prune as pruning
from kaldi_py.lattice.weights import scale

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
    def work(lattice: Lattice) -> tuple[Lattice | None, float]:
        if lattice.start < 0:
            return None, beam
        scale(lattice, 1, acoustic_scale)
        result, reached = determinize_within(lattice, max_mem, beam, beam_ratio, num_loops, delta)
        if prune:
            result = pruning.prune(result, min(beam, reached))
        finish(result, acoustic_scale, minimize)
        return result, reached

    require_invertible(acoustic_scale)
    results = map_lattices(lattice_rspecifier, work, threaded=True)
    done = skipped = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (result, reached) in results:
            if result is None:
                warn_empty(key, "it is left out")
                skipped += 1
                continue
            if result.start < 0:
                warn_empty(key, "it is written empty")
            elif reached < float("inf"):
                warn_narrowed(key, reached, f"--max-mem={max_mem}")
            writer.write(key, result)
            done += 1
    log.info(f"Done {done} lattices, errors on {skipped}")
    return 0 if done else 1
