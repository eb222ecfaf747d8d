"""Write a CTM with a confidence for each word.

The times are those of the words only if the lattices are word-aligned. Decoding starts from the
given words, or else from the best path. As in Kaldi, given times only select the utterances.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import (
    chosen_acoustic_scale,
    lattice_driver,
    ratio,
    word_speller,
)
from kaldi_py.cli.tool_support.mbr_log import RiskLog
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.weights import scale
from kaldi_py.table.ctm import check_frame_shift, write_confidence_lines
from kaldi_py.table.driver import Skip
from kaldi_py.table.floats import read_float_pairs
from kaldi_py.table.int_vector import read_int_vector
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.lattice.posterior.confusion import ConfusionNetwork
    from kaldi_py.table.int_vector import IntVector

GROUP = "Kaldi tools: times and confidences"
SYNOPSIS = "<lattice-rspecifier> [<words-rspecifier> [<times-rspecifier>]] <ctm-wxfilename>"
EXAMPLE = "lattice-to-ctm-conf --inv-acoustic-scale=12 ark:aligned.lats 1.ctm"
OPTIONS = {
    "confidence-digits": "Decimals of the confidence, and of the times too",
    "decode-mbr": "Choose the words with the fewest expected errors; false keeps the first ones",
    "print-silence": "Also write the slots without a word, as word 0",
}


def run(
    lattice_rspecifier: str,
    ctm_wxfilename: str,
    third: str | None = None,
    fourth: str | None = None,
    *,
    acoustic_scale: float = 1.0,
    inv_acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    frame_shift: float = 0.01,
    confidence_digits: int = 2,
    decode_mbr: bool = True,
    print_silence: bool = False,
) -> int:
    *tables, ctm_wxfilename = [name for name in (ctm_wxfilename, third, fourth) if name is not None]
    acoustic = chosen_acoustic_scale(acoustic_scale, inv_acoustic_scale)
    if not 0 <= confidence_digits <= 100:
        raise KaldiPyError("--confidence-digits must be from 0 to 100")
    check_frame_shift(frame_shift)
    spell = word_speller()

    def decode(lattice: Lattice, *given: IntVector | None) -> ConfusionNetwork:
        if None in given:
            kind = "1-best" if given[0] is None else "'times'"
            raise Skip(f"No {kind} present for utterance {{key}}")
        scale(lattice, lm_scale, acoustic)
        network = confusion_network(lattice, given[0] if given else None, decode_mbr)
        network.check_times()
        return network

    driver = lattice_driver(lattice_rspecifier)
    for table, read in zip(tables, (read_int_vector, read_float_pairs), strict=False):
        if table and tables[0]:
            driver.join(table, read)
    totals = RiskLog()
    with Output(ctm_wxfilename) as ctm:
        for key, network in driver.map(decode, threaded=True):
            words = network.timed_words(print_silence)
            confidences = write_confidence_lines(
                ctm.sink, key_bytes(key), words, frame_shift, confidence_digits, spell
            )
            ctm.end_entry()
            totals.add(key, network, len(words))
            log.info(
                f"For utterance {key}, Bayes Risk {network.risk:g}, "
                f"avg. confidence per-word {ratio(confidences, len(words)):g}"
            )
    return totals.finish("Overall average")
