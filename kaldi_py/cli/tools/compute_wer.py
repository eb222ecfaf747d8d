"""Print the word and sentence error rates of hypotheses against references."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.metrics.alignment import Alignment, check_mode
from kaldi_py.metrics.counts import ErrorCounts, wer_lines
from kaldi_py.metrics.sentences import count_errors, paired_parts
from kaldi_py.native.parallel import ordered_map
from kaldi_py.table.outputs import print_text
from kaldi_py.text.formats.kaldi import read_table_text
from kaldi_py.text.transcripts import Transcripts

GROUP = "Kaldi tools: error rates"
EXAMPLE = "compute-wer --mode=present ark:data/dev/text ark:hyp.txt"
OPTIONS = {"text": "Has no effect, as in Kaldi"}


def run(
    ref_rspecifier: str, hyp_rspecifier: str, *, mode: str = "strict", text: bool = False
) -> int:
    check_mode(mode)
    log.flush()  # Scripts send both streams to one file, where the echo comes first.
    said, heard = read_table_text(ref_rspecifier), read_table_text(hyp_rspecifier)
    if parts := paired_parts(said[0], heard[0]):
        each = ordered_map(lambda part: count_errors(said[0][part[0]], heard[0][part[1]], 1), parts)
        counts = sum(each, ErrorCounts())
    else:
        reference = Transcripts(*said)
        counts = Alignment(reference, Transcripts(*heard, reference), mode).counts
    print_text(wer_lines(counts))
    return 0
