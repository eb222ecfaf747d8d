"""Standard FSTs in OpenFst's binary `vector` layout, and in the text form of Kaldi's archives."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import Fst, FstArc
from cython.cimports.kaldi_py.fst.header import FstHeader, read_fst_header, write_fst_header
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import open_input


@cython.cfunc
def _read_states(source: Source, fst: Fst, num_states: cython.longlong) -> None:
    """Read the states. A count of -1, which OpenFst writes to pipes, means all that follow."""
    final: cython.float = 0
    num_arcs: cython.longlong = 0
    while cython.cast(cython.longlong, fst.finals.size()) != num_states:
        if num_states == -1 and not source.has(1):
            break
        if not source.has(12):
            raise KaldiPyError("the FST is cut short")
        memcpy(cython.address(final), source.data + source.position, 4)
        memcpy(cython.address(num_arcs), source.data + source.position + 4, 8)
        if not 0 <= num_arcs < 100_000_000:
            raise KaldiPyError("the FST is damaged: a state has an impossible number of arcs")
        size: cython.Py_ssize_t = num_arcs * cython.sizeof(FstArc)
        if not source.has(12 + size):
            raise KaldiPyError("the FST is cut short")
        first = fst.arcs.size()
        fst.arcs.resize(first + num_arcs)
        memcpy(fst.arcs.data() + first, source.data + source.position + 12, size)
        source.position += 12 + size
        fst.finals.push_back(final)
        fst.first_arc.push_back(fst.arcs.size())


@cython.cfunc
def _read_binary(source: Source, fst: Fst) -> None:
    header = cython.declare(FstHeader)
    read_fst_header(source, cython.address(header))
    layout, arcs = printable(header.fst_type), printable(header.arc_type)
    if (layout, arcs) != ("vector", "standard") or header.version < 2:
        raise KaldiPyError(
            f"this is a version {header.version} {layout} FST of {arcs} arcs; "
            "only a vector FST of standard arcs will do (fstconvert makes one)"
        )
    _read_states(source, fst, header.num_states)
    if not -1 <= header.start < cython.cast(cython.longlong, fst.finals.size()):
        raise KaldiPyError("the FST is damaged: its start state does not exist")
    fst.start = header.start


@cython.cfunc
def _read_text(source: Source, fst: Fst) -> None:
    """Read up to a blank line, numbering states as they come, so that the start is 0."""
    numbers: dict[int, int] = {}
    arcs: dict[int, list[FstArc]] = {}
    finals: dict[int, float] = {}
    source.read_line()
    while fields := source.read_line().split():
        try:
            state = numbers.setdefault(int(fields[0]), len(numbers))
            cost = float(fields.pop()) if len(fields) in (2, 5) else 0.0
            if len(fields) == 1:
                finals[state] = cost
                continue
            target, read, written = map(int, fields[1:])
            arc: FstArc = FstArc(read, written, cost, numbers.setdefault(target, len(numbers)))
            arcs.setdefault(state, []).append(arc)
        except (ValueError, OverflowError):  # fmt: skip
            raise KaldiPyError(f"'{printable(b' '.join(fields))}' is no line of an FST") from None
    for state in range(len(numbers)):
        for arc in arcs.get(state, []):
            fst.arcs.push_back(arc)
        fst.finals.push_back(finals.get(state, INFINITY))
        fst.first_arc.push_back(fst.arcs.size())
        fst.start = 0


@cython.cfunc
def _check(fst: Fst) -> None:
    num_states: cython.Py_ssize_t = fst.finals.size()
    rankable: cython.bint = True
    for arc in fst.arcs:
        if arc.input < 0 or arc.output < 0 or not 0 <= arc.target < num_states:
            raise KaldiPyError("the FST is damaged: an arc has an impossible label or target")
        rankable &= arc.cost > -INFINITY
    for cost in fst.finals:
        rankable &= cost > -INFINITY
    if not rankable:
        raise KaldiPyError("the FST has a cost that is NaN or minus infinity")


def read_fst(source: Source, in_table: bool = True) -> Fst:
    """Read an FST with its arcs in stored order. Only a table can hold the text form."""
    fst: Fst = Fst()
    if in_table and source.peek() in (9, 10, 13, 32):
        _read_text(source, fst)
    else:
        _read_binary(source, fst)
    _check(fst)
    return fst


def read_whole_fst(source: Source) -> Fst:
    """Read the one FST of a file or a command's output, and close the source."""
    with source:
        try:
            fst = read_fst(source, in_table=False)
            source.peek()  # A command's status is known only at the end of its output.
        except KaldiPyError as error:
            raise error.within(source.name) from None
    return fst


def load_fst(rxfilename: str) -> Fst:
    return read_whole_fst(open_input(rxfilename))


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_line(
    sink: Sink, numbers: cython.p_int, count: cython.int, cost: cython.float
) -> cython.int:
    sink.put_ints(numbers, count, ord("\t"))
    if cost == INFINITY:
        sink.put_text(b"\tInfinity")
    elif cost:
        sink.put_char(ord("\t"))
        sink.put_float(cost, 6)
    return sink.put_char(ord("\n"))


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_state(sink: Sink, fst: Fst, state: cython.int) -> cython.int:
    numbers = cython.declare(cython.int[4])
    numbers[0] = state
    for index in range(fst.first_arc[state], fst.first_arc[state + 1]):
        arc: FstArc = fst.arcs[index]
        numbers[1], numbers[2], numbers[3] = arc.target, arc.input, arc.output
        _write_line(sink, numbers, 4, arc.cost)
    if fst.finals[state] != INFINITY or fst.first_arc[state] == fst.first_arc[state + 1]:
        _write_line(sink, numbers, 1, fst.finals[state])
    return 0


@cython.cfunc
def _write_text(sink: Sink, fst: Fst) -> None:
    sink.write(b"\n")
    if fst.start >= 0:
        _write_state(sink, fst, fst.start)
        state: cython.int
        for state in range(fst.finals.size()):
            if state != fst.start:
                _write_state(sink, fst, state)
    sink.write(b"\n")


def write_fst(sink: Sink, fst: Fst, binary: bool = True) -> None:
    if not binary:
        return _write_text(sink, fst)
    write_fst_header(sink, b"standard", 0x3, fst.start, fst.finals.size())
    for state in range(fst.finals.size()):
        num_arcs: cython.longlong = fst.first_arc[state + 1] - fst.first_arc[state]
        sink.append(cython.cast(cython.p_char, fst.finals.data() + state), 4)
        sink.append(cython.cast(cython.p_char, cython.address(num_arcs)), 8)
        arcs = cython.cast(cython.p_char, fst.arcs.data() + fst.first_arc[state])
        sink.append(arcs, num_arcs * cython.sizeof(FstArc))
