"""Cutting a lattice at the boundaries between phones."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.align.aligner import (
    ENDS_IN_PHONE,
    LatticeAligner,
    Position,
    Segmenter,
    tidy,
)
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted

from kaldi_py.lattice.align.aligner import check_alignable
from kaldi_py.lattice.align.result import AlignedLattice


@cython.cclass
class PhoneAligner(LatticeAligner):
    """A word labels the first phone written after it is read, unless `phone_labels` replace it.

    With `remove_epsilon`, phones that have no label join the next one that has.
    """

    def __init__(
        self,
        model: TransitionModel,
        reorder: bool = True,
        remove_epsilon: bool = True,
        phone_labels: bool = False,
    ) -> None:
        super().__init__(model, reorder)
        self.remove_epsilon, self.phone_labels = remove_epsilon, phone_labels

    def align(self, lattice: Lattice) -> AlignedLattice:
        check_alignable(self.model, lattice, needs_ids=self.phone_labels)
        segmenter = self.segment(lattice)
        if self.remove_epsilon:
            tidy(segmenter.result)
        else:
            with cython.nogil:
                segmenter.result.finish()
                require_sorted(segmenter.result)
        return segmenter.outcome()

    @cython.cfunc
    def segment(self, lattice: Lattice) -> Segmenter:
        segmenter: Segmenter = Segmenter(lattice, keep_words=not self.phone_labels)
        with cython.nogil:
            self.explore(segmenter, 0)
        return segmenter

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def visit(self, segmenter: Segmenter, number: cython.int) -> cython.int:
        here: Position = segmenter.positions[number]
        ids = segmenter.ids_of(here)
        length = self.model.phone_length(ids, here.ids.count, self.reorder)
        # A phone is known to be over only once the next has begun.
        if length >= here.ids.count:
            if here.words.count > 1:
                return segmenter.cut(number, segmenter.first_word(here), 0, 1, 0)
            if here.state != segmenter.end_state:
                return segmenter.advance(number, False)
            if length > here.ids.count > 0:
                segmenter.report(ENDS_IN_PHONE)
            length = here.ids.count
        label = (
            self.model.transitions[ids[0]].phone
            if self.phone_labels
            else segmenter.first_word(here)
        )
        return segmenter.cut(number, label, length, here.words.count > 0, 0)
