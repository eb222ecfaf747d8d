"""Lattices and lexicons in the units that the report counts, and paths' errors."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.search.paths import Paths
from cython.cimports.kaldi_py.metrics.edit_distance import Aligner
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# Joining pieces may multiply a lattice's arcs by this much.
_MOST_GROWTH = 200
_BUCKET_BITS = cython.declare(cython.int, 20)


@cython.final
@cython.cclass
class UnitScorer:
    """Units are numbers from 1. Its methods hold the GIL, so threads may share it."""

    if TYPE_CHECKING:
        aligner: Aligner
        num_units: int

    def expect_units(self, count: cython.int) -> None:
        if count >= self.num_units:
            self.num_units = 2 * count + 1
            self.aligner = Aligner(self.num_units, True)

    def path_errors(self, paths: Paths, reference: vector[cython.int]) -> list[int]:
        errors = []
        units = vector[cython.int]()
        for rank in range(paths.final_states.size()):
            units.clear()
            for place in range(paths.bounds[rank], paths.bounds[rank + 1]):
                unit: cython.int = paths.lattice.arcs[paths.arcs[place]].word
                if unit:
                    units.push_back(unit)
            errors.append(
                self.aligner.align(reference.data(), reference.size(), units.data(), units.size())
            )
        return errors

    def steps(self, reference: vector[cython.int], hypothesis: vector[cython.int]) -> str:
        """A letter per step: C, S, I or D."""
        self.aligner.align(reference.data(), reference.size(), hypothesis.data(), hypothesis.size())
        return "".join([chr(step) for step in self.aligner.steps])


def with_pieces_joined(
    lattice: Lattice, extended: Callable[[int, int], tuple[int, int]]
) -> Lattice:
    """The same paths at the same costs, with words for runs of pieces and no transition-ids.

    `extended` is that of `PieceWords`. A new state is an old one with the word under way there.
    """
    result: Lattice = Lattice.__new__(Lattice)
    if lattice.start < 0:
        return lattice
    end: cython.int = result.add_state()
    result.finals[end] = make_arc(0, -1, 0, 0)
    result.start = result.add_state()
    state_of = {(lattice.start, 0): result.start}
    waiting = [(lattice.start, 0)]
    state: cython.int
    while waiting:
        state, word = waiting.pop()
        source: cython.int = state_of[state, word]
        if lattice.is_final(state):
            final: Arc = lattice.finals[state]
            result.add_arc(source, make_arc(word, end, final.graph, final.acoustic))
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc: Arc = lattice.arcs[index]
            ended, under_way = extended(word, arc.word) if arc.word else (0, word)
            if (target := (arc.target, under_way)) not in state_of:
                state_of[target] = result.add_state()
                waiting.append(target)
            result.add_arc(source, make_arc(ended, state_of[target], arc.graph, arc.acoustic))
        if result.arcs.size() > _MOST_GROWTH * (lattice.arcs.size() + 100):
            raise KaldiPyError("its pieces make too many different words")
    result.finish()
    return result


@cython.cfunc
@cython.exceptval(-1, check=False)
def _put_symbol(sink: Sink, symbols: SymbolTable, word: cython.int) -> cython.int:
    sink.put_int(word)
    sink.put_char(ord(" "))
    symbols.write_symbol(sink, word)
    return sink.put_char(ord("\n"))


def numbered_symbols(symbols: SymbolTable) -> Iterator[bytes]:
    """A line for each word, with its id as the key, in chunks."""
    sink: Sink = Sink()
    for entry in symbols.sparse:
        _put_symbol(sink, symbols, entry.first)
    word: cython.int
    for word in range(1, symbols.dense.size()):
        if symbols.dense[word].length:
            _put_symbol(sink, symbols, word)
        if not word & 0x7FFF:
            yield sink.take()
    yield sink.take()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _bucket(
    text: cython.p_const_uchar, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.uint:
    """The same for ASCII letters of either case."""
    code: cython.uint = 0
    for index in range(start, end):
        code = (code + (text[index] | 32)) * 1664525
    return code >> (32 - _BUCKET_BITS)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_letter(byte: cython.uchar) -> cython.bint:
    return ord("a") <= (byte | 32) <= ord("z") or ord("0") <= byte <= ord("9")


@cython.cfunc
@cython.exceptval(check=False)
def _may_give(
    text: cython.p_const_uchar,
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    unit: cython.char,
    is_wanted: cython.p_const_char,
) -> cython.bint:
    at = start
    while at < end:
        first = at
        if _is_letter(text[at]):
            at += 1
            while unit != ord("c") and at < end and _is_letter(text[at]):
                at += 1
        elif at + 3 <= end and 0xE4B8 <= text[at] * 256 + text[at + 1] < 0xEA00:
            at += 3  # A Han character, from U+4E00 to U+9FFF.
        else:
            return True
        if unit != ord("w") and is_wanted[_bucket(text, first, at)]:
            return True
    return is_wanted[_bucket(text, start, end)]


@cython.cfunc
def _buckets_of(words: set) -> vector[cython.char]:
    is_used = vector[cython.char](1 << _BUCKET_BITS)
    for word in words:
        is_used[_bucket(word, 0, len(word))] = True
    return is_used


def symbols_among(symbols: SymbolTable, wanted: set[bytes]) -> set[bytes]:
    """The `wanted` words that the table has, found without an object for each of its words."""
    is_wanted = _buckets_of(wanted)
    text = cython.cast(cython.p_const_uchar, symbols.characters)
    numbers = [entry.first for entry in symbols.sparse]
    for number in range(1, symbols.dense.size()):
        place = symbols.dense[number]
        if place.length and is_wanted[_bucket(text, place.start, place.start + place.length)]:
            numbers.append(number)
    return wanted.intersection(map(symbols.symbol_bytes, numbers))


def lines_that_may_give(lines: bytes, wanted: set[bytes], unit: str | None) -> list[bytes]:
    """The words of each line, but for most lines that cannot give one of the `wanted` units.

    With no `unit`, words stay as they are. With one, a word of ASCII letters, digits and Han
    characters is taken only to be split and to change its case, and any other to give anything.
    """
    is_wanted = _buckets_of(wanted)
    kind: cython.char = ord(unit[0]) if unit else 0
    text: cython.p_const_uchar = lines
    found = []
    start: cython.Py_ssize_t = 0
    key_end: cython.Py_ssize_t = -1
    keep: cython.bint = False
    for end in range(len(lines)):
        if text[end] > ord(" ") or text[end] not in b" \t\r\n":
            continue
        if key_end < 0:
            key_end = end
        elif kind:
            keep = keep or _may_give(text, start, end, kind, is_wanted.data())
        else:
            keep = keep or is_wanted[_bucket(text, start, end)]
        start = end + 1
        if text[end] == ord("\n"):
            if keep:
                found.append(lines[key_end:end])
            key_end, keep = -1, False
    return found
