"""Drop the worst arcs wherever too many cross one frame."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import (
    lattice_driver,
    lattice_writer,
    ratio,
    require_invertible,
)
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.depth import limit_depth, mean_depth
from kaldi_py.lattice.weights import scale
from kaldi_py.native.numbers import to_float32

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-limit-depth --max-arcs-per-frame=50 --acoustic-scale=0.1 ark:lat.1.gz ark:1.lats"
OPTIONS = {"max-arcs-per-frame": "Most arcs that may cross a frame"}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    max_arcs_per_frame: int = 1000,
) -> int:
    require_invertible(acoustic_scale)

    def work(lattice: Lattice) -> tuple[Lattice, int, float, float]:
        before, frames = mean_depth(lattice)
        scale(lattice, 1, acoustic_scale)
        limit_depth(lattice, max_arcs_per_frame)
        scale(lattice, 1, 1 / acoustic_scale)
        return lattice, frames, before, mean_depth(lattice)[0]

    driver = lattice_driver(lattice_rspecifier)
    all_frames = 0
    all_before = all_after = 0.0
    with lattice_writer(lattice_wspecifier) as writer:
        for key, (lattice, frames, before, after) in driver.map(work):
            if lattice.start < 0:
                log.warn(f"The lattice of {key} has no complete path, so it is written empty")
            log.verbose(
                2,
                f"For key {key}, depth changed from {before:g} to {after:g} over {frames} frames.",
            )
            writer.write(key, lattice)
            all_frames += frames
            all_before += to_float32(before * frames)
            all_after += to_float32(after * frames)
    log.info(f"Done {driver.done} lattices.")
    return driver.finish(
        f"Overall density changed from {ratio(all_before, all_frames):g} "
        f"to {ratio(all_after, all_frames):g}"
    )
