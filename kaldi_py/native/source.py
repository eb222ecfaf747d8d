"""A buffered input that compiled parsers look into directly."""

from __future__ import annotations

import _io
import posix

import cython
from cython.cimports.cpython.buffer import PyBUF_WRITE
from cython.cimports.cpython.memoryview import PyMemoryView_FromMemory
from cython.cimports.kaldi_py.native.numbers import is_space
from cython.cimports.kaldi_py.native.simd import wide_loop
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memchr, memcmp, memmove, memset

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_ENTRY_BYTES = cython.declare(cython.Py_ssize_t, 2_000_000_000)
MAX_KEY_BYTES = cython.declare(cython.Py_ssize_t, 65536)
# Zeros kept after the data, so that a parser may load a whole word at the last byte.
PADDING = cython.declare(cython.Py_ssize_t, 16)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _increment(values: cython.p_int) -> wide_loop:
    for index in range(16):
        values[index] += 1


@cython.ccall
def reset_vector_unit() -> None:
    """Call this after ISA-L has worked in a thread.

    Its routines leave the upper halves of the vector registers in use, which makes all later SSE
    code of the thread up to four times slower. Any compiled AVX loop ends by clearing them.
    """
    values = cython.declare(cython.int[16])
    memset(values, 0, 16 * 4)
    _increment(values)


@cython.final
@cython.cclass
class Source:
    """The unread bytes are `data[position:end]`. A call that may read can move `data`."""

    if TYPE_CHECKING:
        data: cython.p_char

    def __init__(self, stream: Any, name: str) -> None:
        """Read from a `stream` that has `readinto` and `close`."""
        self.stream = stream
        self.name = name
        self.position = self.end = self.capacity = 0
        self.read_size = 4096
        self.ended = False

    def __dealloc__(self) -> None:
        free(self.data)

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.stream.close()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def has(self, count: cython.Py_ssize_t) -> cython.bint:
        """Read until `count` unread bytes are at hand. False if the input ends first."""
        if self.end - self.position < count and not self.ended:
            with cython.gil:
                self.refill(count)
        return self.end - self.position >= count

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def refill(self, count: cython.Py_ssize_t) -> cython.int:
        if count > MAX_ENTRY_BYTES:
            raise KaldiPyError("the entry claims more than the limit of 2 GB")
        # The buffer grows with the bytes that arrive, never with a count that they claim.
        while self.end - self.position < count and not self.ended:
            check_stop()
            if self.position > 0:
                self.end -= self.position
                memmove(self.data, self.data + self.position, self.end)
                self.position = 0
            if self.end + self.read_size + PADDING > self.capacity:
                capacity = self.end + self.end // 2 + self.read_size + PADDING
                grown = cython.cast(cython.p_char, realloc(self.data, capacity))
                if not grown:
                    raise MemoryError
                self.data, self.capacity = grown, capacity
            room = PyMemoryView_FromMemory(self.data + self.end, self.read_size, PyBUF_WRITE)
            arrived: cython.Py_ssize_t = self.stream.readinto(room)
            self.ended = arrived == 0
            self.end += arrived
            memset(self.data + self.end, 0, PADDING)
            self.read_size = min(self.read_size * 2, 1 << 18)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def line_end(self, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Return the offset of the first newline from `offset` on, or of the input's end."""
        while self.has(offset + 1):
            unread = self.data + self.position
            found = memchr(unread + offset, ord("\n"), self.end - self.position - offset)
            if found:
                return cython.cast(cython.p_char, found) - unread
            offset = self.end - self.position
        return self.end - self.position

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def next_key(self) -> cython.Py_ssize_t:
        """Move to the next archive key and return its length, or 0 at the end."""
        while self.has(1):
            first: cython.uchar = self.data[self.position]
            if is_space(first):
                self.position += 1
            elif (
                first == 0xEF
                and self.has(3)
                and memcmp(self.data + self.position, b"\xef\xbb\xbf", 3) == 0
            ):
                self.position += 3
            else:
                break
        length: cython.Py_ssize_t = 0
        at_hand = min(self.end - self.position, MAX_KEY_BYTES)
        while (
            length < at_hand and cython.cast(cython.uchar, self.data[self.position + length]) > 32
        ):
            length += 1
        while self.has(length + 1) and not is_space(self.data[self.position + length]):
            byte: cython.uchar = self.data[self.position + length]
            length += 1
            if byte < 32 or length > MAX_KEY_BYTES:
                with cython.gil:
                    raise KaldiPyError(_not_a_key(self.data[self.position : self.end][:length]))
        return length

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_key(self, length: cython.Py_ssize_t) -> cython.int:
        """Step over the key that `next_key` found, and the one space or tab after it."""
        self.position += length
        if self.position < self.end and self.data[self.position] in b" \t":
            self.position += 1
        return 0

    def read_key(self) -> str | None:
        length = self.next_key()
        if length == 0:
            return None
        key = self.data[self.position : self.position + length].decode("utf-8", "surrogateescape")
        self.skip_key(length)
        return key

    @cython.ccall
    @cython.exceptval(-2, check=False)
    def peek(self) -> cython.int:
        """Return the next byte, or -1 at the end."""
        return cython.cast(cython.uchar, self.data[self.position]) if self.has(1) else -1

    @cython.ccall
    def read(self, count: cython.Py_ssize_t) -> bytes:
        """Read exactly `count` bytes."""
        if count < 0:
            raise KaldiPyError(f"the data is damaged: it gives a length of {count}")
        if not self.has(count):
            raise KaldiPyError("the data is cut short")
        self.position += count
        return self.data[self.position - count : self.position] if count else b""

    def read_int(self, size: int = 4) -> int:
        """Read a raw little-endian signed integer."""
        return int.from_bytes(self.read(size), "little", signed=True)

    @cython.ccall
    def read_line(self) -> bytes:
        """Read the rest of the line, and return it without its newline."""
        line = self.read(self.line_end(0))
        self.position = min(self.position + 1, self.end)
        return line

    def read_all(self) -> bytes:
        stream = self.stream
        if (
            isinstance(stream, _io.FileIO)
            and posix.fstat(stream.fileno()).st_size < MAX_ENTRY_BYTES
        ):
            # Straight into the result: fresh memory costs more than reading into it.
            self.ended = True
            return self.read_buffered() + stream.readall()
        while not self.ended:
            self.has(self.end - self.position + 1)
        return self.read_buffered()

    def read_buffered(self) -> bytes:
        """Return what has arrived so far, even from an input that then failed."""
        return self.read(self.end - self.position)


def _not_a_key(start: bytes) -> str:
    if start.startswith(b"\x1f"):
        return "this is gzip data; name the file *.gz or read it through gunzip -c"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "the text is UTF-16; save it as UTF-8"
    return f"this is not a Kaldi archive, or it is damaged: '{printable(start, 30)}' is not a key"
