"""Measure how many arcs cross a frame, on average."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, ratio
from kaldi_py.lattice.search.depth import mean_depth
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.floats import write_float
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: health"
EXAMPLE = "lattice-depth ark:lat.1.gz ark,t:-"


def run(lattice_rspecifier: str, depth_wspecifier: str = "") -> int:
    driver = lattice_driver(lattice_rspecifier)
    all_frames = 0
    crossings = 0.0
    with TableWriter(depth_wspecifier, write_float) as writer:
        for key, (depth, frames) in driver.map(mean_depth):
            if not frames:
                log.warn(f"The lattice of {key} has no complete path with frames; its depth is 1")
            writer.write(key, depth)
            all_frames += frames
            crossings += to_float32(depth * frames)
    log.info(f"Done {driver.done} lattices.")
    return driver.finish(
        f"Overall density is {ratio(crossings, all_frames):g} over {all_frames:g} frames."
    )
