"""Merge lattice archives into one, keeping every utterance that any of them has.

An utterance gets the best path of each word sequence in any of its lattices. Each argument is a
Kaldi specifier or the name of an archive. To replace an existing file, give it as ark:FILE.
"""

from __future__ import annotations

import argparse

from kaldi_py import log
from kaldi_py.cli.arguments.lattices import output_specifier
from kaldi_py.cli.tool_support.lattice_groups import driver_of_all, warn_repeats
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.merging import merge
from kaldi_py.table.specifier import is_specifier

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py merge tri1/lat.1.gz tri2/lat.1.gz merged.gz"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="lattices to read")
    parser.add_argument("others", metavar="B", nargs="+", help="more lattices to read")
    parser.add_argument("output", metavar="OUT", help="where to write")


def _specifier(name: str) -> str:
    return name if is_specifier(name) else f"ark:{name}"


def run(arguments: argparse.Namespace) -> int:
    output = output_specifier(arguments.output)
    inputs = [_specifier(name) for name in (arguments.first, *arguments.others)]
    driver = driver_of_all(inputs)
    done = partial = 0
    with lattice_writer(output) as writer:
        for key, (missing, (merged, distinct)) in driver.map(lambda g: (None in g, merge(g)), True):
            if not distinct:
                warn_repeats(key)
            writer.write(key, merged)
            done += 1
            partial += bool(missing)
        if not done:
            raise KaldiPyError("the archives hold no lattices")
    log.write(f"Merged {done} utterances; {partial} were not in all {len(inputs)} archives.\n")
    return 0
