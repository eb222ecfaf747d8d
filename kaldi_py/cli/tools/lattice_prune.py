"""Drop the arcs that are on no path within a beam of the best."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import (
    chosen_acoustic_scale,
    lattice_driver,
    lattice_writer,
    require_invertible,
)
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform.prune import prune
from kaldi_py.lattice.weights import scale
from kaldi_py.native.numbers import to_float32

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-prune --acoustic-scale=0.1 --beam=4 ark:lat.1.gz ark:pruned.lats"
OPTIONS = {"beam": "How much more than the best path a kept path may cost, after scaling"}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    inv_acoustic_scale: float = 1.0,
    beam: float = 10.0,
) -> int:
    acoustic = chosen_acoustic_scale(acoustic_scale, inv_acoustic_scale)
    require_invertible(acoustic)

    def work(lattice: Lattice) -> tuple[Lattice, tuple[int, ...]]:
        scale(lattice, 1, acoustic)
        pruned = prune(lattice, beam)
        scale(pruned, 1, 1 / acoustic)
        return pruned, (lattice.num_states, pruned.num_states, lattice.num_arcs, pruned.num_arcs)

    driver = lattice_driver(lattice_rspecifier)
    totals = [0, 0, 0, 0]
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (pruned, sizes) in driver.map(work):
            if pruned.start < 0:
                log.warn(f"The lattice of {key} has no complete path, so it is written empty")
            log.info(
                "For utterance {}, pruned #states from {} to {} and #arcs from {} to {}".format(
                    key, *sizes
                )
            )
            writer.write(key, pruned)
            totals = [total + size for total, size in zip(totals, sizes, strict=True)]
    means = [to_float32(total / max(driver.done, 1)) for total in totals]
    log.info(
        "Overall, pruned from on average {:g} to {:g} states, and from {:g} to {:g} arcs, "
        "over {} utterances.".format(*means, driver.done)
    )
    return driver.finish(f"Done {driver.done} lattices.")
