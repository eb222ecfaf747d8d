"""Seeded damage that mostly keeps a file's structure, so that it gets past the first check."""

import gzip
import re
import struct
from collections.abc import Callable
from random import Random

_INTEGERS = [0, 1, 2, 3, 5, 7, 8, 9, 14, 15, 255, 4000, -1, -2, -(2**31), 2**31 - 1, 2**31 - 2]
_INTEGERS += [2**24, 2**30, 2**31, 2**32 + 1, 2**62, 2**63 - 1, 10**30]
FLOATS = ["0.0", "-0.0", "nan", "inf", "-inf", "3e38", "-3e38", "1e30", "-1e30", "1e8", "-40.5"]
FLOATS += ["1e-45", "1e-9"]
_NUMBERS = [*FLOATS, "1e308", "1e999", "0x10", "1_0", "1e", ".", "-", "\u0663", "9" * 5000]
_INSERTS = [b"\0", b"\0B", b"\n", b"\r", b"\n\n", b" ", b"\t", b"\xff", b"\xef\xbb\xbf", b"\xe4"]
_INSERTS += ["\u3000".encode(), b"x" * 300, *(bytes([mark]) for mark in b"\\\"'{}()[]/,_=:<#")]

Change = Callable[[Random, bytes], bytes]


def _replace(rng: Random, data: bytes, pattern: bytes, new: bytes) -> bytes:
    """One of the pattern's matches, or of its group's."""
    found = list(re.finditer(pattern, data, re.DOTALL))
    if not found:
        return data
    match = rng.choice(found)
    start, end = match.span(match.lastindex or 0)
    return data[:start] + new + data[end:]


def _integer(rng: Random) -> int:
    return rng.choice(_INTEGERS) if rng.random() < 0.5 else rng.randrange(20)


def _text_integer(rng: Random, data: bytes) -> bytes:
    return _replace(rng, data, rb"(?<![\d.a-z])\d+(?![\d.])", b"%d" % _integer(rng))


def _text_float(rng: Random, data: bytes) -> bytes:
    return _replace(rng, data, rb"-?\d+\.\d+", rng.choice(FLOATS).encode())


def _text_number(rng: Random, data: bytes) -> bytes:
    return _replace(rng, data, rb"-?[\d.]+", rng.choice(_NUMBERS).encode())


def _field(rng: Random, data: bytes) -> bytes:
    return _replace(rng, data, rb"\S+", rng.choice([b"", *data.split()]))


def _line(rng: Random, data: bytes) -> bytes:
    """Drop, repeat or move one."""
    lines = data.split(b"\n")
    line = lines.pop(rng.randrange(len(lines)))
    for _ in range(rng.randrange(3)):
        lines.insert(rng.randint(0, len(lines)), line)
    return b"\n".join(lines)


def _binary_integer(rng: Random, data: bytes) -> bytes:
    size = rng.choice((4, 4, 8))
    new = (_integer(rng) % 256**size).to_bytes(size, "little")
    return _replace(rng, data, rb"(?=([\1-\x7f]\0{%d}))" % (size - 1), new)


def _binary_float(rng: Random, data: bytes) -> bytes:
    """The last byte of a float of ordinary size is one of a few."""
    new = struct.pack("<f", float(rng.choice(FLOATS)))
    return _replace(rng, data, rb"(?=(...[\x3e-\x41\xbe-\xc1\x7f]))", new)


def _flip(rng: Random, data: bytes) -> bytes:
    at = rng.randint(0, len(data))
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
    return data[:at] + flipped + data[at + 1 :]


def _splice(rng: Random, data: bytes) -> bytes:
    """Cut the end off, or exchange a few bytes for others."""
    at, origin = rng.randint(0, len(data)), rng.randint(0, len(data))
    new = rng.choice([b"", rng.choice(_INSERTS), data[origin : origin + rng.randrange(40)]])
    return data[:at] + new + data[at + rng.choice((0, 0, 1, 4, 20, len(data))) :]


_OF_TEXT: list[Change] = [*[_text_integer, _text_float, _line] * 2, _text_number, _field]
_OF_BINARY: list[Change] = [_binary_integer, _binary_integer, _binary_float] * 2


def damage(rng: Random, data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b") and rng.random() < 0.9:
        return gzip.compress(damage(rng, gzip.decompress(data)), 1, mtime=0)
    changes = [*(_OF_BINARY if b"\0" in data else _OF_TEXT), _flip, _splice]
    damaged = data
    while damaged == data or rng.random() < 0.4:
        damaged = rng.choice(changes)(rng, damaged)
    return damaged
