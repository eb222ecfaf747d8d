"""Write a CTM with a confidence for each word.

The times are those of the words only if the lattices are word-aligned. Decoding starts from the
given words, or else from the best path. As in Kaldi, given times only select the utterances.
"""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import (
    THIN_ARCS,
    chosen_acoustic_scale,
    ratio,
    word_speller,
)
from kaldi_py.cli.tool_support.mbr_log import RiskLog
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.posterior.mbr import confusion_network
from kaldi_py.lattice.weights import scale
from kaldi_py.native.numbers import to_float32
from kaldi_py.native.parallel import ordered_map
from kaldi_py.table.ctm import check_frame_shift
from kaldi_py.table.floats import read_float_pairs
from kaldi_py.table.int_vector import read_int_vector
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import TableLookup, read_table, table_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.lattice.posterior.confusion import ConfusionNetwork
    from kaldi_py.table.int_vector import IntVector

    Entry = tuple[str, Lattice, IntVector | None]

GROUP = "Kaldi tools: times and confidences"
SYNOPSIS = "<lattice-rspecifier> [<words-rspecifier> [<times-rspecifier>]] <ctm-wxfilename>"
EXAMPLE = "lattice-to-ctm-conf --inv-acoustic-scale=12 ark:aligned.lats 1.ctm"
OPTIONS = {
    "confidence-digits": "Decimals of the confidence, and of the times too",
    "decode-mbr": "Choose the words with the fewest expected errors; false keeps the first ones",
    "print-silence": "Also write the slots without a word, as word 0",
}


def _entries(lattice_rspecifier: str, words_rspecifier: str = "") -> Iterator[Entry]:
    lattices = read_table(lattice_rspecifier, read_lattice)
    if not words_rspecifier:
        yield from ((key, lattice, None) for key, lattice in lattices)
        return
    with TableLookup(words_rspecifier, read_int_vector) as hypotheses:
        for key, lattice in lattices:
            if (words := hypotheses.get(key)) is None:
                log.warn(f"No 1-best present for utterance {key}")
            else:
                yield key, lattice, words


def _with_times(entries: Iterator[Entry], times_rspecifier: str) -> Iterator[Entry]:
    with TableLookup(times_rspecifier, read_float_pairs) as times:
        for entry in entries:
            if times.get(entry[0]) is None:
                log.warn(f"No 'times' present for utterance {entry[0]}")
            else:
                yield entry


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
    shift, number = to_float32(frame_shift), f"%.{confidence_digits}f"
    line, spell = f"%s 1 {number} {number} %s {number}\n", word_speller()

    def decode(entry: Entry) -> tuple[str, ConfusionNetwork]:
        key, lattice, words = entry
        try:
            scale(lattice, lm_scale, acoustic)
            network = confusion_network(lattice, words, decode_mbr)
            network.check_times()
        except KaldiPyError as error:
            raise error.within(table_label(lattice_rspecifier), key) from None
        return key, network

    entries = _entries(lattice_rspecifier, *tables[:1])
    if len(tables) == 2 and all(tables):
        entries = _with_times(entries, tables[1])
    networks = ordered_map(decode, entries, is_quick=lambda entry: entry[1].num_arcs < THIN_ARCS)
    totals = RiskLog()
    with Output(ctm_wxfilename) as ctm:
        for key, network in networks:
            lines, confidences = [], 0.0
            for word, begin, end, confidence, _ in network.timed_words(print_silence):
                start = to_float32(shift * begin)
                duration = to_float32(shift * to_float32(end - begin))
                lines.append(line % (key, start, duration, spell(word), confidence))
                confidences += confidence
            ctm.write("".join(lines))
            totals.add(key, network, len(lines))
            log.info(
                f"For utterance {key}, Bayes Risk {network.risk:g}, "
                f"avg. confidence per-word {ratio(confidences, len(lines)):g}"
            )
    return totals.finish("Overall average")
