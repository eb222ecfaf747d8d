"""Print a bootstrap 95% interval of the word error rate, and compare two systems."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment, check_mode
from kaldi_py.metrics.bootstrap import REPLICATIONS, interval_line, resampled_sums
from kaldi_py.metrics.counts import kaldi_decimal
from kaldi_py.native.numbers import to_float32
from kaldi_py.table.int_vector import IntVector
from kaldi_py.table.outputs import print_text
from kaldi_py.text.formats.kaldi import read_transcript_table

GROUP = "Kaldi tools: error rates"
EXAMPLE = "compute-wer-bootci --mode=present ark:data/dev/text ark:hyp.txt ark:other_hyp.txt"
OPTIONS = {"replications": "Number of resampled test sets"}

_MOST_REPLICATIONS = 10_000_000


def _shared_columns(alignments: list[Alignment]) -> list[list[IntVector]]:
    """Return each system's errors and words, over the utterances that all of them scored."""
    columns = [list(alignment.errors_and_words()) for alignment in alignments]
    if len(alignments) == 1 or not any(alignment.counts.missing for alignment in alignments):
        return columns
    keys = [alignment.keys() for alignment in alignments]
    shared = set(keys[0]) & set(keys[1])
    if not shared:
        raise KaldiPyError("the two sets of hypotheses share no utterance")
    return [
        [IntVector([n for key, n in zip(own, c, strict=True) if key in shared]) for c in pair]
        for own, pair in zip(keys, columns, strict=True)
    ]


def run(
    ref_rspecifier: str,
    hyp_rspecifier: str,
    hyp2_rspecifier: str = "",
    *,
    mode: str = "strict",
    replications: int = REPLICATIONS,
) -> int:
    check_mode(mode)
    if not 0 < replications <= _MOST_REPLICATIONS:
        raise KaldiPyError(f"--replications must be from 1 to {_MOST_REPLICATIONS}")
    log.flush()
    reference = read_transcript_table(ref_rspecifier)
    tables = filter(None, (hyp_rspecifier, hyp2_rspecifier))
    systems = _shared_columns(
        [Alignment(reference, read_transcript_table(table, reference), mode) for table in tables]
    )
    lines = [
        interval_line(errors, words, replications, turn)
        for turn, (errors, words) in enumerate(systems)
    ]
    if len(systems) == 2:
        sums = resampled_sums(systems[0][0], systems[1][0], replications, turn=2)
        share = to_float32(sum(first > second for first, second in sums) / replications)
        lines.append(f"Probability of Set2 improving Set1: {kaldi_decimal(100 * share)}\n")
    print_text("".join(lines))
    return 0
