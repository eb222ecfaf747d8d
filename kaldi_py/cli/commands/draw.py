"""Draw a lattice or its confusion network, with posteriors and the best path marked.

SVG needs Graphviz: its `dot` on the PATH, or the [draw] extra. DOT needs nothing.
"""

from __future__ import annotations

import argparse
import os
from functools import partial

from kaldi_py.api.source import LatticeSource
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option
from kaldi_py.cli.arguments.transcription import encoding_name
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.recipe.outputs import OutputKind, write_output

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py draw exp/tri1/decode_test test00-0120 -o lattice.svg"

_FORMAT_OF = {"": "svg", ".svg": "svg", ".dot": "dot", ".gv": "dot"}
_PICTURE = OutputKind(
    "a picture of a lattice",
    rb"digraph lattice {\n  graph \[rankdir=LR ranksep=0.15|<\?xml.*<!-- Title: lattice Pages",
    signed=True,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("utterance", nargs="?", help="the key of the lattice (default: the first)")
    add_output_option(parser)
    add("--format", choices=("svg", "dot"), help="default: by the output's name, or else svg")
    add("--confusion", action="store_true", help="draw the confusion network")
    add("--alternatives", type=int, default=30, help="most arcs off the best path (default 30)")
    add("--first-word", type=int, default=1, help="where on the best path to begin (default 1)")
    add("--max-words", type=int, default=50, help="most words of the best path (default 50)")
    add("--encoding", type=encoding_name, default="utf-8", help="of the words (default UTF-8)")
    add_decode_options(parser)


def _find(source: LatticeSource, wanted: str | None) -> tuple[str, str, Lattice]:
    example = ""
    for path, key, lattice in source.entries(read_lattice):
        if wanted in (None, key):
            return path, key, lattice
        example = f"; one of its keys is {printable(key)}"
    raise KaldiPyError(f"{source.name} has no lattice {printable(wanted or 'at all')}{example}")


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.interop.drawing import draw

    form = arguments.format or _FORMAT_OF.get(os.path.splitext(arguments.output)[1].lower())
    if form is None:
        raise UsageError(f"{arguments.output}: name the output *.svg or *.dot, or give --format")
    source = given.lattice_source(arguments.lattices, arguments)
    decoding = source.decoding
    path, key, lattice = _find(source, arguments.utterance)
    title = f"{key}: posteriors at {decoding}"
    options = {n: getattr(arguments, n) for n in ("alternatives", "first_word", "max_words")}
    symbols = given.symbols_or_hint(source)
    spell = partial(symbols.decoded, encoding=arguments.encoding) if symbols else str
    try:
        weighted = decoding.weighting.apply(lattice)
        drawing = draw(
            weighted, spell, title, arguments.confusion, mbr_beam=decoding.mbr_beam, **options
        )
    except KaldiPyError as error:
        raise error.within(path, key) from None
    write_output(arguments.output, drawing.svg if form == "svg" else drawing.dot, _PICTURE)
    return 0
