"""Lattices as commands take them: decode directories, archive files or Kaldi specifiers."""

from __future__ import annotations

import argparse
import os
from contextlib import contextmanager

from kaldi_py import log
from kaldi_py.api.source import LatticeSource
from kaldi_py.cli.arguments.decode import decode_options
from kaldi_py.cli.tool_support.lattice_io import THIN_ARCS
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.recipe.lattice_files import once_each
from kaldi_py.recipe.outputs import OutputKind, check_output, mark_output
from kaldi_py.table.specifier import WriteSpecifier, is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from kaldi_py.lang.symbols import SymbolTable
    from kaldi_py.lattice.lattice import Lattice


LATTICES_HELP = "decode directory, archive or Kaldi specifier"
# What `add_decode_options` leaves out for a command that weighs paths and chooses no words.
NO_MBR = ("decode_mbr", "beam")
LATTICE_ARCHIVE = OutputKind("an archive of lattices", rb"\S+ (\xd6\xfd\xb2\x7e|\n)")
_SCRIPT = OutputKind("an scp", rb"\S+ .+:\d+\n")


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="final.mdl (default: the decode's own)")


def lattice_source(name: str, arguments: argparse.Namespace) -> LatticeSource:
    return LatticeSource(name, model=getattr(arguments, "model", None), **decode_options(arguments))


def symbols_or_hint(source: LatticeSource) -> SymbolTable | None:
    """Without a table, a line says why there will be word ids, and how to get words."""
    if lang := source.find_lang():
        return lang.symbols()
    try:
        source.lang()
    except KaldiPyError as reason:
        log.write(f"warning: word ids are shown: {reason}\n")
    return None


def map_lattices[Result](
    source: LatticeSource, work: Callable[[str, Lattice], Result | None]
) -> Iterator[tuple[str, Result]]:
    """Each key with its result, in order. None stands for a lattice with no complete path."""
    from kaldi_py.native.parallel import ordered_map

    def located_work(entry: tuple[str, str, Lattice]) -> tuple[str, Result | None]:
        path, key, lattice = entry
        try:
            return key, work(key, lattice)
        except KaldiPyError as error:
            raise error.within(path, key) from None

    any_done = False
    entries = once_each(source.entries(read_lattice))
    for key, result in ordered_map(
        located_work, entries, is_quick=lambda e: e[2].num_arcs < THIN_ARCS
    ):
        if result is None:
            log.write(f"warning: {printable(key)} is left out: it has no complete path\n")
        else:
            any_done = True
            yield key, result
    if not any_done:
        raise KaldiPyError(f"{source.name} has no lattice with a complete path")


def output_specifier(name: str) -> str:
    """`COMMAND lat.*.gz` with the output forgotten must not destroy the last input."""
    if is_specifier(name):
        return name
    if os.path.isfile(name):
        raise KaldiPyError(f"the output {name} exists; to replace it, write ark:{name}")
    return f"ark:{name}"


@contextmanager
def guarded_table(name: str, kind: OutputKind) -> Iterator[str]:
    """The wspecifier for an archive or specifier, whose files replace only our own of a kind."""
    wspecifier = name if is_specifier(name) else f"ark:{name}"
    specifier = WriteSpecifier(wspecifier)
    # With no archive, the scp is an input that lists where each entry goes.
    targets = {specifier.archive: kind, specifier.script: _SCRIPT} if specifier.archive else {}
    files = {path: kind for path, kind in targets.items() if path and path[0] != "|"}
    for path in files:
        check_output(path, files[path])
    yield wspecifier
    for path in filter(os.path.isfile, files):
        mark_output(path)
