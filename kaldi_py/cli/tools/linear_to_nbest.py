"""Build single-path lattices from alignments, words and costs. A cost table of '' means zeros."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import checked_words, make_linear
from kaldi_py.table.driver import TableDriver
from kaldi_py.table.floats import read_float
from kaldi_py.table.int_vector import IntVector, read_int_vector

GROUP = "Kaldi tools: paths"
EXAMPLE = "linear-to-nbest ark:1.ali ark:1.words ark:1.graph ark:1.acoustic ark:nbest.lats"

_MISSING = "it has an alignment but is missing here"


def run(
    alignments_rspecifier: str,
    words_rspecifier: str,
    graph_cost_rspecifier: str,
    acoustic_cost_rspecifier: str,
    nbest_wspecifier: str,
) -> int:
    def build(ids: IntVector, words: IntVector, *costs: float) -> Lattice:
        graph = costs[0] if graph_cost_rspecifier else 0.0
        acoustic = costs[-1] if acoustic_cost_rspecifier else 0.0
        return make_linear(words, ids, graph, acoustic)

    driver = TableDriver(alignments_rspecifier, read_int_vector)
    driver.join(
        words_rspecifier, lambda source: checked_words(read_int_vector(source)), True, _MISSING
    )
    for rspecifier in filter(None, (graph_cost_rspecifier, acoustic_cost_rspecifier)):
        driver.join(rspecifier, read_float, True, _MISSING)
    driver.write(build, lattice_writer(nbest_wspecifier))
    return driver.finish(f"Done {driver.done} n-best entries ,0 had errors.")
