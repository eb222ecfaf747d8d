"""Draw a lattice or its confusion network, with posteriors and the best path marked.

SVG needs Graphviz: its `dot` on the PATH, or the [draw] extra. DOT needs nothing.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable

from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.transcription import encoding_name
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.recipe.lattice_files import named_lattices
from kaldi_py.table.outputs import print_text, write_unless_input

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py draw exp/tri1/decode_test test00-0120 -o lattice.svg"

_FORMAT_OF = {"": "svg", ".svg": "svg", ".dot": "dot", ".gv": "dot"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("utterance", nargs="?", help="the key of the lattice (default: the first)")
    add("-o", "--output", default="-", help="file to write (default: standard output)")
    add("--format", choices=("svg", "dot"), help="default: by the output's name, or else svg")
    add("--confusion", action="store_true", help="draw the confusion network")
    given.add_words_option(parser)
    given.add_weight_options(parser)
    add("--alternatives", type=int, default=30, help="most arcs off the best path (default 30)")
    add("--first-word", type=int, default=1, help="where on the best path to begin (default 1)")
    add("--max-words", type=int, default=50, help="most words of the best path (default 50)")
    add("--encoding", type=encoding_name, default="utf-8", help="of the words (default UTF-8)")


def _find(lattices: str, wanted: str | None) -> tuple[str, str, Lattice]:
    example = ""
    for path, key, lattice in named_lattices([lattices], read_lattice_without_ids):
        if wanted in (None, key):
            return path, key, lattice
        example = f"; one of its keys is {printable(key)}"
    raise KaldiPyError(f"{lattices} has no lattice {printable(wanted or 'at all')}{example}")


def _speller(words: str | None, encoding: str) -> Callable[[int], str]:
    if words is None:
        return str
    symbols = read_symbols(words)
    return lambda word: symbols.decoded(word, encoding)


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.interop.drawing import draw

    form = arguments.format or _FORMAT_OF.get(os.path.splitext(arguments.output)[1].lower())
    if form is None:
        raise UsageError(f"{arguments.output}: name the output *.svg or *.dot, or give --format")
    lm_weight, penalty = given.chosen_weights(arguments.lattices, arguments)
    spell = _speller(given.chosen_words(arguments.lattices, arguments), arguments.encoding)
    path, key, lattice = _find(arguments.lattices, arguments.utterance)
    given.weigh(lattice, lm_weight, penalty)
    title = f"{key}: posteriors at LM weight {lm_weight:g} and penalty {penalty:g}"
    size = arguments.alternatives, arguments.first_word, arguments.max_words
    try:
        drawing = draw(lattice, spell, title, arguments.confusion, *size)
    except KaldiPyError as error:
        raise error.within(path, key) from None
    picture = drawing.svg if form == "svg" else drawing.dot
    if arguments.output == "-":
        print_text(picture)
    else:
        write_unless_input(arguments.output, picture)
    return 0
