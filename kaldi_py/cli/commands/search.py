"""Find words and phrases anywhere in the lattices, with times and posteriors.

KEYWORDS has a word or phrase on each line, in any case, with or without an id such as KW-0001.
With references it also reports precision and recall; with their times, ATWV and MTWV.
"""

from __future__ import annotations

import os

from kaldi_py import log
from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option, decode_options
from kaldi_py.cli.command import UsageError
from kaldi_py.cluster.launcher import IN_PROCESS
from kaldi_py.table.outputs import print_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py search exp/tri1/graph exp/tri1/decode_dev keywords.txt --data data/dev"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("graph_dir", metavar="GRAPH", nargs="?", help="graph or lang directory, as for --graph")
    add("decode", metavar="DECODE", help="decode directory, with lat.N.gz")
    add("keywords", metavar="KEYWORDS", help="file of words and phrases")
    add("--data", metavar="DIR", help="data directory, for its segments and its references")
    add("--reference-times", metavar="FILE", help="CTM or RTTM of the references, for ATWV")
    add(
        "--min-posterior",
        type=float,
        metavar="P",
        help="leave out less likely hits (default: 0.01, or 0 for --format kaldi)",
    )
    add(
        "--format",
        choices=("text", "json", "kaldi"),
        default="text",
        help="kaldi is kws-search's: id utterance start-frame end-frame cost (default: text)",
    )
    add("--json", dest="format", action="store_const", const="json", help="same as --format json")
    add_output_option(parser)
    add("--model", metavar="FILE", help="final.mdl, for word times (default: beside the decode)")
    add("--frame-shift", type=float, metavar="S", help="seconds per frame (default: the model's)")
    add("--encoding", help="that of words.txt, such as gbk (default: UTF-8)")
    add("--cmd", default=IN_PROCESS, help="launcher of a job per lattice file, such as queue.pl")
    add_decode_options(parser, without=("decode_mbr", "beam"))


def run(arguments: argparse.Namespace) -> int:
    from kaldi_py.keywords.search.rendering import summary
    from kaldi_py.keywords.search.searching import search

    if arguments.graph_dir and arguments.graph:
        raise UsageError("give the graph once, as the first argument or as --graph")
    if os.path.isdir(arguments.keywords):
        raise UsageError(f"the last argument is the file of keywords, not {arguments.keywords}")
    arguments.graph = arguments.graph or arguments.graph_dir
    to_stdout = arguments.output == "-"
    names = "data reference_times min_posterior format output model frame_shift encoding cmd"
    result = search(
        arguments.decode,
        arguments.keywords,
        progress=not (to_stdout and os.isatty(1)),
        **{name: getattr(arguments, name) for name in names.split()},
        **decode_options(arguments),
    )
    (log.write if to_stdout else print_text)(summary(result))
    for note in result.notes:
        log.write(f"note: {note}\n")
    return 0
