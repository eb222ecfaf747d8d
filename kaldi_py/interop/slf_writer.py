"""Writes HTK's Standard Lattice Format, with words on links and scores as natural logs."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.lattice.transform.prune import prune
from cython.cimports.kaldi_py.native.numbers import is_space
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_string(sink: Sink, text: cython.p_const_char, length: cython.int) -> cython.int:
    """HTK takes a leading quote for the start of a quotation, so that is escaped too."""
    for index in range(length):
        opens: cython.bint = index == 0 and text[0] in b"\"'"
        if opens or text[index] == ord("\\") or is_space(text[index]):
            sink.append(b"\\", 1)
        sink.append(text + index, 1)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_int(sink: Sink, name: cython.p_const_char, value: cython.int) -> cython.int:
    """`name` has three bytes, of which the first ends the previous field or line."""
    sink.append(name, 3)
    return sink.put_int(value)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_float(sink: Sink, name: cython.p_const_char, value: cython.float) -> cython.int:
    sink.append(name, 3)
    return sink.put_float(value, 7)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_link(
    sink: Sink, number: cython.int, source: cython.int, arc: Arc, symbols: SymbolTable | None
) -> cython.int:
    _write_int(sink, b"\nJ=", number)
    _write_int(sink, b"\tS=", source)
    _write_int(sink, b"\tE=", arc.target)
    if arc.word == 0:
        sink.append(b"\tW=!NULL", 8)
    elif symbols is None:
        _write_int(sink, b"\tW=", arc.word)
    else:
        span = symbols.find(arc.word)
        if not span.length:
            symbols.write_symbol(sink, arc.word)  # Raises the error for an unknown id.
        sink.append(b"\tW=", 3)
        _write_string(sink, symbols.characters + span.start, span.length)
    _write_float(sink, b"\ta=", 0 - arc.acoustic)
    return _write_float(sink, b"\tl=", 0 - arc.graph)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_body(
    sink: Sink, lattice: Lattice, symbols: SymbolTable | None, frame_shift: cython.double
) -> cython.int:
    """The format allows one end node, so final weights become links to a new one."""
    end = lattice.num_states
    links: cython.int = lattice.arcs.size()
    for state in range(end):
        links += lattice.is_final(state)
    _write_int(sink, b"\nN=", end + 1)
    _write_int(sink, b"\tL=", links)
    times = vector[cython.int]()
    if frame_shift:
        frames = state_times(lattice, cython.address(times))
        times.push_back(frames)
    for state in range(end + 1):
        _write_int(sink, b"\nI=", state)
        if frame_shift:
            _write_float(sink, b"\tt=", times[state] * frame_shift)
    links = 0
    for state in range(end):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            _write_link(sink, links, state, lattice.arcs[index], symbols)
            links += 1
        if lattice.is_final(state):
            final: Arc = lattice.finals[state]
            final.word, final.target = 0, end
            _write_link(sink, links, state, final, symbols)
            links += 1
    return sink.append(b"\n", 1)


def format_slf(
    lattice: Lattice,
    symbols: SymbolTable | None,
    key: str = "",
    frame_shift: cython.double = 0,
    lm_weight: float = 1.0,
    penalty: float = 0.0,
) -> bytes | None:
    """None if no path is complete. Sorts the lattice if need be.

    Give a `frame_shift` only for a word-aligned lattice; with 0, nodes have no times. The weight
    and Kaldi's penalty go into the header in HTK's terms, and the scores stay unscaled.
    """
    if not 0 <= frame_shift < 1:
        raise KaldiPyError(f"the frame shift is in seconds, so it cannot be {frame_shift:g}")
    complete = prune(lattice, 1e30)
    if complete.start < 0:
        return None
    sink: Sink = Sink()
    sink.write(b"VERSION=1.0")
    if name := key.encode(errors="surrogateescape"):
        sink.write(b"\nUTTERANCE=")
        _write_string(sink, name, len(name))
    sink.write_text(f"\nlmscale={lm_weight:g}\twdpenalty={0 - penalty * lm_weight:g}")
    with cython.nogil:
        _write_body(sink, complete, symbols, frame_shift if complete.ids.size() else 0)
    return sink.take()
