"""Write how much dearer each lattice's second-best sentence is than its best.

A lattice with one sentence gets 1e+10. For words' confidences see lattice-to-ctm-conf.
"""

from __future__ import annotations

from math import exp
from math import log as ln

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver
from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.weights import scale
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.driver import Skip
from kaldi_py.table.floats import write_float
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-confidence --acoustic-scale=0.1 ark:lat.1.gz ark,t:-"
OPTIONS = {
    "read-compact-lattice": "False for lattices where several paths may share a sentence",
}

_CERTAIN = 1e10


def _two_best(lattice: Lattice, distinct: bool) -> list[tuple[list[int], float]]:
    """Return the words and the cost of up to two paths."""
    paths = best_paths(lattice, 2, distinct, float32=True)
    parts = [linear_parts(paths.linear(rank)) for rank in range(len(paths))]
    return [(words.tolist(), to_float32(graph + acoustic)) for words, _, graph, acoustic in parts]


def run(
    lattice_rspecifier: str,
    confidence_wspecifier: str,
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    read_compact_lattice: bool = True,
) -> int:
    def search(lattice: Lattice) -> list[tuple[list[int], float]]:
        scale(lattice, lm_scale, acoustic_scale)
        if paths := _two_best(lattice, distinct=not read_compact_lattice):
            return paths
        raise Skip("The lattice of utterance {key} has no complete path")

    single = repeated = 0
    odds = 0.0
    driver = lattice_driver(lattice_rspecifier, read_lattice_without_ids)
    with TableWriter(confidence_wspecifier, write_float) as confidences:
        for key, paths in driver.map(search):
            margin = _CERTAIN
            if len(paths) == 1:
                single += 1
            else:
                (best, best_cost), (second, second_cost) = paths
                margin = min(max(0.0, to_float32(second_cost - best_cost)), _CERTAIN)
                if best == second:
                    log.warn(f"The two best paths of utterance {key} have the same words")
                    repeated += 1
            confidences.write(key, margin)
            odds += to_float32(exp(-margin))
    log.info(
        f"Done {driver.done} lattices, of which {single} contained only one sentence. "
        f"{driver.skipped} were equivalent to the empty lattice."
    )
    if driver.done:
        mean = -ln(odds / driver.done) if odds else float("inf")
        log.info(f"Average confidence (averaged in negative-log space) is {mean:g}")
    if repeated:
        log.warn(f"{repeated} confidences mean nothing; give --read-compact-lattice=false")
    return 0 if driver.done and not repeated else 1
