"""Write per-frame confidences or posterior matrices, as Kaldi vectors or matrices.

A frame's confidence is the posterior of the pdf that the best path has there. They are saved
through kaldiio, which is the [kaldiio] extra.
"""

from __future__ import annotations

import argparse
import os

from kaldi_py import log
from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.command import UsageError
from kaldi_py.lang.transitions import read_transition_model

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py frames exp/tri1/decode_test ark,scp:weights.ark,weights.scp"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lattices", help=given.LATTICES_HELP)
    add("output", metavar="OUT", help="archive or Kaldi specifier")
    add("--posteriors", action="store_true", help="write matrices with a column for each unit")
    add("--unit", choices=("pdf", "phone", "transition-id"), default="pdf", help="default pdf")
    add("--model", help="final.mdl (default: the one beside the decode)")
    given.add_weight_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.interop.array_tables import array_writer
    from kaldi_py.interop.frame_arrays import FrameArrays

    model = arguments.model or os.path.normpath(f"{arguments.lattices}/../final.mdl")
    if not arguments.model and not (os.path.isdir(arguments.lattices) and os.path.isfile(model)):
        raise UsageError("no final.mdl lies beside the lattices; name it with --model")
    arrays = FrameArrays(read_transition_model(model), arguments.unit)
    compute = arrays.posteriors if arguments.posteriors else arrays.confidences
    lm_weight, penalty = given.chosen_weights(arguments.lattices, arguments)

    results = given.map_named(
        arguments.lattices, lambda _, lattice: compute(given.weigh(lattice, lm_weight, penalty))
    )
    done = 0
    with array_writer(given.output_specifier(arguments.output)) as writer:
        for key, array in results:
            writer.write(key, array)
            done += 1
    log.write(f"Wrote {done} utterances, at LM weight {lm_weight:g} and penalty {penalty:g}.\n")
    return 0
