"""Reverse every path, for a language model that reads backwards.

The output has an arc per frame.
"""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.transform.reverse import reverse

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-reverse ark:lat.1.gz ark:backward.lats"


def run(lattice_rspecifier: str, lattice_wspecifier: str) -> int:
    driver = lattice_driver(lattice_rspecifier, read_lattice_as_stored)
    driver.write(reverse, lattice_writer(lattice_wspecifier, compact=False), threaded=True)
    return driver.finish(f"Done reversing {driver.done} lattices.")
