"""Keep the best path of each word sequence within a beam."""

from __future__ import annotations

from kaldi_py.cli.tool_support.determinizing import (
    SHARED_OPTIONS,
    finish,
    warn_empty,
    warn_narrowed,
)
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer, require_invertible
from kaldi_py.lattice.determinize.bounded import DEFAULT_MAX_MEM, determinize_pruned
from kaldi_py.lattice.determinize.determinize import DELTA
from kaldi_py.lattice.forms import to_compact
from kaldi_py.lattice.io.codec import read_lattice, read_lattice_as_stored
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.weights import scale

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-determinize-pruned --acoustic-scale=0.1 --beam=6 ark:raw.lats ark:det.lats"
OPTIONS = SHARED_OPTIONS | {
    "beam": "How much more than the best a kept word sequence may cost, after scaling",
    "max-states": "Narrow the beam once a lattice has more states than this, if positive",
    "max-arcs": "Narrow the beam once a lattice has this many arcs, if positive",
    "retry-cutoff": "If less than this share of the beam is reached, prune the input and retry",
    "write-compact": "False writes an arc per frame, with a state-level input's frame costs",
}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    beam: float = 10.0,
    minimize: bool = False,
    write_compact: bool = True,
    delta: float = DELTA,
    max_mem: int = DEFAULT_MAX_MEM,
    max_states: int = -1,
    max_arcs: int = -1,
    max_loop: int = 0,
    retry_cutoff: float = 0.5,
) -> int:
    def to_words(lattice: Lattice) -> tuple[Lattice, float]:
        scale(lattice, 1, acoustic_scale)
        result, reached = determinize_pruned(
            lattice, beam, max_mem, max_states, max_arcs, delta, retry_cutoff
        )
        finish(result, acoustic_scale, minimize)
        return result, reached

    def to_frames(lattice: Lattice) -> tuple[Lattice, float]:
        from kaldi_py.lattice.transform.frame_costs import FrameCosts

        frame_costs = FrameCosts(lattice)
        result, reached = to_words(to_compact(lattice))
        return frame_costs.spread(result), reached

    require_invertible(acoustic_scale)
    work, read = (to_words, read_lattice) if write_compact else (to_frames, read_lattice_as_stored)
    driver = lattice_driver(lattice_rspecifier, read)
    limits = {"max-mem": max_mem, "max-states": max_states, "max-arcs": max_arcs}
    named = " ".join(f"--{name}={limit}" for name, limit in limits.items() if limit > 0) or "2 GB"
    short = 0
    with lattice_writer(lattice_wspecifier, write_compact) as writer:
        # Decoding scripts run this as many jobs, and each thread may take all of --max-mem.
        for key, (result, reached) in driver.map(work, threaded=True, most_threads=2):
            if result.start < 0:
                warn_empty(key)
            elif reached < beam:
                warn_narrowed(key, reached, named)
            writer.write(key, result)
            short += result.start < 0 or reached < beam
    return driver.finish(
        f"Done {driver.done} lattices; {short} were empty or had the beam narrowed."
    )
