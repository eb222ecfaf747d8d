"""Lattices in OpenFst's binary `vector` layout."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.header import FstHeader, read_fst_header, write_fst_header
from cython.cimports.kaldi_py.lattice.io.binary_format import Extent, WeightLayout
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.string import memcpy, strcmp
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable

# Bits of the header's properties word. Kaldi trusts them, so only sure ones are written.
ALWAYS_TRUE = cython.declare(cython.ulonglong, 0x3)
TOP_SORTED = cython.declare(cython.ulonglong, 0x4000000000)
ACYCLIC = cython.declare(cython.ulonglong, 0x2800000000)
TRUE_OF_EMPTY = cython.declare(cython.ulonglong, 0x956A5A950003)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _int_at(place: cython.p_const_char) -> cython.int:
    value: cython.int = 0
    memcpy(cython.address(value), place, 4)
    return value


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_at(place: cython.p_const_char) -> cython.longlong:
    value: cython.longlong = 0
    memcpy(cython.address(value), place, 8)
    return value


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _refuse(cause: cython.p_const_char) -> cython.int:
    with cython.gil:
        raise KaldiPyError(cause.decode())


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _need(source: Source, size: cython.Py_ssize_t) -> cython.int:
    if source.end - source.position < size and not source.has(size):
        _refuse(b"the lattice is cut short")
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _find_layout(
    header: cython.pointer[FstHeader], layout: cython.pointer[WeightLayout]
) -> cython.int:
    kind: cython.p_char = header.arc_type
    wide: cython.bint = strcmp(kind, b"compactlattice84") == 0 or strcmp(kind, b"lattice8") == 0
    narrow: cython.bint = strcmp(kind, b"compactlattice44") == 0 or strcmp(kind, b"lattice4") == 0
    if not (wide or narrow) or strcmp(header.fst_type, b"vector") != 0 or header.version < 2:
        with cython.gil:
            raise KaldiPyError(
                f"a version {header.version} {printable(header.fst_type)} FST "
                f"of {printable(kind)} arcs is not a lattice"
            )
    layout.compact = kind[0] == ord("c")
    layout.cost_size = 8 if wide else 4
    layout.weight_size = 2 * layout.cost_size + (4 if layout.compact else 0)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _pass_weight(
    source: Source, layout: WeightLayout, extent: cython.pointer[Extent]
) -> cython.int:
    extent.size += layout.weight_size
    if layout.compact:
        _need(source, extent.size)
        count: cython.Py_ssize_t = _int_at(source.data + source.position + extent.size - 4)
        if count < 0:
            _refuse(b"the lattice is damaged: it has a negative number of transition-ids")
        extent.size += 4 * count
        extent.ids += count
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _measure(
    source: Source,
    layout: WeightLayout,
    num_states: cython.longlong,
    extent: cython.pointer[Extent],
) -> cython.int:
    """Bring the whole lattice into the buffer and count its parts, before anything is allocated."""
    while extent.states != num_states:
        if num_states == -1 and not source.has(extent.size + 1):
            break
        _pass_weight(source, layout, extent)
        extent.size += 8
        _need(source, extent.size)
        num_arcs = _count_at(source.data + source.position + extent.size - 8)
        if not 0 <= num_arcs < 100_000_000:
            _refuse(b"the lattice is damaged: a state has an impossible number of arcs")
        if layout.compact:
            for _ in range(num_arcs):
                extent.size += 8
                _pass_weight(source, layout, extent)
                extent.size += 4
        else:
            extent.size += num_arcs * (12 + layout.weight_size)
        _need(source, extent.size)
        extent.states += 1
        extent.arcs += num_arcs
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_weight(
    cursor: cython.p_const_char,
    layout: WeightLayout,
    arc: cython.pointer[Arc],
    ids: cython.p_int,
    num_ids: cython.p_int,
) -> cython.p_const_char:
    """Parse a weight, appending its transition-ids to `ids` unless that is NULL."""
    if layout.cost_size == 4:
        memcpy(cython.address(arc.graph), cursor, 4)
        memcpy(cython.address(arc.acoustic), cursor + 4, 4)
    else:
        wide = cython.declare(cython.double[2])
        memcpy(wide, cursor, 16)
        arc.graph, arc.acoustic = wide[0], wide[1]
    cursor += layout.weight_size
    count: cython.Py_ssize_t = _int_at(cursor - 4) if layout.compact else 0
    arc.ids_start, arc.ids_count = num_ids[0], count if ids else 0
    if arc.ids_count:
        memcpy(ids + num_ids[0], cursor, 4 * count)
        num_ids[0] += count
    return cursor + 4 * count


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def read_binary(
    source: Source,
    lattice: Lattice,
    keep_ids: cython.bint,
    wide_costs: cython.pointer[vector[cython.double]],
) -> cython.int:
    """Read a lattice. `wide_costs` gets the unrounded arc costs of a float64 frame form."""
    header, layout = cython.declare(FstHeader), cython.declare(WeightLayout)
    read_fst_header(source, cython.address(header))
    _find_layout(cython.address(header), cython.address(layout))
    if header.num_states < -1:
        _refuse(b"the lattice is damaged: it has a negative number of states")
    extent: Extent = Extent(0, 0, 0, 0)
    _measure(source, layout, header.num_states, cython.address(extent))
    if not -1 <= header.start < extent.states:
        _refuse(b"the lattice is damaged: its start state does not exist")

    lattice.clear()
    lattice.first_arc.resize(extent.states + 1)
    lattice.finals.resize(extent.states)
    lattice.arcs.resize(extent.arcs)
    if keep_ids:
        lattice.ids.resize(extent.ids if layout.compact else extent.arcs)
    ids: cython.p_int = cython.NULL
    if not lattice.ids.empty():
        ids = lattice.ids.data()
    num_ids: cython.int = 0
    cursor: cython.p_const_char = source.data + source.position
    arc = lattice.arcs.data()
    for state in range(extent.states):
        final = lattice.finals.data() + state
        final.target = -1
        cursor = _take_weight(cursor, layout, final, ids, cython.address(num_ids))
        num_arcs = _count_at(cursor)
        cursor += 8
        lattice.first_arc[state + 1] = lattice.first_arc[state] + num_arcs
        for _ in range(num_arcs):
            label, arc.word = _int_at(cursor), _int_at(cursor + 4)
            cursor = _take_weight(cursor + 8, layout, arc, ids, cython.address(num_ids))
            if not layout.compact:
                if label and ids:
                    ids[num_ids], arc.ids_count = label, 1
                    num_ids += 1
                if layout.cost_size == 8:
                    wide_costs.resize(wide_costs.size() + 2)
                    memcpy(wide_costs.data() + wide_costs.size() - 2, cursor - 16, 16)
            arc.target = _int_at(cursor)
            cursor += 4
            if not 0 <= arc.target < extent.states:
                _refuse(b"the lattice is damaged: an arc leads to a state that does not exist")
            if arc.word < 0 or (layout.compact and label != arc.word):
                _refuse(b"the lattice is damaged: an arc has an impossible word label")
            arc += 1
    source.position += extent.size
    lattice.ids.resize(num_ids)
    lattice.start, lattice.num_states = header.start, extent.states
    lattice.compact = layout.compact
    lattice.marked_sorted = header.properties & TOP_SORTED != 0 and lattice.is_sorted()
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _put_weight(out: cython.p_char, lattice: Lattice, arc: cython.pointer[Arc]) -> cython.p_char:
    memcpy(out, cython.address(arc.graph), 4)
    memcpy(out + 4, cython.address(arc.acoustic), 4)
    if not lattice.compact:
        return out + 8
    memcpy(out + 8, cython.address(arc.ids_count), 4)
    size = 4 * cython.cast(cython.Py_ssize_t, arc.ids_count)
    if size:
        memcpy(out + 12, lattice.ids.data() + arc.ids_start, size)
    return out + 12 + size


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def write_binary(sink: Sink, lattice: Lattice) -> cython.int:
    properties = ALWAYS_TRUE | (TOP_SORTED | ACYCLIC if lattice.marked_sorted else 0)
    kind: cython.p_const_char = b"lattice4"
    if lattice.compact:
        kind = b"compactlattice44"
    if lattice.num_states == 0:
        properties = TRUE_OF_EMPTY
    write_fst_header(sink, kind, properties, lattice.start, lattice.num_states)
    size: cython.Py_ssize_t = 0
    for weight in lattice.finals:
        size += 20 + 4 * cython.cast(cython.Py_ssize_t, weight.ids_count)
    for weight in lattice.arcs:
        size += 24 + 4 * cython.cast(cython.Py_ssize_t, weight.ids_count)
    sink.reserve(size)
    out = sink.data + sink.size
    for state in range(lattice.num_states):
        out = _put_weight(out, lattice, lattice.finals.data() + state)
        num_arcs: cython.longlong = lattice.first_arc[state + 1] - lattice.first_arc[state]
        memcpy(out, cython.address(num_arcs), 8)
        out += 8
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc = lattice.arcs.data() + index
            label: cython.int = arc.word
            if not lattice.compact:
                label = lattice.ids[arc.ids_start] if arc.ids_count else 0
            memcpy(out, cython.address(label), 4)
            memcpy(out + 4, cython.address(arc.word), 4)
            out = _put_weight(out + 8, lattice, arc)
            memcpy(out, cython.address(arc.target), 4)
            out += 4
    sink.size = out - sink.data
    return 0
