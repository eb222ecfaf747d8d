"""A growing byte buffer that compiled formatters write into directly."""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import PyBUF_READ
from cython.cimports.cpython.memoryview import PyMemoryView_FromMemory
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@cython.final
@cython.cclass
class Sink:
    if TYPE_CHECKING:
        data: Any
        size: int
        capacity: int

    def __dealloc__(self) -> None:
        free(self.data)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self, count: cython.Py_ssize_t) -> cython.int:
        """Make room for `count` bytes at `data + size`. The caller fills it and advances `size`."""
        if self.size + count >= self.capacity:
            capacity = self.size + self.size // 2 + count + 256
            grown = cython.cast(cython.p_char, realloc(self.data, capacity))
            if not grown:
                with cython.gil:
                    raise MemoryError
            self.data, self.capacity = grown, capacity
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def append(self, text: cython.p_const_char, count: cython.Py_ssize_t) -> cython.int:
        if count > 0:
            self.reserve(count)
            memcpy(self.data + self.size, text, count)
            self.size += count
        return 0

    @cython.ccall
    def write(self, text: bytes) -> Any:
        self.append(text, len(text))

    @cython.ccall
    def write_text(self, text: str) -> Any:
        self.write(text.encode("utf-8", "surrogateescape"))

    def truncate(self, size: cython.Py_ssize_t) -> None:
        self.size = max(0, min(self.size, size))

    def take(self) -> bytes:
        """The content, leaving the buffer empty."""
        content = self.data[: self.size] if self.size else b""
        self.size = 0
        return content

    def drain(self, write: Any) -> None:
        """Lend the content to `write` without copying it, leaving the buffer empty."""
        size, self.size = self.size, 0
        if size:
            write(PyMemoryView_FromMemory(self.data, size, PyBUF_READ))
