"""Count the arcs that cross each frame, and pass the lattices on if asked."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.search.depth import depth_per_frame
from kaldi_py.table.int_vector import write_int_vector
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: health"
EXAMPLE = "lattice-depth-per-frame ark:lat.1.gz ark,t:-"


def run(lattice_rspecifier: str, depth_wspecifier: str, lattice_wspecifier: str = "") -> int:
    driver = lattice_driver(lattice_rspecifier)
    with (
        TableWriter(depth_wspecifier, write_int_vector) as depth_writer,
        lattice_writer(lattice_wspecifier) as lattices,
    ):
        for key, (depths, lattice) in driver.map(lambda one: (depth_per_frame(one), one)):
            depth_writer.write(key, depths)
            lattices.write(key, lattice)
    return driver.finish(f"Done {driver.done} lattices.")
