"""Turn lattices into standard FSTs of words, with no weights unless scales are given."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver
from kaldi_py.fst.format import write_fst
from kaldi_py.interop.acceptors import to_acceptor
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: copying and weights"
EXAMPLE = "lattice-to-fst --lm-scale=1 --acoustic-scale=0.1 ark:lat.1.gz ark:1.fsts"
OPTIONS = {"rm-eps": "Remove the epsilons that can go without adding arcs"}


def run(
    lattice_rspecifier: str,
    fsts_wspecifier: str,
    *,
    acoustic_scale: float = 0.0,
    lm_scale: float = 0.0,
    rm_eps: bool = True,
) -> int:
    driver = lattice_driver(lattice_rspecifier, read_lattice_without_ids)
    driver.write(
        lambda lattice: to_acceptor(lattice, lm_scale, acoustic_scale, rm_eps),
        TableWriter(fsts_wspecifier, write_fst),
    )
    return driver.finish(f"Done converting {driver.done} lattices to word-level FSTs")
