"""Kaldi's G.carpa, searched where it lies in a memory map.

The file is a trie in 32-bit cells. A node is a log-probability, a back-off weight, a count, and
that many (word, link) pairs in order of word. An even link is itself a leaf's log-probability.
"""

from __future__ import annotations

import mmap
import os

import cython
from cython.cimports.cpython.memoryview import PyMemoryView_GET_BUFFER
from cython.cimports.kaldi_py.lm.const_arpa import Array
from cython.cimports.kaldi_py.lm.ngram import NgramModel, Step, Walk
from cython.cimports.kaldi_py.native.cache import prefetch
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kaldi_py.native.source import Source


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _at(array: Array, index: cython.longlong, size: cython.int) -> cython.longlong:
    """Nothing in the file is aligned."""
    narrow: cython.int = 0
    wide: cython.longlong = 0
    if size == 4:
        memcpy(cython.address(narrow), array.first + index * array.stride, 4)
        return narrow
    memcpy(cython.address(wide), array.first + index * array.stride, 8)
    return wide


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _as_float(bits: cython.int) -> cython.float:
    value: cython.float = 0
    memcpy(cython.address(value), cython.address(bits), 4)
    return value


@cython.final
@cython.cclass
class _Layout:
    """Steps through the file. The old layout has no tags, and a size byte before every value."""

    content: Any
    position: cython.Py_ssize_t
    tagged: cython.bint

    def __init__(self, content: Any) -> None:
        if content[:3] not in (b"\0B<", b"\0B\4"):
            raise KaldiPyError("this is not a const-ARPA model; arpa-to-const-arpa makes one")
        self.content, self.position, self.tagged = memoryview(content), 2, content[2] != 4

    def skip(self, size: int) -> int:
        if not 0 <= size <= len(self.content) - self.position:
            raise KaldiPyError("the const-ARPA model is cut short or damaged")
        self.position += size
        return self.position - size

    def take(self, size: int) -> bytes:
        return bytes(self.content[self.skip(size) : self.position])

    def expect(self, tags: bytes) -> None:
        if self.tagged and self.take(len(tags)) != tags:
            raise KaldiPyError(f"this is no const-ARPA model, or a damaged one: no {tags.decode()}")

    def number(self) -> int:
        return int.from_bytes(self.take(self.take(1)[0]), "little", signed=True)

    @cython.cfunc
    def array(self, size: cython.int, closing_tags: bytes) -> Array:
        count = self.number()
        stride: cython.int = size + (not self.tagged)
        offset: cython.Py_ssize_t = self.skip(count * stride) + stride - size
        self.expect(closing_tags)
        start = cython.cast(cython.p_const_char, PyMemoryView_GET_BUFFER(self.content).buf)
        return Array(start + offset, count, stride)


@cython.final
@cython.cclass
class ConstArpaModel(NgramModel):
    """A context lists the nodes of the history and of its suffixes, longest first.

    As in Kaldi, a history that no n-gram extends is forgotten, and its back-off weight with it.
    So is the history after an unknown word. Nodes are checked as they are met, since checking
    them all would read the whole file.
    """

    sentence_start = cython.declare(cython.int, visibility="readonly")
    sentence_end = cython.declare(cython.int, visibility="readonly")
    order: cython.int
    layout: _Layout
    cells: Array
    unigrams: Array
    far_links: Array

    def __init__(self, content: Any, name: str) -> None:
        layout = self.layout = _Layout(content)
        layout.expect(b"<ConstArpaLm> <LmInfo> ")
        start, end, unknown, order = [layout.number() for _ in range(4)]
        if not all(-1 <= number < 2**31 for number in (start, end, unknown, order)):
            raise KaldiPyError("the const-ARPA model has a damaged header")
        super().__init__(name, unknown)
        self.sentence_start, self.sentence_end, self.order = start, end, order
        layout.expect(b"</LmInfo> <LmStates> ")
        self.cells = layout.array(4, b"</LmStates> <LmUnigram> ")
        self.unigrams = layout.array(8, b"</LmUnigram> <LmOverflow> ")
        self.far_links = layout.array(8, b"</LmOverflow> </ConstArpaLm>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def knows(self, word: cython.int) -> cython.bint:
        return 0 <= word < self.unigrams.count and _at(self.unigrams, word, 8) != 0

    def words(self) -> list[int]:
        marks = (self.sentence_start, self.sentence_end)
        return [w for w in range(1, self.unigrams.count) if self.knows(w) and w not in marks]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def refuse(self) -> cython.int:
        with cython.gil:
            raise KaldiPyError(f"the const-ARPA model {self.name} is damaged")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def checked(self, node: cython.longlong) -> cython.longlong:
        room = self.cells.count - node - 3
        if node < 0 or room < 0 or not 0 <= 2 * _at(self.cells, node + 2, 4) <= room:
            self.refuse()
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find_link(self, node: cython.longlong, word: cython.int) -> cython.longlong:
        """The cell of the word's link, or -1."""
        cell: cython.longlong = node + 3
        count: cython.longlong = _at(self.cells, node + 2, 4)
        # Halving by arithmetic leaves no branch to mispredict. Both next places are fetched early.
        while count > 1:
            half: cython.longlong = count >> 1
            prefetch(self.cells.first + (cell + half) * self.cells.stride)
            prefetch(self.cells.first + (cell + 3 * half) * self.cells.stride)
            cell += 2 * half if _at(self.cells, cell + 2 * half, 4) <= word else 0
            count -= half
        return cell + 1 if count == 1 and _at(self.cells, cell, 4) == word else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def child(self, node: cython.longlong, link: cython.longlong) -> cython.longlong:
        if link > 1:
            return self.checked(node + (link >> 1))
        if abs(link) >> 1 >= self.far_links.count:
            self.refuse()
        return self.checked(_at(self.far_links, abs(link) >> 1, 8) - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def remember(self, walk: Walk, node: cython.longlong) -> cython.int:
        if not walk.key.empty() or _at(self.cells, node + 2, 4) > 0:
            walk.key.push_back(node)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        walk.key.clear()
        if self.order > 1 and self.knows(self.sentence_start):
            walk.key.push_back(self.checked(_at(self.unigrams, self.sentence_start, 8) - 1))
        step.context = walk.contexts.add(walk.key.data(), walk.key.size())
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        step.context = walk.contexts.add(walk.key.data(), 0)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        label: cython.int = word if self.knows(word) else self.unknown
        if not self.knows(label):
            step.cost = INFINITY
            return 0
        walk.key.clear()
        listed: cython.bint = False
        starts = walk.contexts.starts.data() + step.context
        for index in range(starts[0], starts[1]):
            node: cython.longlong = walk.contexts.cells[index]
            place = self.find_link(node, label)
            bits = _at(self.cells, place if place >= 0 else node + 1, 4)
            if place >= 0 and bits & 1:
                node = self.child(node, bits)
                bits = _at(self.cells, node, 4)
                self.remember(walk, node)
            if not listed:
                step.cost -= _as_float(bits)
            listed |= place >= 0
        node = self.checked(_at(self.unigrams, label, 8) - 1)
        if not listed:
            step.cost -= _as_float(_at(self.cells, node, 4))
        if not step.cost > -INFINITY:
            self.refuse()
        self.remember(walk, node)
        step.context = walk.contexts.add(walk.key.data(), walk.key.size() * (label == word))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        return self.advance(walk, self.sentence_end, step)


def read_const_arpa(source: Source, name: str) -> ConstArpaModel:
    """`source` was opened by `name`, and is closed. What is no plain file is read whole."""
    content: Any
    with source:
        if os.path.isfile(name) and not name.endswith(".gz") and source.peek() >= 0:
            with open(name, "rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        else:
            content = source.read_all()
    try:
        return ConstArpaModel(content, source.name)
    except KaldiPyError as error:
        raise error.within(source.name) from None


def load_const_arpa(rxfilename: str) -> ConstArpaModel:
    return read_const_arpa(open_input(rxfilename), rxfilename)
