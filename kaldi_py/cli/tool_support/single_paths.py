"""What the tools that read word-aligned single paths share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import is_linear
from kaldi_py.table.driver import Skip


def single_path(lattice: Lattice) -> Lattice:
    """Pass a lattice on to a driver's loop if it is one path, and skip it otherwise."""
    if not is_linear(lattice):
        raise Skip("Format conversion failed for key {key}: the lattice is not a single path")
    return lattice


def warn_unaligned(key: str) -> None:
    log.warn(f"Lattice {key} is not word-aligned, so its times are not the words'")
