"""Every cell's hypothesis for each lattice, collected without the GIL."""

from __future__ import annotations

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.io.codec import read_into
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.kaldi_py.scoring.decoders import CellDecoder
from cython.cimports.kaldi_py.scoring.hypotheses import Entry, Line
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Enough work that taking the GIL between batches costs nothing, and progress stays lively.
BATCH_ARCS = cython.declare(cython.Py_ssize_t, 10_000)


@cython.final
@cython.cclass
class LatticeFeed:
    """A lattice file that several threads take entries from, one at a time."""

    if TYPE_CHECKING:
        turn: Any
        position: int
        exhausted: bool

    def __init__(self, source: Source, file: int) -> None:
        """The source is closed at its end."""
        self.source, self.file = source, file

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def take(self, key: Sink, lattice: Lattice, spare: Lattice, ids: cython.bint) -> cython.int:
        """The entry's position in the file, or -1 at the end."""
        key.size = 0
        self.turn.lock()
        try:
            if self.exhausted:
                return -1
            self.exhausted = True  # Stays so at the end, and after an error.
            length = self.source.next_key()
            if not length:
                with cython.gil:
                    self.source.close()
                return -1
            key.append(self.source.data + self.source.position, length)
            self.source.skip_key(length)
            read_into(self.source, lattice, spare, ids)
            self.exhausted = False
            self.position += 1
            return self.position - 1
        finally:
            self.turn.unlock()


@cython.final
@cython.cclass
class Hypotheses:
    """One thread's share. A line of text is stored once for a run of cells that agree on it."""

    if TYPE_CHECKING:
        previous_words: Any
        entries: Any
        lines: Any

    def __init__(self, decoder: CellDecoder, symbols: SymbolTable) -> None:
        self.decoder, self.symbols = decoder, symbols
        self.lattice, self.spare = Lattice(), Lattice()
        self.key, self.text = Sink(), Sink()
        self.lines.resize(decoder.num_cells)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def decode(self, lattice: Lattice, file: cython.int, position: cython.int) -> cython.int:
        for arc in lattice.arcs:
            if arc.word and not self.symbols.find(arc.word).length:
                self.symbols.write_symbol(self.text, arc.word)  # Raises the error.
        self.decoder.start(lattice)
        self.entries.push_back(Entry(file, position, Line(self.text.size, self.key.size)))
        self.text.append(self.key.data, self.key.size)
        line: Line = Line(0, 0)
        for cell in range(self.decoder.num_cells):
            if not self.decoder.decode(lattice, cell):
                line = Line(0, 0)
            elif not line.length or self.decoder.words != self.previous_words:
                line.start = self.text.size
                self.text.append(self.key.data, self.key.size)
                self.text.append(b" ", 1)
                self.symbols.write_line(
                    self.text, self.decoder.words.data(), self.decoder.words.size()
                )
                if self.text.size > 2_000_000_000:
                    with cython.gil:
                        raise KaldiPyError("the hypotheses are over the limit of 2 GB")
                line.length = self.text.size - line.start
                self.previous_words.swap(self.decoder.words)
            self.lines[cell].push_back(line)
        return 0

    def add(self, key: str, lattice: Lattice, file: cython.int, position: cython.int) -> None:
        """Decode a lattice that the caller made. `file` and `position` give its place in order."""
        self.key.size = 0
        self.key.write_text(key)
        with cython.nogil:
            self.decode(lattice, file, position)

    def add_batch(self, feed: LatticeFeed) -> int:
        """Decode some of a file's lattices and count them. 0 means that none is left."""
        count: cython.int = 0
        arcs: cython.Py_ssize_t = 0
        try:
            with cython.nogil:
                while arcs < BATCH_ARCS:
                    position = feed.take(self.key, self.lattice, self.spare, self.decoder.needs_ids)
                    if position < 0:
                        break
                    arcs += self.lattice.arcs.size() + 1
                    self.decode(self.lattice, feed.file, position)
                    count += 1
        except KaldiPyError as error:
            key = self.key.take().decode("utf-8", "surrogateescape")
            raise error.within(feed.source.name, key or None) from None
        return count

    def places(self) -> list[tuple[int, int, bytes]]:
        """The file, position and key of each entry."""
        return [
            (entry.file, entry.position, (self.text.data + entry.key.start)[: entry.key.length])
            for entry in self.entries
        ]


def cell_text(
    shares: list[Hypotheses], owners: IntVector, entries: IntVector, cell: cython.int
) -> bytes:
    """A cell's hypotheses in Kaldi's `text` format. Line n is `entries[n]` of `owners[n]`."""
    texts = cython.declare(vector[cython.p_char])
    lines = cython.declare(vector[cython.pointer[Line]])
    share: Hypotheses
    for share in shares:
        texts.push_back(share.text.data)
        lines.push_back(share.lines.at(cell).data())
    size: cython.Py_ssize_t = 0
    for place in range(owners.values.size()):
        size += lines[owners.values[place]][entries.values[place]].length
    text: bytes = PyBytes_FromStringAndSize(cython.NULL, size)
    out: cython.p_char = text
    with cython.nogil:
        for place in range(owners.values.size()):
            line: Line = lines[owners.values[place]][entries.values[place]]
            memcpy(out, texts[owners.values[place]] + line.start, line.length)
            out += line.length
    return text
