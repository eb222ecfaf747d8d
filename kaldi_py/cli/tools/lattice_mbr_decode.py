"""Write the words with the fewest expected errors, their risk, and the confusion network.

Times are in frames, and are those of the words only if the lattices are word-aligned.
"""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, words_writer
from kaldi_py.cli.tool_support.mbr_log import RiskLog
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.posterior.confusion import ConfusionNetwork
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.weights import scale
from kaldi_py.table.floats import write_float
from kaldi_py.table.posterior import write_float_pairs, write_posterior
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: times and confidences"
EXAMPLE = "lattice-mbr-decode --acoustic-scale=0.1 ark:lat.1.gz ark,t:words.int '' ark,t:1.sau"
OPTIONS = {
    "one-best-times": "Write times for the chosen words instead of for all slots",
    "word-symbol-table": "words.txt; as in Kaldi it is read but changes nothing",
}


def run(
    lattice_rspecifier: str,
    words_wspecifier: str,
    risk_wspecifier: str = "",
    sausages_wspecifier: str = "",
    times_wspecifier: str = "",
    *,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    word_symbol_table: str = "",
    one_best_times: bool = False,
) -> int:
    needs_ranks = bool(sausages_wspecifier or times_wspecifier)
    needs_times = times_wspecifier and not times_wspecifier.endswith(":/dev/null")

    def decode(lattice: Lattice) -> ConfusionNetwork:
        scale(lattice, lm_scale, acoustic_scale)
        network = confusion_network(lattice, rank=needs_ranks)
        if needs_times:
            network.check_times()
        return network

    if word_symbol_table:
        read_symbols(word_symbol_table)
    driver = lattice_driver(lattice_rspecifier)
    totals = RiskLog()
    with (
        words_writer(words_wspecifier) as transcripts,
        TableWriter(risk_wspecifier, write_float) as risks,
        TableWriter(sausages_wspecifier, write_posterior) as sausages,
        TableWriter(times_wspecifier, write_float_pairs) as times,
    ):
        for key, network in driver.map(decode, threaded=True):
            words = network.words()
            totals.add(key, network, len(words))
            transcripts.write(key, words)
            risks.write(key, network.risk)
            if sausages:
                sausages.write(key, network.posteriors())
            if times and one_best_times:
                times.write(key, [timed[1:3] for timed in network.timed_words()])
            elif times:
                times.write(key, network.slot_times())
    return totals.finish("Average")
