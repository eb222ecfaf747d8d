"""Convert lattices to HTK SLF: a file KEY.lat.gz for each, or all on standard output.

A decoder's arcs do not begin and end with their words, so the lattices are word-aligned first,
with the model beside the decode and the word boundaries beside words.txt.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator

from kaldi_py import log
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.command import UsageError
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.interop.slf_writer import format_slf
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.align.aligner import LatticeAligner
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.recipe.staging import Staging
from kaldi_py.recipe.timing import UnknownTimes, find_timing
from kaldi_py.table.gzip_stream import new_deflater
from kaldi_py.table.outputs import Output, key_file_name

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py to-slf exp/tri1/decode_test slf/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("output", metavar="DIRECTORY", help="where to write, or - for standard output")
    given.add_words_option(parser)
    add(
        "--times",
        choices=("align", "keep", "none"),
        default="align",
        help="align the words (default), keep the times of aligned lattices, or write none",
    )
    add("--model", help="final.mdl (default: the one beside the decode)")
    add("--frame-shift", type=float, help="seconds (default: the model's; 0.01 with --times keep)")
    given.add_weight_options(parser)


def _timing(arguments: argparse.Namespace, words: str) -> tuple[LatticeAligner | None, float]:
    lattices, shift = arguments.lattices, arguments.frame_shift
    if arguments.times != "align":
        return None, 0.0 if arguments.times == "none" else 0.01 if shift is None else shift
    decode = lattices if os.path.isdir(lattices) else os.path.dirname(lattices) or "."
    try:
        timing = find_timing(os.path.dirname(words) or ".", decode, None, arguments.model, shift)
    except UnknownTimes as reason:
        raise KaldiPyError(f"{reason}; or give --times keep or --times none") from None
    return timing.aligner(), timing.frame_shift


def _converted(arguments: argparse.Namespace, words: str) -> Iterator[tuple[str, bytes]]:
    symbols = read_symbols(words)
    aligner, frame_shift = _timing(arguments, words)
    weights = given.chosen_weights(arguments.lattices, arguments)

    def convert(key: str, lattice: Lattice) -> tuple[bytes, str] | None:
        chosen, shift, problem = lattice, frame_shift, ""
        if aligner and (result := aligner.align(lattice)).has_times:
            chosen = result.lattice
        elif aligner:
            shift, problem = 0, result.reason
        text = format_slf(chosen, symbols, key, shift, *weights)
        if text and arguments.output != "-":
            deflater = new_deflater()
            text = deflater.compress(text) + deflater.flush()
        return (text, problem) if text else None

    done = untimed = 0
    for key, (text, problem) in given.map_named(arguments.lattices, convert):
        if problem:
            log.write(f"warning: {printable(key)} is written without times: {problem}\n")
        yield key, text
        done += 1
        untimed += bool(problem)
    if done == untimed:
        raise KaldiPyError(f"{arguments.lattices}: no lattice aligns; is the model the right one?")
    log.write(f"Converted {done} lattices.\n")


def run(arguments: argparse.Namespace) -> int:
    words = given.chosen_words(arguments.lattices, arguments)
    if words is None:
        raise UsageError("no words.txt lies beside the lattices; name it with --words")
    if arguments.output == "-":
        with Output("-") as output:
            for _, text in _converted(arguments, words):
                output.write(text + b"\n")
        return 0
    os.makedirs(arguments.output, exist_ok=True)
    with Staging(arguments.output) as staging:
        for key, text in _converted(arguments, words):
            staging.write(key_file_name(key, "lat.gz"), text)
    return 0
