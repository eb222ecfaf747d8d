"""Gzip files, inflated and deflated in process."""

from __future__ import annotations

from isal import igzip_lib

from kaldi_py.errors import StreamError
from kaldi_py.native.source import reset_vector_unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_PACKED_CHUNK = 1 << 17
_INFLATED_CHUNK = 1 << 19


def inflate(path: str) -> Iterator[bytes]:
    """Yield the content of a gzip file's members in pieces. Damage of any kind is an error."""
    with open(path, "rb", buffering=0) as file:
        packed = file.read(_PACKED_CHUNK)
        if not packed:
            raise StreamError(f"{path}: the file has zero bytes, so it was never written")
        while packed:
            member = igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)
            while not member.eof:
                at_end = False
                if member.needs_input and not packed:
                    packed = file.read(_PACKED_CHUNK)
                    at_end = not packed
                try:
                    piece = member.decompress(packed, _INFLATED_CHUNK)
                except igzip_lib.IsalError as error:  # type: ignore[misc]
                    raise StreamError(f"{path}: not gzip, or damaged ({error})") from None
                reset_vector_unit()
                packed = b""
                if piece:
                    yield piece
                elif at_end and not member.eof:
                    raise StreamError(f"{path}: the gzip file is cut short")
            # Zeros after a member are padding, as gunzip has it.
            packed = member.unused_data.lstrip(b"\0")
            while not packed and (more := file.read(_PACKED_CHUNK)):
                packed = more.lstrip(b"\0")


def new_deflater() -> Any:
    from isal import isal_zlib

    return isal_zlib.compressobj(wbits=31)
