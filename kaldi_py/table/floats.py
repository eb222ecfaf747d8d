"""Single floats, and vectors of float pairs such as times, in tables."""

from __future__ import annotations

from _struct import iter_unpack, pack, unpack

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.native.sink import Sink
    from kaldi_py.native.source import Source

_LAYOUTS = {b"\0B\4": "<f", b"\0B\10": "<d"}


def write_float(sink: Sink, value: float, binary: bool) -> None:
    sink.write(pack("<3sf", b"\0B\4", value) if binary else b"%.7g \n" % value)


def read_float_pairs(source: Source) -> list[tuple[float, float]]:
    try:
        if source.peek() != 0:
            line = source.read_line()
            pairs = map(bytes.split, line.split(b";") if line.strip() else ())
            return [(float(first), float(second)) for first, second in pairs]
        if source.read(3) == b"\0B\4":
            fields = list(iter_unpack("<bfbf", source.read(10 * source.read_int())))
            if all(pair[::2] == (4, 4) for pair in fields):
                return [pair[1::2] for pair in fields]
    except ValueError:
        pass
    raise KaldiPyError("this is not a vector of pairs of numbers")


def read_float(source: Source) -> float:
    """Read a float32 or a float64, since Kaldi accepts both."""
    try:
        if source.peek() != 0:
            return unpack("<f", pack("<f", float(source.read_line())))[0]
        layout = _LAYOUTS[header := source.read(3)]
        return unpack(layout, source.read(header[2]))[0]
    except ValueError, KeyError, OverflowError:
        raise KaldiPyError("this is not a single number that float32 can hold") from None
