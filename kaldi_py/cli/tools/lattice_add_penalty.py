"""Add a word insertion penalty to the graph costs."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import rewrite_lattices
from kaldi_py.lattice.weights import add_penalty

GROUP = "Kaldi tools: copying and weights"
EXAMPLE = "lattice-add-penalty --word-ins-penalty=0.5 ark:- ark:-"


def run(lattice_rspecifier: str, lattice_wspecifier: str, *, word_ins_penalty: float = 0.0) -> int:
    driver = rewrite_lattices(
        lattice_rspecifier,
        lattice_wspecifier,
        lambda lattice: add_penalty(lattice, word_ins_penalty),
    )
    return driver.finish(f"Done adding word insertion penalty to {driver.done} lattices.")
