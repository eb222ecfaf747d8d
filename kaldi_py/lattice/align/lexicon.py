"""Word alignment for any phone set: cut into phones, then match them with pronunciations.

Every matching pronunciation is tried, and wrong guesses lead nowhere. So that none is tried twice
on a path, a position's `changes` tell what the step to it changed: the first word, the last phone,
or (after a cut) the phones at the front.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.lexicon import AlignLexicon, Pronunciation
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import (
    NEW_FRONT,
    NEW_PHONE,
    NEW_WORD,
    NO_WHOLE_LAST_WORD,
    NOT_IN_LEXICON,
    SILENCE,
    LatticeAligner,
    Position,
    Segmenter,
    tidy,
)
from cython.cimports.kaldi_py.lattice.align.phones import PhoneAligner
from cython.cimports.kaldi_py.lattice.lattice import Lattice, make_arc

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.align.aligner import check_alignable
from kaldi_py.lattice.align.result import AlignedLattice


@cython.cclass
class LexiconAligner(LatticeAligner):
    def __init__(
        self,
        model: TransitionModel,
        lexicon: AlignLexicon,
        reorder: bool = True,
        partial_word_label: int = 0,
        max_expand: float = 0.0,
    ) -> None:
        super().__init__(model, reorder)
        self.lexicon = lexicon
        self.phones = PhoneAligner(model, reorder)
        self.partial_word_label = partial_word_label or SILENCE
        self.max_expand = max_expand

    def align(self, lattice: Lattice) -> AlignedLattice:
        check_alignable(self.model, lattice, needs_ids=True)
        by_phones: Segmenter = self.phones.segment(lattice)
        segmenter: Segmenter = Segmenter(by_phones.result)
        segmenter.flaws = by_phones.flaws
        with cython.nogil:
            segmenter.lattice.finish()
            if self.explore(segmenter, self.max_expand):
                self.cut_unfinished(segmenter)
            else:
                segmenter.result.clear()
        tidy(segmenter.result)
        return segmenter.outcome()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def match(
        self,
        entry: cython.pointer[cython.const[Pronunciation]],
        ids: cython.p_const_int,
        count: cython.int,
    ) -> cython.int:
        """Count the phones' frames: -1 if they differ, and `count + 1` if more must come."""
        length: cython.int = 0
        for index in range(entry.num_phones):
            if length == count:
                return count + 1
            if self.model.transitions[ids[length]].phone != entry.phones[index]:
                return -1
            length += self.model.phone_length(ids + length, count - length, self.reorder)
            length = min(length, count)
        return length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def cut_word(self, segmenter: Segmenter, number: cython.int, word: cython.int) -> cython.bint:
        """Cut each newly matching pronunciation. True if more phones could complete another."""
        here: Position = segmenter.positions[number]
        entry = self.lexicon.find(word)
        if word and entry.word != word:
            with cython.gil:
                raise KaldiPyError(f"word {word} is not in the lexicon {self.lexicon.name}")
        any_length: cython.bint = here.changes & NEW_FRONT or (word and here.changes & NEW_WORD)
        may_grow: cython.bint = False
        while entry.word == word:
            length = self.match(entry, segmenter.ids_of(here), here.ids.count)
            if length > here.ids.count:
                may_grow = True
            elif length >= 0 and (
                any_length or here.changes & NEW_PHONE and length == here.ids.count
            ):
                changes: cython.int = NEW_FRONT if length < here.ids.count else 0
                if word and here.words.count > 1:
                    changes += NEW_WORD
                label: cython.int = entry.new_word
                if label == 0:
                    label = SILENCE
                segmenter.cut(number, label, length, word != 0, changes)
            entry += 1
        return may_grow

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def visit(self, segmenter: Segmenter, number: cython.int) -> cython.int:
        here: Position = segmenter.positions[number]
        arcs_before = segmenter.result.arcs.size()
        may_grow = self.cut_word(segmenter, number, 0)
        if here.words.count:
            may_grow |= self.cut_word(segmenter, number, segmenter.first_word(here))
        if here.state == segmenter.end_state:
            if segmenter.result.arcs.size() == arcs_before:
                segmenter.stuck.push_back(number)
        elif may_grow or here.ids.count == 0 or here.words.count == 0:
            segmenter.advance(number, True)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def cut_unfinished(self, segmenter: Segmenter) -> cython.int:
        """If no path ended with a whole word, end those that got there with what they hold."""
        for state in range(segmenter.result.num_states):
            if segmenter.result.is_final(state):
                return 0
        if segmenter.stuck.empty() and segmenter.result.num_states:
            segmenter.report(NOT_IN_LEXICON)
        for number in segmenter.stuck:
            segmenter.report(NO_WHOLE_LAST_WORD)
            here: Position = segmenter.positions[number]
            label: cython.int = segmenter.first_word(here) or self.partial_word_label
            end = segmenter.cut(number, label, here.ids.count, here.words.count, 0)
            segmenter.result.finals[end] = make_arc(0, -1, 0, 0)
        return 0
