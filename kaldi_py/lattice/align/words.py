"""Word alignment for phones that tell their place in a word: an arc for each word or silence."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import (
    ENDS_IN_WORD,
    MISPLACED_PHONE,
    PARTIAL_WORD,
    SILENCE,
    WORDS_WITHOUT_FRAMES,
    LatticeAligner,
    Position,
    Segmenter,
    tidy,
)
from cython.cimports.kaldi_py.lattice.align.words import (
    BEGIN,
    END,
    INTERNAL,
    NONWORD,
    UNLISTED,
)
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.word_boundaries import PLACES
from kaldi_py.lattice.align.aligner import check_alignable
from kaldi_py.lattice.align.result import AlignedLattice

TYPE_CHECKING = False


@cython.final
@cython.cclass
class WordAligner(LatticeAligner):
    if TYPE_CHECKING:
        places: vector[int]

    def __init__(
        self,
        model: TransitionModel,
        boundaries: dict[int, str],
        reorder: bool = True,
        silence_label: int = 0,
        partial_word_label: int = 0,
        max_expand: float = 0.0,
    ) -> None:
        super().__init__(model, reorder)
        codes = {phone: PLACES.index(place) for phone, place in boundaries.items()}
        for transition in model.transitions:
            self.places.push_back(codes.get(transition.phone, UNLISTED))
        self.silence_label = silence_label or SILENCE
        self.partial_word_label = partial_word_label or PARTIAL_WORD
        self.max_expand = max_expand

    def align(self, lattice: Lattice) -> AlignedLattice:
        check_alignable(self.model, lattice, needs_ids=True)
        segmenter: Segmenter = Segmenter(lattice)
        with cython.nogil:
            self.explore(segmenter, self.max_expand)
        tidy(segmenter.result)
        return segmenter.outcome()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def place(self, transition_id: cython.int) -> cython.int:
        if self.places[transition_id] == UNLISTED:
            with cython.gil:
                phone = self.model.transitions[transition_id].phone
                raise self.model.mismatch(f"its phone {phone} is not among the word boundaries")
        return self.places[transition_id]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def word_length(self, segmenter: Segmenter, number: cython.int) -> cython.int:
        """Count the first word's or silence's frames; an unfinished one has more than exist.

        The position notes where its last phone begins, and those that follow it go on from there.
        """
        here = segmenter.positions.data() + number
        ids, count = segmenter.result.ids.data() + here.ids.start, here.ids.count
        place = self.place(ids[0])
        if place == INTERNAL or place == END:
            with cython.gil:
                raise KaldiPyError(
                    f"a word starts with phone {self.model.transitions[ids[0]].phone}, which "
                    "cannot start one: the word boundaries or the model do not match the lattice"
                )
        if place != NONWORD and here.words.count == 0:
            return count + 1
        length = here.checked or self.model.phone_length(ids, count, self.reorder)
        if place != BEGIN:
            return length
        while place != END:
            if length >= count:
                return count + 1
            here.checked = length
            place = self.place(ids[length])
            if place != INTERNAL and place != END:
                segmenter.report(MISPLACED_PHONE)
            length += self.model.phone_length(ids + length, count - length, self.reorder)
        return length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def visit(self, segmenter: Segmenter, number: cython.int) -> cython.int:
        here = segmenter.positions.data() + number
        length: cython.int = self.word_length(segmenter, number) if here.ids.count else 1
        # A word is known to be over only once the next has begun.
        if length < here.ids.count:
            if self.places[segmenter.result.ids[here.ids.start]] == NONWORD:
                return segmenter.cut(number, self.silence_label, length, 0, 0)
            return segmenter.cut(number, segmenter.words[here.words.start], length, 1, 0)
        if here.state != segmenter.end_state:
            return segmenter.advance(number, False)
        return self.cut_last(segmenter, number, length == here.ids.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def cut_last(self, segmenter: Segmenter, number: cython.int, whole: cython.bint) -> cython.int:
        """Write whatever is left at the end of a path."""
        here: Position = segmenter.positions[number]
        if here.ids.count == 0:
            segmenter.report(WORDS_WITHOUT_FRAMES)
            return segmenter.cut(number, 0, 0, here.words.count, 0)
        silent: cython.bint = self.places[segmenter.ids_of(here)[0]] == NONWORD
        if not whole or (silent and here.words.count):
            segmenter.report(ENDS_IN_WORD)
        if here.words.count:
            return segmenter.cut(number, segmenter.first_word(here), here.ids.count, 1, 0)
        label = self.silence_label if silent else self.partial_word_label
        return segmenter.cut(number, label, here.ids.count, 0, 0)
