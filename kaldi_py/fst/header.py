"""The header of OpenFst's binary files, which lattices and G.fst share."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.header import FstHeader
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.string import memcpy, strlen

from kaldi_py.errors import KaldiPyError

FST_MAGIC = cython.declare(cython.int, 2125659606)
SYMBOLS_MAGIC = cython.declare(cython.int, 2125658996)
MAX_NAME_BYTES = cython.declare(cython.int, 65536)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _take(source: Source, field: cython.p_void, size: cython.Py_ssize_t) -> cython.int:
    """Copy the next bytes into `field`, or skip them if that is NULL."""
    if not source.has(size):
        with cython.gil:
            raise KaldiPyError("the data is cut short in an FST header")
    if field:
        memcpy(field, source.data + source.position, size)
    source.position += size
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _take_name(source: Source, name: cython.p_char) -> cython.int:
    """Read a name into `name`, which has room for 32 bytes, or skip it if that is NULL."""
    length: cython.int = 0
    _take(source, cython.address(length), 4)
    if not 0 <= length < (32 if name else MAX_NAME_BYTES):
        with cython.gil:
            raise KaldiPyError(f"the FST header is damaged: it has a name of {length} bytes")
    if name:
        name[length] = 0
    return _take(source, name, length)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _skip_symbols(source: Source) -> cython.int:
    magic: cython.int = 0
    count: cython.longlong = 0
    _take(source, cython.address(magic), 4)
    if magic != SYMBOLS_MAGIC:
        with cython.gil:
            raise KaldiPyError("the FST header is damaged: it announces a symbol table in vain")
    _take_name(source, cython.NULL)
    _take(source, cython.NULL, 8)
    _take(source, cython.address(count), 8)
    for _ in range(count):
        _take_name(source, cython.NULL)
        _take(source, cython.NULL, 8)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def read_fst_header(source: Source, header: cython.pointer[FstHeader]) -> cython.int:
    """Read a header and skip its symbol tables. The caller must check the counts."""
    magic: cython.int = 0
    _take(source, cython.address(magic), 4)
    if magic != FST_MAGIC:
        with cython.gil:
            raise KaldiPyError("this is not a binary FST")
    _take_name(source, header.fst_type)
    _take_name(source, header.arc_type)
    _take(source, cython.address(header.version), 4)
    _take(source, cython.address(header.flags), 4)
    _take(source, cython.address(header.properties), 8)
    _take(source, cython.address(header.start), 8)
    _take(source, cython.address(header.num_states), 8)
    _take(source, cython.address(header.num_arcs), 8)
    for bit in range(2):
        if header.flags >> bit & 1:
            _skip_symbols(source)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def write_fst_header(
    sink: Sink,
    arc_type: cython.p_const_char,
    properties: cython.ulonglong,
    start: cython.longlong,
    num_states: cython.longlong,
) -> cython.int:
    """Write the header of a `vector` FST with no symbol tables."""
    length: cython.int = strlen(arc_type)
    sink.append(b"\xd6\xfd\xb2\x7e\6\0\0\0vector", 14)
    sink.append(cython.cast(cython.p_char, cython.address(length)), 4)
    sink.append(arc_type, length)
    sink.append(b"\2\0\0\0\0\0\0\0", 8)
    sink.append(cython.cast(cython.p_char, cython.address(properties)), 8)
    sink.append(cython.cast(cython.p_char, cython.address(start)), 8)
    sink.append(cython.cast(cython.p_char, cython.address(num_states)), 8)
    return sink.append(b"\0\0\0\0\0\0\0\0", 8)
