"""Convert HTK SLF lattices to a Kaldi archive.

Scores become unscaled costs, as a decoder leaves them, and times become runs of a placeholder
transition-id. Sentence boundaries and !NULL become epsilons.
"""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator

from kaldi_py import log
from kaldi_py.cli.arguments.lattices import LATTICE_ARCHIVE, guarded_table
from kaldi_py.cli.command import UsageError
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.interop.slf_reader import read_slf
from kaldi_py.interop.slf_words import WordIds
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import once_each
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.outputs import write_file

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py from-slf slf/ lat.1.gz --graph data/lang"

_SUFFIX = r"\.(lat|slf|htk)(\.gz)?$"
_PLAIN_SCALES = {"lmscale": 1, "acscale": 1, "prscale": 1, "wdpenalty": 0}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="SLF", help="file, directory of *.lat and *.slf (.gz), or -")
    add("output", metavar="OUT", help="archive or Kaldi specifier")
    table = parser.add_mutually_exclusive_group(required=True)
    table.add_argument("--graph", "--words", help="the words.txt whose ids to use, or its folder")
    table.add_argument("--write-words", metavar="FILE", help="or number the words, into a new file")
    add("--map-oov", metavar="WORD", help="stands for the words that --graph lacks")
    add("--frame-shift", type=float, default=0.01, help="seconds; 0 drops times (default 0.01)")
    add("--apply-scales", action="store_true", help="apply the header's scales and penalty")


def _files(names: list[str]) -> Iterator[str]:
    for name in names:
        if not os.path.isdir(name):
            yield name
        elif found := [f for f in os.listdir(name) if re.search(_SUFFIX, f) and f[:2] != "._"]:
            yield from (os.path.join(name, file) for file in sorted(found, key=_stem))
        else:
            raise KaldiPyError(f"{name} holds no *.lat, *.slf or *.htk files, plain or gzipped")


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path).removesuffix(".gz"))[0]


def _key(utterance: str, path: str) -> str:
    """HTK's decoders put the path of the features in UTTERANCE, and name the file after them."""
    stem = _stem(path)
    return "_".join((stem if not utterance or _stem(utterance) == stem else utterance).split())


def _entries(
    arguments: argparse.Namespace, words: WordIds, unapplied: set[str]
) -> Iterator[tuple[str, str, Lattice]]:
    for path in _files(arguments.inputs):
        source = open_input(path) if path == "-" else open_file(path)
        for header, core in read_slf(source, words, arguments.frame_shift, arguments.apply_scales):
            unapplied |= {f"{n}={header[n]:g}" for n, v in _PLAIN_SCALES.items() if header[n] != v}
            yield path, _key(header["utterance"], path), core


def run(arguments: argparse.Namespace) -> int:
    if arguments.write_words and arguments.map_oov:
        raise UsageError("--map-oov is for use with --graph")
    if arguments.write_words and os.path.isfile(arguments.write_words):
        raise KaldiPyError(f"{arguments.write_words} exists; remove it, or use it with --graph")
    words = WordIds(arguments.graph and LangDir(arguments.graph).symbols(), arguments.map_oov)
    done = 0
    unapplied: set[str] = set()
    with (
        guarded_table(arguments.output, LATTICE_ARCHIVE) as wspecifier,
        lattice_writer(wspecifier) as writer,
    ):
        for _, key, lattice in once_each(_entries(arguments, words, unapplied)):
            writer.write(key, lattice)
            done += 1
        if arguments.write_words:
            write_file(arguments.write_words, words.listing())
    log.write(f"Converted {done} lattices.\n")
    if unapplied and not arguments.apply_scales:
        log.write(f"Costs are unscaled; the headers say {printable(' '.join(sorted(unapplied)))}\n")
    if words.unknown:
        examples = printable(" ".join(sorted(words.unknown)))
        log.write(f"{len(words.unknown)} distinct words became {arguments.map_oov}: {examples}\n")
    return 0
