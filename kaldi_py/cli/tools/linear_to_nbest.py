"""Build single-path lattices from alignments, words and costs. A cost table of '' means zeros."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.linear import make_linear
from kaldi_py.table.floats import read_float
from kaldi_py.table.int_vector import read_int_vector
from kaldi_py.table.reader import TableLookup, read_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GROUP = "Kaldi tools: paths"
EXAMPLE = "linear-to-nbest ark:1.ali ark:1.words ark:1.graph ark:1.acoustic ark:nbest.lats"


def _needed(table: TableLookup, key: str) -> Any:
    value = table.get(key)
    if value is None:
        raise KaldiPyError("it has an alignment but is missing here").within(table.name, key)
    return value


def run(
    alignments_rspecifier: str,
    words_rspecifier: str,
    graph_cost_rspecifier: str,
    acoustic_cost_rspecifier: str,
    nbest_wspecifier: str,
) -> int:
    alignments = read_table(alignments_rspecifier, read_int_vector)
    done = 0
    with (
        lattice_writer(nbest_wspecifier) as writer,
        TableLookup(words_rspecifier, read_int_vector, release=True) as transcripts,
        TableLookup(graph_cost_rspecifier or "ark:/dev/null", read_float, True) as graph_costs,
        TableLookup(acoustic_cost_rspecifier or "ark:/dev/null", read_float, True) as acoustics,
    ):
        for key, ids in alignments:
            graph = _needed(graph_costs, key) if graph_cost_rspecifier else 0.0
            acoustic = _needed(acoustics, key) if acoustic_cost_rspecifier else 0.0
            words = _needed(transcripts, key)
            try:
                linear = make_linear(words, ids, graph, acoustic)
            except KaldiPyError as error:
                raise error.within(transcripts.name, key) from None
            writer.write(key, linear)
            done += 1
    log.info(f"Done {done} n-best entries ,0 had errors.")
    return 0 if done else 1
