"""Lattices as text: a line per arc or final state, then an empty line."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.native.numbers import (
    parse_double,
    parse_int,
    parse_ints,
    skip_blanks,
)
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY, NAN, isfinite
from cython.cimports.libc.string import strncmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable

# Gaps in the numbering become states, so a number must be in proportion to the text's size.
SPARE_STATES = cython.declare(cython.int, 1_000_000)

# A line's leading integers and its weight. `has_ids` is -1 with no weight, else whether it has
# the compact form's third part.
Line = cython.struct(numbers=cython.int[4], count=cython.int, weight=Arc, has_ids=cython.int)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _parse_cost(cursor: cython.p_const_char, cost: cython.p_float) -> cython.p_const_char:
    value: cython.double = NAN
    if cursor[0] == ord("B") and strncmp(cursor, b"BadNumber", 9) == 0:
        cursor += 9
    else:
        cursor = parse_double(cursor, cython.address(value))
    cost[0] = value
    return cursor


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _parse_line(
    cursor: cython.p_const_char,
    end: cython.p_const_char,
    line: cython.pointer[Line],
    ids: cython.p_int,
) -> cython.bint:
    """Parse a line, or return False. Transition-ids go to `ids`, which has room for them."""
    line.count, line.has_ids, line.weight = 0, -1, make_arc(0, -1, 0, 0)
    cursor = skip_blanks(cursor)
    while cursor < end and line.count < 4:
        after = parse_int(cursor, line.numbers + line.count)
        if not after or (after < end and after[0] not in b" \t\r"):
            break
        line.count += 1
        cursor = skip_blanks(after)
    if cursor == end:
        return True
    cursor = _parse_cost(cursor, cython.address(line.weight.graph))
    if not cursor or cursor[0] != ord(","):
        return False
    cursor = _parse_cost(cursor + 1, cython.address(line.weight.acoustic))
    if not cursor:
        return False
    line.has_ids = cursor[0] == ord(",")
    cursor += line.has_ids
    if line.has_ids and skip_blanks(cursor) < end:
        cursor = parse_ints(cursor, ord("_"), ids, cython.address(line.weight.ids_count))
    return line.count > 0 and cursor != cython.NULL and skip_blanks(cursor) == end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_compact(line: cython.pointer[Line]) -> cython.int:
    """Return the form that a line implies: 1 or 0, -1 for either, and -2 for neither."""
    if line.count == 1:
        return line.has_ids
    impossible: cython.bint = line.weight.graph == INFINITY and line.weight.acoustic == INFINITY
    if line.count == 2 or (impossible and line.weight.ids_count == 0):
        return -2
    compact: cython.int = line.count == 3
    usable: cython.bint = line.has_ids in (-1, compact) and line.numbers[line.count - 1] >= 0
    return compact if usable else -2


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _refuse_line(
    source: Source, length: cython.Py_ssize_t, number: cython.int, cause: cython.p_const_char
) -> cython.int:
    with cython.gil:
        text = printable(b" ".join(source.read(length).split()), 60)
        raise KaldiPyError(f"line {number} of the lattice, '{text}', {cause.decode()}")


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def read_text(source: Source, lattice: Lattice, keep_ids: cython.bint) -> cython.int:
    lattice.clear()
    line = cython.declare(Line)
    ids = vector[cython.int]()
    form: cython.int = -1
    number: cython.int = 0
    size: cython.Py_ssize_t = 0
    while source.has(1):
        length = source.line_end(0)
        first = source.data + source.position
        if cython.cast(cython.Py_ssize_t, ids.size()) <= length // 2:
            ids.resize(length // 2 + 1)
        valid = _parse_line(first, first + length, cython.address(line), ids.data())
        if number == 0 and (line.count or not valid):
            _refuse_line(source, length, 0, b"is not empty: nothing may follow the key")
        implied = _is_compact(cython.address(line)) if line.count else -1
        if not valid or implied == -2 or implied + form == 1:
            _refuse_line(source, length, number, b"is neither an arc nor a final state")
        if line.count:
            form = max(form, implied)
            state = line.numbers[0]
            arc: Arc = line.weight
            arc.target = line.numbers[1] if line.count > 1 else state
            if min(state, arc.target) < 0 or max(state, arc.target) > SPARE_STATES + size:
                _refuse_line(source, length, number, b"has a state number out of range")
            while lattice.num_states <= max(state, arc.target):
                lattice.add_state()
            if line.count == 4:
                ids[0], arc.ids_count = line.numbers[2], line.numbers[2] != 0
            arc.ids_count *= keep_ids
            arc.ids_start = lattice.add_ids(ids.data(), arc.ids_count)
            if number == 1:
                lattice.start = state
            if line.count == 1:
                arc.target = -1
                lattice.finals[state] = arc
            else:
                arc.word = line.numbers[line.count - 1]
                lattice.add_arc(state, arc)
        source.position = min(source.position + length + 1, source.end)
        size += length
        if number > 0 and line.count == 0:
            break
        number += 1
    lattice.compact = form != 0
    return lattice.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _put_cost(sink: Sink, cost: cython.float) -> cython.int:
    if isfinite(cost):
        return sink.put_float(cost, 6)
    if cost == INFINITY:
        return sink.put_text(b"Infinity")
    return sink.put_text(b"-Infinity" if cost == -INFINITY else b"BadNumber")


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_line(
    sink: Sink, lattice: Lattice, state: cython.int, arc: Arc, words: SymbolTable
) -> cython.int:
    sink.put_int(state)
    if arc.target >= 0:
        sink.put_char(ord("\t"))
        sink.put_int(arc.target)
        sink.put_char(ord("\t"))
        if not lattice.compact:
            sink.put_int(lattice.ids[arc.ids_start] if arc.ids_count else 0)
            sink.put_char(ord("\t"))
        if words is None:
            sink.put_int(arc.word)
        else:
            words.write_symbol(sink, arc.word)
    num_ids: cython.Py_ssize_t = arc.ids_count if lattice.compact else 0
    if arc.graph != 0 or arc.acoustic != 0 or num_ids:
        sink.put_char(ord("\t"))
        _put_cost(sink, arc.graph)
        sink.put_char(ord(","))
        _put_cost(sink, arc.acoustic)
        if lattice.compact:
            sink.put_char(ord(","))
            sink.put_ints(lattice.ids.data() + arc.ids_start, num_ids, ord("_"))
    return sink.put_char(ord("\n"))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def write_text(sink: Sink, lattice: Lattice, words: SymbolTable) -> cython.int:
    """Write a lattice as text. Only with None for `words` can it be read back."""
    sink.append(b"\n", 1)
    for turn in range(-1, lattice.num_states if lattice.start >= 0 else -1):
        state: cython.int = lattice.start if turn < 0 else turn
        if turn == lattice.start:
            continue
        first, last = lattice.first_arc[state], lattice.first_arc[state + 1]
        for index in range(first, last):
            _write_line(sink, lattice, state, lattice.arcs[index], words)
        if first == last or lattice.is_final(state):
            _write_line(sink, lattice, state, lattice.finals[state], words)
    return sink.append(b"\n", 1)
