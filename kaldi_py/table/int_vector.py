"""Vectors of integers in tables: word sequences and alignments."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import is_space, parse_int
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


@cython.cclass
class IntVector:
    """Carries integers between kernels without a Python object for each."""

    if TYPE_CHECKING:
        values: vector[int]

    def __init__(self, values: Iterable[int] | None = None) -> None:
        if values is not None:
            self.values = values

    def __len__(self) -> cython.Py_ssize_t:
        return self.values.size()

    def __iter__(self) -> Iterator[int]:
        return iter(self.tolist())

    def tolist(self) -> list[int]:
        return self.values


def read_int_vector(source: Source) -> IntVector:
    result: IntVector = IntVector.__new__(IntVector)
    value: cython.int = 0
    if source.peek() == 0:
        if source.read(3) != b"\0B\4":
            raise KaldiPyError("this is not a vector of integers")
        count: cython.Py_ssize_t = source.read_int()
        packed: bytes = source.read(5 * count)
        cell: cython.p_const_char = packed
        result.values.resize(count)
        for index in range(count):
            if cell[5 * index] != 4:
                raise KaldiPyError("this is not a vector of 32-bit integers")
            memcpy(result.values.data() + index, cell + 5 * index + 1, 4)
        return result
    line: bytes = source.read_line()
    first: cython.p_const_char = line
    cursor = first
    while cursor < first + len(line):
        if is_space(cursor[0]):
            cursor += 1
            continue
        end = parse_int(cursor, cython.address(value))
        if not end or not (end == first + len(line) or is_space(end[0])):
            word = printable(line[cursor - first :].split()[0], 30)
            raise KaldiPyError(f"expected an integer, found '{word}'")
        result.values.push_back(value)
        cursor = end
    return result


@cython.cfunc
@cython.exceptval(-1, check=False)
def _write_binary(sink: Sink, numbers: IntVector, count: cython.int) -> cython.int:
    sink.append(b"\0B", 2)
    sink.put_fields(cython.address(count), 1)
    return sink.put_fields(numbers.values.data(), numbers.values.size())


def write_int_vector(sink: Sink, numbers: IntVector, binary: cython.bint) -> None:
    count: cython.int = numbers.values.size()
    if binary:
        _write_binary(sink, numbers, count)
    else:
        sink.put_ints(numbers.values.data(), count, ord(" "))
        sink.put_text(b" \n" if count else b"\n")


def write_int(sink: Sink, value: int, binary: bool) -> None:
    sink.write(b"\0B\4" + value.to_bytes(4, "little", signed=True) if binary else b"%d \n" % value)


def write_int_pairs(sink: Sink, numbers: IntVector, binary: cython.bint) -> None:
    """Write the numbers two by two, as Kaldi's vector of pairs."""
    count: cython.int = numbers.values.size() // 2
    if binary:
        _write_binary(sink, numbers, count)
        return
    for index in range(count):
        sink.put_ints(numbers.values.data() + 2 * index, 2, ord(" "))
        sink.put_text(b" ; " if index + 1 < count else b" ")
    sink.put_char(ord("\n"))
