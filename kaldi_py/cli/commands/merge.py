"""Merge lattices into one archive, keeping every utterance that any of the inputs has.

An utterance gets the best path of each word sequence in any of its lattices. The output is the last
argument, or -o. To replace an archive that is the last argument, give it as ark:FILE.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from math import inf

from kaldi_py import log
from kaldi_py.cli.arguments.lattices import (
    LATTICE_ARCHIVE,
    LATTICES_HELP,
    guarded_table,
    output_specifier,
)
from kaldi_py.cli.tool_support.lattice_groups import read_checked
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError, some_keys
from kaldi_py.lattice.combine.merging import merge
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.progress import Progress
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.outputs import OutputKind
from kaldi_py.table.driver import TableDriver
from kaldi_py.table.reader import ExhaustiveLookup
from kaldi_py.table.specifier import is_specifier

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py merge exp/tri1/decode_test exp/tri2/decode_test -o merged.gz"

# Signed, because ark:FILE is the way to ask that any archive be replaced.
_NAMED_ARCHIVE = OutputKind("an archive of lattices", LATTICE_ARCHIVE.start, signed=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="LATTICES", nargs="+", help=LATTICES_HELP)
    parser.add_argument("-o", "--output", metavar="FILE", help="archive or specifier to write")


def _require_same_words(inputs: list[str]) -> None:
    """Word ids are merged as they are. An archive in a decode directory has that one's words."""
    folders = (name if os.path.isdir(name) else os.path.dirname(name) for name in inputs)
    decodes = [DecodeDir(folder) for folder in folders if os.path.isdir(folder)]
    langs = list(filter(None, (decode.find_lang() for decode in decodes if decode.has_lattices)))
    for lang in langs[1:]:
        texts = sorted([lang.symbols().text, langs[0].symbols().text], key=len)
        if not texts[1].startswith(texts[0]):
            raise KaldiPyError(
                f"{langs[0].words_path} and {lang.words_path} differ, so the lattices' word ids "
                "do; kaldi-py combine matches words by spelling"
            )


def _table(name: str) -> ExhaustiveLookup[Lattice]:
    entries = None
    if os.path.isdir(name):
        entries = ((key, lattice) for _, key, lattice in DecodeDir(name).lattices(read_checked))
    return ExhaustiveLookup(name if is_specifier(name) else f"ark:{name}", read_checked, entries)


def _groups(tables: list[ExhaustiveLookup[Lattice]]) -> Iterator[tuple[str, list[Lattice | None]]]:
    """The first table's keys, then each later one's new keys."""
    for place, table in enumerate(tables):
        for key, lattice in table.rest():
            yield key, [*[None] * place, lattice, *(t.get(key) for t in tables[place + 1 :])]


def run(arguments: argparse.Namespace) -> int:
    inputs, output, kind = arguments.names, arguments.output, LATTICE_ARCHIVE
    if output is None:
        output, kind = output_specifier(inputs.pop()), _NAMED_ARCHIVE
    if len(inputs) < 2:
        raise KaldiPyError("give at least two inputs, and then the output")
    _require_same_words(inputs)
    tables = list(map(_table, inputs))
    driver = TableDriver(f"ark:{tables[0].name}", read_checked, entries=_groups(tables))
    partial, beams = 0, {}
    with (
        guarded_table(output, kind) as wspecifier,
        lattice_writer(wspecifier) as writer,
        Progress("Merging") as progress,
    ):
        results = driver.map(lambda group: (None in group, *merge(group, quick=True)), True)
        for key, (is_partial, merged, exact_beam) in results:
            writer.write(key, merged)
            partial += is_partial
            if exact_beam < inf:
                beams[key] = exact_beam
            progress()
        if not driver.done:
            raise KaldiPyError("the archives hold no lattices")
    log.write(f"Merged {driver.done} utterances; {partial} were not in all {len(inputs)} inputs.\n")
    if beams:
        log.write(
            f"  In {len(beams)} ({some_keys(list(beams))}), word sequences that cost over "
            f"{min(beams.values()):.1f} more than the best, at acoustic scale 0.1, may keep a "
            "dearer path beside their cheapest.\n"
        )
    return 0
