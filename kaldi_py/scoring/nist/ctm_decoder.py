"""Turns each lattice into the lines that the recipes' pipelines put in each cell's CTM."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.align.pruned_grid import PrunedGrid
from cython.cimports.kaldi_py.lattice.align.words import WordAligner
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.posterior.mbr import MbrDecoder
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch, extract_path
from cython.cimports.kaldi_py.lattice.transform.prune import Pruner
from cython.cimports.kaldi_py.lattice.weights import inverse_scale
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.scoring.hypotheses import LatticeFeed
from cython.cimports.kaldi_py.text.formats.ctm import put_rounded
from cython.cimports.libc.math import nearbyint
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.align.result import NO_PATH, TOO_LARGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from kaldi_py.recipe.cells import Cell


@cython.final
@cython.cclass
class CtmDecoder:
    """One thread's share of the lattices. Each of `rows` has a lattice's file, position and key,
    its lines in each cell, and why its times cannot be trusted, if so.

    Without an `mbr_beam` the words are those of swbd's pipeline, which adds the penalty to costs
    that it has multiplied by the LM weight. With one they are those of tedlium's. `spellings` has
    an empty one for a word to drop, and `place_of` gives an utterance's track and start time.
    """

    rows = cython.declare(list, visibility="readonly")
    aligner = cython.declare(object)
    spellings = cython.declare(object)
    place_of = cython.declare(object)
    frame_shift: cython.float
    # Kaldi prints a time to this many parts of a second before the segment's start is added.
    ticks: cython.double
    beam: cython.float
    scales: vector[cython.float]
    penalties: vector[cython.float]
    search: PathSearch
    pruner: Pruner
    grid: PrunedGrid
    mbr: MbrDecoder
    lattice: Lattice
    spare: Lattice
    key: Sink
    text: Sink
    track: bytes
    offset: cython.double
    flaw = cython.declare(object)

    def __init__(
        self,
        cells: Sequence[Cell],
        mbr_beam: float | None,
        aligner: Any,
        frame_shift: cython.float,
        spellings: Mapping[int, bytes],
        place_of: Callable[[bytes], tuple[bytes, float]],
    ) -> None:
        self.aligner, self.spellings, self.place_of = aligner, spellings, place_of
        self.rows, self.frame_shift, self.ticks = [], frame_shift, 100
        self.lattice, self.spare, self.key, self.text = Lattice(), Lattice(), Sink(), Sink()
        if mbr_beam is None:
            self.ticks = 10_000 if frame_shift < 0.001 else 1000 if frame_shift < 0.01 else 100
            weights = [cell.lm_weight for cell in cells]
            self.search = PathSearch([(1, cell.penalty) for cell in cells], weights)
        else:
            self.beam, self.pruner, self.mbr = mbr_beam, Pruner(), MbrDecoder()
            self.scales = [inverse_scale(cell.lm_weight) for cell in cells]
            self.penalties = [cell.penalty for cell in cells]
            if isinstance(aligner, WordAligner):
                weights = [(inverse_scale(cell.lm_weight), cell.penalty) for cell in cells]
                self.grid = PrunedGrid(aligner, weights, mbr_beam)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def put_word(self, word: object, begin: cython.float, frames: cython.float) -> cython.bint:
        """Write a line up to its word, and tell whether the word is one to keep."""
        spelling: bytes = self.spellings[word]
        if not spelling:
            return False
        start: cython.float = self.frame_shift * begin
        duration: cython.float = self.frame_shift * frames
        self.text.write(self.track)
        put_rounded(self.text, nearbyint(start * self.ticks) / self.ticks + self.offset, 2)
        self.text.put_char(ord(" "))
        put_rounded(self.text, nearbyint(duration * self.ticks) / self.ticks, 2)
        self.text.put_char(ord(" "))
        self.text.write(spelling)
        return True

    @cython.cfunc
    def noted(self, result: Any) -> Lattice:
        """Note the flaws of an `AlignedLattice`, and return the lattice."""
        if result.flaws and not result.has_times and self.flaw in (None, TOO_LARGE):
            self.flaw = [flaw for flaw in result.flaws if not flaw.keeps_times][0]
        return result.lattice

    @cython.cfunc
    def path_lines(self, final_state: cython.int) -> bytes:
        if final_state < 0:
            self.flaw = NO_PATH
            return b""
        extract_path(self.lattice, cython.address(self.search.path), final_state, self.spare)
        aligned = self.noted(self.aligner.align(self.spare))
        state: cython.int = aligned.start
        frame: cython.int = 0
        # A lexicon may allow several alignments, of which the first is taken.
        while state >= 0 and aligned.first_arc[state] < aligned.first_arc[state + 1]:
            arc = aligned.arcs[aligned.first_arc[state]]
            if arc.word and self.put_word(arc.word, frame, arc.ids_count):
                self.text.put_char(ord("\n"))
            state, frame = arc.target, frame + arc.ids_count
        return self.text.take()

    @cython.cfunc
    def best_paths(self) -> list[bytes]:
        """Cells that agree on a path share its lines."""
        with cython.nogil:
            self.search.sweep(self.lattice)
        paths = vector[vector[cython.int]]()
        distinct: list[bytes] = []
        lines: list[bytes] = []
        for cell in range(self.search.num_cells):
            final_state = self.search.trace(self.lattice, cell)
            known: cython.Py_ssize_t = len(distinct) - 1
            while known >= 0 and paths[known] != self.search.path:
                known -= 1
            if known < 0:
                known = len(distinct)
                paths.push_back(self.search.path)
                distinct.append(self.path_lines(final_state))
            lines.append(distinct[known])
        return lines

    @cython.cfunc
    def pruned_and_aligned(self, cell: cython.int) -> Lattice:
        if self.grid is not None:
            if not cell and (whole := self.grid.start(self.lattice)):
                self.noted(whole)
            if self.grid.align_into(cell, self.spare):
                return self.spare
        with cython.nogil:
            self.lattice.check_costs()
            require_sorted(self.lattice)
            scale, penalty = self.scales[cell], self.penalties[cell]
            self.pruner.prune_into(self.lattice, scale, penalty, self.beam, self.spare)
        return self.noted(self.aligner.align(self.spare))

    @cython.cfunc
    def least_risks(self) -> list[bytes]:
        lines: list[bytes] = []
        for cell in range(self.scales.size()):
            aligned = self.pruned_and_aligned(cell)
            if aligned.start < 0:
                self.flaw = NO_PATH
            with cython.nogil:
                self.mbr.load(aligned)
                self.mbr.decode(True)
            self.mbr.network.check_times()
            begin: cython.float
            end: cython.float
            for word, begin, end, confidence, _ in self.mbr.network.timed_words():
                if self.put_word(word, begin, end - begin):
                    self.text.put_char(ord(" "))
                    put_rounded(self.text, confidence, 2)
                    self.text.put_char(ord("\n"))
            lines.append(self.text.take())
        return lines

    def add_batch(self, feed: LatticeFeed) -> int:
        """Decode a file's next lattice. Return 0 if none is left."""
        key = b""
        try:
            with cython.nogil:
                position = feed.take(self.key, self.lattice, self.spare, True)
            if position < 0:
                return 0
            key, self.flaw = self.key.take(), None
            self.track, self.offset = self.place_of(key)
            lines = self.least_risks() if self.search is None else self.best_paths()
        except KaldiPyError as error:
            shown = (key or self.key.take()).decode("utf-8", "surrogateescape")
            raise error.within(feed.source.name, shown or None) from None
        self.rows.append((feed.file, position, key, lines, self.flaw.message if self.flaw else ""))
        return 1
