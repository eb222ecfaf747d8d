"""The reading and writing that the lattice tools share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable, read_symbols
from kaldi_py.lattice.io import codec
from kaldi_py.lattice.weights import inverse_scale
from kaldi_py.native.sink import Sink
from kaldi_py.table.driver import TableDriver
from kaldi_py.table.int_vector import IntVector, write_int_vector
from kaldi_py.table.writer import TableWriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source

# Work on a lattice with fewer arcs takes less time than passing it to another thread.
THIN_ARCS = 300

_shown_words: SymbolTable | None = None


def show_words(symbols_path: str) -> None:
    """Have the writers below show words instead of ids on standard output."""
    global _shown_words
    _shown_words = read_symbols(symbols_path)


def lattice_reader(compact: bool) -> Callable[[Source], Lattice]:
    return codec.read_lattice if compact else codec.read_frame_lattice


def lattice_writer(wspecifier: str, compact: bool = True) -> TableWriter:
    write = codec.write_lattice if compact else codec.write_frame_lattice
    words = _shown_words
    if words is not None:
        return TableWriter(wspecifier, lambda sink, value, _: write(sink, value, False, words))
    return TableWriter(wspecifier, write)


def words_writer(wspecifier: str) -> TableWriter:
    """Open a table of word sequences, which are given as IntVectors."""
    words = _shown_words
    return TableWriter(wspecifier, write_int_vector if words is None else words.write_words)


def word_speller() -> Callable[[int], str]:
    """Return what spells a word id in an output that is plain text, such as a CTM."""
    return str if _shown_words is None else _shown_words.symbol


def words_logger(symbols_path: str) -> Callable[[str, IntVector], None]:
    """Return what --word-symbol-table asks for: a logger of each utterance's words."""
    if not symbols_path:
        return lambda key, words: None
    symbols, sink = read_symbols(symbols_path), Sink()

    def log_words(key: str, words: IntVector) -> None:
        try:
            symbols.write_words(sink, words)
        except KaldiPyError as error:
            raise error.within("the best path", key) from None
        log.write(f"{key} {sink.take().decode(errors='surrogateescape')}")

    return log_words


def chosen_acoustic_scale(acoustic_scale: float, inv_acoustic_scale: float) -> float:
    """Return the scale that the two options give. As in Kaldi, the inverse overrides."""
    if inv_acoustic_scale == 0:
        raise KaldiPyError("--inv-acoustic-scale cannot be 0")
    return acoustic_scale if inv_acoustic_scale == 1 else inverse_scale(inv_acoustic_scale)


def require_invertible(*scales: float) -> None:
    """Refuse scales that a tool could not undo after its work."""
    if not all(0 < abs(scale) < float("inf") for scale in scales):
        raise KaldiPyError("a scale cannot be 0 or infinite, because it has to be undone")


def lattice_driver(
    rspecifier: str, read: Callable[[Source], Lattice] = codec.read_lattice
) -> TableDriver:
    return TableDriver(rspecifier, read, lambda lattice: lattice.num_arcs < THIN_ARCS)


def rewrite_lattices(
    rspecifier: str, wspecifier: str, change: Callable[[Lattice], object], compact: bool = True
) -> TableDriver:
    """Apply an in-place change to every lattice, and return the finished driver."""

    def changed(lattice: Lattice) -> Lattice:
        change(lattice)
        return lattice

    driver = lattice_driver(rspecifier, lattice_reader(compact))
    driver.write(changed, lattice_writer(wspecifier, compact))
    return driver


def ratio(numerator: float, denominator: float) -> float:
    """Divide for a log line, giving NaN for an average over nothing."""
    return numerator / denominator if denominator else float("nan")
