"""Lays an ARPA file's n-grams out as Kaldi's G.carpa, which `const_arpa` describes and reads."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lm.ngram_table import NgramTable
from cython.cimports.kaldi_py.native.cache import prefetch
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.table.outputs import Output

MAX_WORD_ID = 100_000_000
MAX_NEAR_LINK = cython.declare(cython.longlong, (1 << 30) - 1)
_PIECE_BYTES = 1 << 20


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _bits(value: cython.float) -> cython.int:
    bits: cython.int = 0
    memcpy(cython.address(bits), cython.address(value), 4)
    return bits


@cython.final
@cython.cclass
class _Children:
    """One order's n-grams by history: those of slot `s` are `entries[first[s]:first[s + 1]]`.

    An entry packs the word with the n-gram's slot, or with its log-probability's bits in the
    highest order. `longer` is the next order's, or None.
    """

    table: NgramTable
    longer: _Children | None
    first: vector[cython.int]
    entries: vector[cython.longlong]

    def __init__(self, table: NgramTable, num_histories: int, longer: _Children | None) -> None:
        self.table, self.longer = table, longer
        self.first.resize(num_histories + 2)
        self.entries.resize(table.count)
        for slot in range(table.capacity):
            ngram = table.at(slot)
            self.first[ngram.history + 2] += ngram.word != 0
        for history in range(2, self.first.size()):
            self.first[history] += self.first[history - 1]
        for slot in range(table.capacity):
            if slot + 32 < table.capacity:
                prefetch(self.first.data() + table.at(slot + 32).history + 1)
                prefetch(self.entries.data() + self.first[table.at(slot + 16).history + 1])
            ngram = table.at(slot)
            if ngram.word:
                value: cython.int = _bits(ngram.log_prob) if table.is_highest else slot
                self.entries[self.first[ngram.history + 1]] = pack(abs(ngram.word), value)
                self.first[ngram.history + 1] += 1


@cython.final
@cython.cclass
class _Trie:
    """Nodes lie in the order of their words: each is followed by all that extend it."""

    cells: vector[cython.int]
    unigrams: vector[cython.longlong]
    far_links: vector[cython.longlong]

    def __init__(self, tables: list) -> None:
        children: _Children = None  # type: ignore[assignment]
        for order in range(len(tables) - 1, -1, -1):
            children = _Children(
                tables[order], tables[order - 1].capacity if order else 1, children
            )
        self.cells.reserve(sum([t.count * (3 if t.is_highest else 5) for t in tables]))
        sort(children.entries.begin(), children.entries.end())
        for entry in children.entries:
            word: cython.int = entry >> 32
            if word > MAX_WORD_ID:
                raise KaldiPyError(f"word id {word} is above {MAX_WORD_ID}, the limit")
            self.unigrams.resize(word + 1)
            self.unigrams[word] = self.cells.size() + 1
            self.add_node(children, entry)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add_node(self, siblings: _Children, slot: cython.int) -> cython.int:
        """Add an n-gram's node and its descendants'. Recurses no deeper than the model's order."""
        node: cython.Py_ssize_t = self.cells.size()
        if siblings.longer is None:
            self.cells.resize(node + 3)
            self.cells[node] = slot
            return 0
        children: _Children = siblings.longer
        entries: cython.p_longlong = children.entries.data() + children.first[slot]
        count: cython.int = children.first[slot + 1] - children.first[slot]
        sort(entries, entries + count)
        self.cells.push_back(_bits(siblings.table.at(slot).log_prob))
        self.cells.push_back(_bits(siblings.table.at(slot).backoff))
        self.cells.push_back(count)
        for index in range(count):
            self.cells.push_back(entries[index] >> 32)
            self.cells.push_back(entries[index] & ~1)
        if children.longer is None:
            return 0
        for index in range(count):
            if index + 8 < count:
                prefetch(children.table.at(cython.cast(cython.int, entries[index + 8])))
                prefetch(children.longer.first.data() + cython.cast(cython.int, entries[index + 8]))
            child = cython.cast(cython.int, entries[index])
            ngram = children.table.at(child)
            if ngram.word > 0 and ngram.backoff == 0:
                self.cells[node + 4 + 2 * index] = _bits(ngram.log_prob) & ~1
            else:
                self.cells[node + 4 + 2 * index] = self.link_from(node)
                self.add_node(children, child)
        return 0

    @cython.cfunc
    def link_from(self, node: cython.Py_ssize_t) -> cython.int:
        """The link to the node that comes next."""
        distance: cython.longlong = self.cells.size() - node
        if distance <= MAX_NEAR_LINK:
            return 2 * distance + 1
        self.far_links.push_back(self.cells.size() + 1)
        return 1 - 2 * cython.cast(cython.int, self.far_links.size())


def _number(value: int, size: int = 4) -> bytes:
    return bytes([size]) + value.to_bytes(size, "little", signed=True)


@cython.cfunc
def _write_array(output: Output, values: cython.p_void, size: cython.Py_ssize_t) -> None:
    sink: Sink = output.sink
    for first in range(0, size, _PIECE_BYTES):
        offset: cython.Py_ssize_t = first
        sink.append(cython.cast(cython.p_char, values) + offset, min(size - first, _PIECE_BYTES))
        output.end_entry()


def write_const_arpa(output: Output, tables: list, start: int, end: int, unknown: int) -> None:
    """Write the tables of an `ArpaReader`, given the ids of `<s>`, `</s>` and the unknown word."""
    trie: _Trie = _Trie(tables)
    if (last := max(start, end, unknown)) >= cython.cast(cython.int, trie.unigrams.size()):
        raise KaldiPyError(f"the id {last}, given for <s>, </s> or <unk>, is not among the 1-grams")
    info = b"".join([_number(value) for value in (start, end, unknown, len(tables))])
    output.write(b"\0B<ConstArpaLm> <LmInfo> " + info + b"</LmInfo> ")
    output.write(b"<LmStates> " + _number(trie.cells.size(), 8))
    _write_array(output, trie.cells.data(), 4 * trie.cells.size())
    output.write(b"</LmStates> <LmUnigram> " + _number(trie.unigrams.size()))
    _write_array(output, trie.unigrams.data(), 8 * trie.unigrams.size())
    output.write(b"</LmUnigram> <LmOverflow> " + _number(trie.far_links.size()))
    _write_array(output, trie.far_links.data(), 8 * trie.far_links.size())
    output.write(b"</LmOverflow> </ConstArpaLm> ")
