"""Convert lattices to HTK SLF: a file KEY.lat.gz for each, or all on standard output.

A decoder's arcs do not begin and end with their words, so the lattices are word-aligned first,
with the model beside the decode and the word boundaries beside words.txt.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from kaldi_py import log
from kaldi_py.api.source import LatticeSource
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.decode import add_decode_options
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.interop.slf_writer import format_slf
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.timing import Timing, timing_of
from kaldi_py.table.gzip_stream import new_deflater
from kaldi_py.table.outputs import Output, key_file_name

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py to-slf exp/tri1/decode_test slf/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("output", metavar="DIRECTORY", help="where to write, or - for standard output")
    add(
        "--times",
        choices=("align", "keep", "none"),
        default="align",
        help="align the words (default), keep the times of aligned lattices, or write none",
    )
    given.add_model_option(parser)
    add("--frame-shift", type=float, help="seconds (default: the model's; 0.01 with --times keep)")
    add_decode_options(parser, without=given.NO_MBR)


def _timing(source: LatticeSource, arguments: argparse.Namespace) -> tuple[Timing | None, float]:
    shift = arguments.frame_shift
    if arguments.times != "align":
        return None, 0.0 if arguments.times == "none" else 0.01 if shift is None else shift
    try:
        timing = timing_of(source.system(), shift)
    except KaldiPyError as reason:
        raise KaldiPyError(f"{reason}; or give --times keep or --times none") from None
    return timing, timing.frame_shift


def _converted(arguments: argparse.Namespace) -> Iterator[tuple[str, bytes]]:
    source = given.lattice_source(arguments.lattices, arguments)
    symbols, weighting = source.lang().symbols(), source.decoding.weighting
    timing, frame_shift = _timing(source, arguments)
    aligner = timing.aligner() if timing else None

    def convert(key: str, lattice: Lattice) -> tuple[bytes, str] | None:
        chosen, shift, problem = lattice, frame_shift, ""
        if aligner and (result := aligner.align(lattice)).has_times:
            chosen = result.lattice
        elif aligner:
            shift, problem = 0, result.reason
        text = format_slf(chosen, symbols, key, shift, weighting.lm_weight, weighting.penalty)
        if text and arguments.output != "-":
            deflater = new_deflater()
            text = deflater.compress(text) + deflater.flush()
        return (text, problem) if text else None

    done = untimed = 0
    for key, (text, problem) in given.map_lattices(source, convert):
        if problem:
            log.write(f"warning: {printable(key)} is written without times: {problem}\n")
        yield key, text
        done += 1
        untimed += bool(problem)
    if done == untimed:
        raise KaldiPyError(f"{arguments.lattices}: no lattice aligns; is the model the right one?")
    log.write(f"Converted {done} lattices.\n")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output == "-":
        with Output("-") as output:
            for _, text in _converted(arguments):
                output.write(text + b"\n")
        return 0
    with Publication(arguments.output, create=True) as publication:
        files = publication.step("slf", "to-slf")
        for key, text in _converted(arguments):
            files.write(key_file_name(key, "lat.gz"), text)
        # Several decodes may be converted into one directory.
        files.keep(files.earlier.files if files.earlier else ())
    return 0
