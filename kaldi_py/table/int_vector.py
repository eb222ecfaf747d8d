"""Vectors of integers in tables: word sequences and alignments."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import is_space, parse_int
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.string import memcmp, memcpy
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


@cython.cfunc
@cython.exceptval(-1, check=False)
def _read_binary(source: Source, numbers: IntVector) -> cython.int:
    count: cython.int = 0
    if source.has(3) and memcmp(source.data + source.position, b"\0B\4", 3):
        raise KaldiPyError("this is not a vector of integers")
    if source.has(7):
        memcpy(cython.address(count), source.data + source.position + 3, 4)
    if count < 0:
        raise KaldiPyError(f"the data is damaged: it gives a length of {count}")
    size = 7 + 5 * cython.cast(cython.Py_ssize_t, count)
    if not source.has(size):
        raise KaldiPyError("the data is cut short")
    numbers.values.resize(count)
    values, cell = numbers.values.data(), source.data + source.position + 7
    odd_sizes: cython.int = 0
    for index in range(count):
        odd_sizes |= cell[0] ^ 4
        memcpy(values + index, cell + 1, 4)
        cell += 5
    if odd_sizes:
        raise KaldiPyError("this is not a vector of 32-bit integers")
    source.position += size
    return 0


def read_int_vector(source: Source) -> IntVector:
    result: IntVector = IntVector.__new__(IntVector)
    value: cython.int = 0
    if source.peek() == 0:
        _read_binary(source, result)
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
        sink.append(b" ; ", 3)
    sink.size -= 2 * (count > 0)
    sink.put_char(ord("\n"))
