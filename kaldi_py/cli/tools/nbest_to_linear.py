"""Split single-path lattices into alignments, words, graph costs and acoustic costs."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, words_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice_as_stored
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.table.driver import Skip
from kaldi_py.table.floats import write_float
from kaldi_py.table.int_vector import IntVector, write_int_vector
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: paths"
EXAMPLE = "nbest-to-linear ark:nbest.lats ark:1.ali ark,t:1.words ark,t:1.graph ark,t:1.acoustic"

_NO_PATH = IntVector(), IntVector(), float("inf"), float("inf")


def _parts(lattice: Lattice) -> tuple[IntVector, IntVector, float, float]:
    try:
        return _NO_PATH if lattice.start < 0 else linear_parts(lattice)
    except KaldiPyError as error:
        raise Skip(
            f"No output for {{key}}: {error}; use lattice-to-nbest or lattice-1best"
        ) from None


def run(
    nbest_rspecifier: str,
    alignments_wspecifier: str,
    words_wspecifier: str = "",
    graph_cost_wspecifier: str = "",
    acoustic_cost_wspecifier: str = "",
) -> int:
    driver = lattice_driver(nbest_rspecifier, read_lattice_as_stored)
    with (
        TableWriter(alignments_wspecifier, write_int_vector) as alignments,
        words_writer(words_wspecifier) as transcripts,
        TableWriter(graph_cost_wspecifier, write_float) as graph_costs,
        TableWriter(acoustic_cost_wspecifier, write_float) as acoustic_costs,
    ):
        for key, (words, ids, graph, acoustic) in driver.map(_parts):
            alignments.write(key, ids)
            transcripts.write(key, words)
            graph_costs.write(key, graph)
            acoustic_costs.write(key, acoustic)
    return driver.finish(f"Done {driver.done} n-best entries, {driver.skipped} had errors.")
