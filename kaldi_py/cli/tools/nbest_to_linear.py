"""Split single-path lattices into alignments, words, graph costs and acoustic costs."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import words_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.table.floats import write_float
from kaldi_py.table.int_vector import IntVector, write_int_vector
from kaldi_py.table.reader import read_table
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: paths"
EXAMPLE = "nbest-to-linear ark:nbest.lats ark:1.ali ark,t:1.words ark,t:1.graph ark,t:1.acoustic"

_NO_PATH = IntVector(), IntVector(), float("inf"), float("inf")


def run(
    nbest_rspecifier: str,
    alignments_wspecifier: str,
    words_wspecifier: str = "",
    graph_cost_wspecifier: str = "",
    acoustic_cost_wspecifier: str = "",
) -> int:
    entries = read_table(nbest_rspecifier, read_lattice_as_stored)
    done = failed = 0
    with (
        TableWriter(alignments_wspecifier, write_int_vector) as alignments,
        words_writer(words_wspecifier) as transcripts,
        TableWriter(graph_cost_wspecifier, write_float) as graph_costs,
        TableWriter(acoustic_cost_wspecifier, write_float) as acoustic_costs,
    ):
        for key, lattice in entries:
            try:
                words, ids, graph, acoustic = (
                    _NO_PATH if lattice.start < 0 else linear_parts(lattice)
                )
            except KaldiPyError as error:
                log.warn(f"No output for {key}: {error}; use lattice-to-nbest or lattice-1best")
                failed += 1
                continue
            alignments.write(key, ids)
            transcripts.write(key, words)
            graph_costs.write(key, graph)
            acoustic_costs.write(key, acoustic)
            done += 1
    log.info(f"Done {done} n-best entries, {failed} had errors.")
    return 0 if done else 1
