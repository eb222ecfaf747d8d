"""Moving a lattice from one words.txt to another."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice


def relabel(lattice: Lattice, new_ids: dict[int, int]) -> None:
    """In place. Raises KeyError for a word that has no new id."""
    for index in range(lattice.arcs.size()):
        word: cython.int = lattice.arcs[index].word
        if word:
            lattice.arcs[index].word = new_ids[word]
