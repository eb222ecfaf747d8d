"""Write per-frame confidences or posterior matrices, as Kaldi vectors or matrices.

A frame's confidence is the posterior of the pdf that the best path has there.
"""

from __future__ import annotations

import argparse

from kaldi_py import log
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.decode import add_decode_options
from kaldi_py.lang.transitions import read_transition_model
from kaldi_py.recipe.outputs import OutputKind
from kaldi_py.table.writer import TableWriter

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py frames exp/tri1/decode_test ark,scp:weights.ark,weights.scp"

_ARRAYS = OutputKind("an archive of vectors or matrices", rb"\S+ (\0BF[VM] | \[)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("output", metavar="OUT", help="archive or Kaldi specifier")
    add("--posteriors", action="store_true", help="write matrices with a column for each unit")
    add("--unit", choices=("pdf", "phone", "transition-id"), default="pdf", help="default pdf")
    given.add_model_option(parser)
    add_decode_options(parser, without=given.NO_MBR)


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.interop.frame_arrays import FrameArrays, write_array

    source = given.lattice_source(arguments.lattices, arguments)
    arrays = FrameArrays(read_transition_model(source.model()), arguments.unit)
    compute = arrays.posteriors if arguments.posteriors else arrays.confidences
    weighting = source.decoding.weighting
    results = given.map_lattices(source, lambda _, lattice: compute(weighting.apply(lattice)))
    done = 0
    with (
        given.guarded_table(arguments.output, _ARRAYS) as wspecifier,
        TableWriter(wspecifier, write_array) as writer,
    ):
        for key, array in results:
            writer.write(key, array)
            done += 1
    log.write(f"Wrote {done} utterances, at {weighting}.\n")
    return 0
