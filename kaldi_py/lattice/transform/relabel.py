"""Changing a lattice's labels: to another words.txt, or to make it an acceptor."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.weights import remove_ids


def relabel(lattice: Lattice, new_ids: dict[int, int]) -> None:
    """Give the words new ids, in place. Raises KeyError for a word that has no new id."""
    for index in range(lattice.arcs.size()):
        word: cython.int = lattice.arcs[index].word
        if word:
            lattice.arcs[index].word = new_ids[word]


def project_on_words(lattice: Lattice) -> Lattice:
    """Return the frame form with each word in the place of the transition-ids, which are lost."""
    remove_ids(lattice)
    frames = to_frames(lattice)
    for index in range(frames.arcs.size()):
        arc = frames.arcs.data() + index
        arc.ids_start, arc.ids_count = index, arc.word != 0
        frames.ids.push_back(arc.word)
    return frames


def project_on_ids(lattice: Lattice) -> Lattice:
    """Return the frame form with each transition-id in the place of the word."""
    frames = to_frames(lattice)
    with cython.nogil:
        for index in range(frames.arcs.size()):
            arc = frames.arcs.data() + index
            arc.word = frames.ids[arc.ids_start] if arc.ids_count else 0
    return frames
