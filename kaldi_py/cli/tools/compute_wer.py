"""Print the word and sentence error rates of hypotheses against references."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.metrics.alignment import Alignment, check_mode
from kaldi_py.metrics.counts import wer_lines
from kaldi_py.table.outputs import print_text
from kaldi_py.text.formats.kaldi import read_transcript_table

GROUP = "Kaldi tools: error rates"
EXAMPLE = "compute-wer --mode=present ark:data/dev/text ark:hyp.txt"
OPTIONS = {"text": "Has no effect, as in Kaldi"}


def run(
    ref_rspecifier: str, hyp_rspecifier: str, *, mode: str = "strict", text: bool = False
) -> int:
    check_mode(mode)
    log.flush()  # Scripts send both streams to one file, where the echo comes first.
    reference = read_transcript_table(ref_rspecifier)
    hypothesis = read_transcript_table(hyp_rspecifier, like=reference)
    print_text(wer_lines(Alignment(reference, hypothesis, mode).counts))
    return 0
