"""Matches the phones of one path with the pronunciations of its words."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.lexicon import AlignLexicon
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.kaldi_py.transcription.decoding.spelling import Prefix
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False


@cython.final
@cython.cclass
class PathSpeller:
    """Tells how many of a path's `words` its `phones` have `spelled`, and where each word lies.

    It is several times quicker than the lattice aligners, and leaves to them every path that is
    cut off or can be cut in two ways. One thread may use it at a time.
    """

    if TYPE_CHECKING:
        lexicon: AlignLexicon
        words: vector[int]
        phones: vector[int]
        spelled: int
        ids: vector[int]
        first_frames: vector[int]
        prefixes: vector[Prefix]
        is_plain: bool
        bounds: vector[int]

    def __init__(self, model: TransitionModel, lexicon: AlignLexicon | None) -> None:
        self.model, self.lexicon = model, lexicon
        self.reached = IntMap()

    def spell_best_path(self, lattice: Lattice) -> bool:
        """Examine the cheapest path. False if there is none, or it has no words or no frames."""
        search: PathSearch = PathSearch()
        search.sweep(lattice)
        final_state = search.trace(lattice, 0)
        if final_state < 0:
            return False
        self.spell(lattice, cython.address(search.path), final_state)
        return not (self.words.empty() or self.phones.empty())

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read(
        self, lattice: Lattice, path: cython.pointer[vector[cython.int]], final_state: cython.int
    ) -> cython.int:
        self.words.clear()
        self.ids.clear()
        for step in range(path.size() + 1):
            arc: Arc = lattice.finals[final_state]
            if step < path.size():
                arc = lattice.arcs[path[0][step]]
                if arc.word:
                    self.words.push_back(arc.word)
            ids = lattice.ids.data() + arc.ids_start
            self.model.check_ids(ids, arc.ids_count)
            self.ids.insert(self.ids.end(), ids, ids + arc.ids_count)
        self.phones.clear()
        self.first_frames.assign(1, 0)
        frame: cython.int = 0
        frames: cython.int = self.ids.size()
        while frame < frames:
            self.phones.push_back(self.model.transitions[self.ids[frame]].phone)
            frame += self.model.phone_length(self.ids.data() + frame, frames - frame, True)
            self.first_frames.push_back(frame)
        self.is_plain = frame == frames
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _extend(self, number: cython.int, word: cython.int) -> cython.int:
        """Add a prefix for each pronunciation of the word that the next phones match."""
        here: Prefix = self.prefixes[number]
        left: cython.int = self.phones.size() - here.phones
        entry = self.lexicon.find(word)
        while entry.word == word:
            shared: cython.int = min(entry.num_phones, left)
            if not memcmp(entry.phones, self.phones.data() + here.phones, 4 * shared):
                there = Prefix(here.words + (word != 0), here.phones + shared, number)
                # A word that is cut off counts as spelled, as far as it goes.
                self.spelled = max(self.spelled, there.words)
                if shared == entry.num_phones:
                    visits = self.reached.at(pack(there.words, there.phones), 0)
                    self.is_plain &= visits[0] == 0 and entry.new_word == word
                    if visits[0] == 0:
                        visits[0] = 1
                        self.prefixes.push_back(there)
            entry += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def spell(
        self, lattice: Lattice, path: cython.pointer[vector[cython.int]], final_state: cython.int
    ) -> cython.bint:
        """True if there is just one way. Word n then spans the frames `bounds[2 * n:][:2]`."""
        self._read(lattice, path, final_state)
        self.spelled = 0
        if self.lexicon is None:
            return False
        num_words: cython.int = self.words.size()
        num_phones: cython.int = self.phones.size()
        self.reached.clear()
        self.prefixes.assign(1, Prefix(0, 0, -1))
        whole: cython.int = -1
        number: cython.size_t = 0
        while number < self.prefixes.size():
            here: Prefix = self.prefixes[number]
            if here.words == num_words and here.phones == num_phones:
                whole = number
            self._extend(number, 0)
            if here.words < num_words:
                self._extend(number, self.words[here.words])
            number += 1
        if whole < 0 or not self.is_plain:
            return False
        self.bounds.resize(2 * num_words)
        here = self.prefixes[whole]
        while here.previous >= 0:
            before: Prefix = self.prefixes[here.previous]
            if before.words < here.words:
                self.bounds[2 * before.words] = self.first_frames[before.phones]
                self.bounds[2 * before.words + 1] = self.first_frames[here.phones]
            here = before
        return True
