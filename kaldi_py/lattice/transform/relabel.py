"""Changing a lattice's labels: to another words.txt, to smaller units, or to an acceptor's."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.weights import remove_ids
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.libcpp.vector import vector


def relabel(lattice: Lattice, new_ids: dict[int, int]) -> None:
    """Give the words new ids, in place. Raises KeyError for a word that has no new id."""
    for index in range(lattice.arcs.size()):
        word: cython.int = lattice.arcs[index].word
        if word:
            lattice.arcs[index].word = new_ids[word]


@cython.final
@cython.cclass
class Respeller:
    """Replaces each word by its units, numbered from 1. One thread may use it at a time."""

    place_of_word: IntMap
    spellings: vector[vector[cython.int]]

    def __init__(self) -> None:
        self.place_of_word = IntMap()
        self.spellings.resize(1)

    def new_words(self, lattice: Lattice) -> list[int]:
        """Those that were not met before. Each must be given to `spell`."""
        found = []
        for arc in lattice.arcs:
            if arc.word and self.place_of_word.get(arc.word, -1) < 0:
                self.place_of_word.at(arc.word, 0)
                found.append(arc.word)
        return found

    def spell(self, word: cython.int, units: vector[cython.int]) -> None:
        """A word has no units if it is ignored, and several if characters are counted."""
        self.place_of_word.at(word, 0)[0] = self.spellings.size()
        self.spellings.push_back(units)

    def respelled(self, lattice: Lattice) -> Lattice:
        """The same paths at the same costs, with units for words and no transition-ids."""
        result: Lattice = Lattice.__new__(Lattice)
        result.start = lattice.start
        for state in range(lattice.num_states):
            final: Arc = lattice.finals[state]
            result.add_state()
            result.finals[state] = make_arc(0, -1, final.graph, final.acoustic)
        for state in range(lattice.num_states):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                self._add_chain(result, state, lattice.arcs[index])
        result.finish()
        return result

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _add_chain(self, lattice: Lattice, source: cython.int, arc: Arc) -> cython.int:
        """An arc per unit, of which the last has the costs."""
        last: cython.int = 0
        for unit in self.spellings[self.place_of_word.get(arc.word, 0)]:
            if last:
                between = lattice.add_state()
                lattice.add_arc(source, make_arc(last, between, 0, 0))
                source = between
            last = unit
        return lattice.add_arc(source, make_arc(last, arc.target, arc.graph, arc.acoustic))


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
