"""Write the words and the alignment of each lattice's cheapest path."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, ratio, words_logger, words_writer
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.linear import linear_parts
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lattice.weights import scale
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.driver import Skip
from kaldi_py.table.int_vector import write_int_vector
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: paths"
EXAMPLE = "lattice-best-path --acoustic-scale=0.1 ark:lat.1.gz ark,t:words.int ark:1.ali"

# hi_mia's get_roc.sh finds the costs in a log by the line of Kaldi's source that prints them.
_KALDI_LINE = ":lattice-best-path.cc:99"


def run(
    lattice_rspecifier: str,
    words_wspecifier: str = "",
    alignments_wspecifier: str = "",
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    word_symbol_table: str = "",
) -> int:
    def search(lattice: Lattice) -> Lattice:
        scale(lattice, lm_scale, acoustic_scale)
        path = best_path(lattice)
        if path.start < 0:
            raise Skip("Best-path failed for key {key}: the lattice has no complete path")
        return path

    driver = lattice_driver(lattice_rspecifier)
    log_words = words_logger(word_symbol_table)
    frames = 0
    all_graph = all_acoustic = 0.0
    with (
        words_writer(words_wspecifier) as transcripts,
        TableWriter(alignments_wspecifier, write_int_vector) as alignments,
    ):
        for key, path in driver.map(search):
            words, ids, graph, acoustic = linear_parts(path)
            log.info(
                f"For utterance {key}, best cost {graph:g} + {acoustic:g} = "
                f"{to_float32(graph + acoustic):g} over {len(ids)} frames.",
                _KALDI_LINE,
            )
            log_words(key, words)
            transcripts.write(key, words)
            alignments.write(key, ids)
            frames += len(ids)
            all_graph = to_float32(all_graph + graph)
            all_acoustic = to_float32(all_acoustic + acoustic)
    log.info(
        f"Overall cost per frame is {ratio(to_float32(all_graph + all_acoustic), frames):g} = "
        f"{ratio(all_graph, frames):g} [graph] + {ratio(all_acoustic, frames):g} [acoustic] "
        f"over {frames} frames."
    )
    return driver.finish(f"Done {driver.done} lattices, failed for {driver.skipped}")
