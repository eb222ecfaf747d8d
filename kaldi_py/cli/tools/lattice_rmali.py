"""Remove the transition-ids, keeping words and costs."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import rewrite_lattices
from kaldi_py.lattice.weights import remove_ids

GROUP = "Kaldi tools: size and shape"
EXAMPLE = "lattice-rmali ark:lat.1.gz ark:words.lats"


def run(lattice_rspecifier: str, lattice_wspecifier: str) -> int:
    driver = rewrite_lattices(lattice_rspecifier, lattice_wspecifier, remove_ids)
    return driver.finish(f"Done removing alignments from {driver.done} lattices.")
