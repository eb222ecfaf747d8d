"""To and from the objects of pywrapfst, OpenFst's own bindings, through their binary form."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.extras import import_extra
from kaldi_py.fst.format import read_whole_fst, write_fst
from kaldi_py.interop.acceptors import from_fst, to_acceptor
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes


def _bindings() -> Any:
    return import_extra("pywrapfst", "openfst", "conversion to and from OpenFst")


@lru_cache(maxsize=2)
def _their_symbols(symbols: SymbolTable) -> Any:
    """The whole table, since OpenFst refuses to combine FSTs whose tables differ."""
    table = _bindings().SymbolTable()
    for symbol, number in symbols.ids().items():
        spelling = symbol.encode(errors="surrogateescape").decode(errors="backslashreplace")
        table.add_symbol(spelling, number)
    return table


def _our_symbols(table: Any) -> SymbolTable:
    lines = []
    for number, symbol in table:
        if len(symbol.encode().split()) != 1:
            raise KaldiPyError(f"the FST's symbol '{printable(symbol)}' is not one word")
        lines.append(f"{symbol} {number}\n")
    return SymbolTable("".join(lines).encode(), "the FST's output symbols")


def to_pywrapfst(lattice: Lattice, symbols: SymbolTable | None) -> Any:
    """A mutable tropical acceptor whose weights sum the two costs. Uses up the lattice."""
    if symbols and (aliases := symbols.aliases()):
        # OpenFst's tables give a spelling one id.
        relabel(lattice, {word: word for word in symbols.numbers()} | aliases)
    sink = Sink()
    write_fst(sink, to_acceptor(lattice))
    fst = _bindings().Fst.read_from_string(sink.take())
    if symbols:
        fst.set_input_symbols(_their_symbols(symbols))
        fst.set_output_symbols(_their_symbols(symbols))
    return fst


def from_pywrapfst(fst: Any, symbols: SymbolTable | None) -> tuple[Lattice, SymbolTable | None]:
    """Of any layout and arc type. Without `symbols`, they are the FST's output symbols."""
    bindings = _bindings()
    if not isinstance(fst, bindings.Fst):
        raise TypeError(f"expected a pywrapfst or pynini FST, not {type(fst).__name__}")
    plain = bindings.arcmap(fst, map_type="to_std")
    plain.set_input_symbols(None).set_output_symbols(None)
    lattice = from_fst(read_whole_fst(open_bytes(plain.write_to_string(), "the FST")))
    if symbols is None and (table := fst.output_symbols()) is not None:
        symbols = _our_symbols(table)
    return lattice, symbols
