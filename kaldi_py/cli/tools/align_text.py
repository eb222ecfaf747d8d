"""Align the words of two transcripts of each utterance."""

from __future__ import annotations

import os

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import write_paired_lines
from kaldi_py.table.writer import TableWriter
from kaldi_py.text.formats.kaldi import read_transcript_table
from kaldi_py.text.transcripts import Transcripts

GROUP = "Kaldi tools: error rates"
EXAMPLE = "align-text ark:data/dev/text ark:hyp.txt ark,t:-"
OPTIONS = {
    "special-symbol": "Stands opposite an inserted or deleted word",
    "separator": "Stands between the pairs",
}

_UNPRINTABLE = bytes([*range(9), *range(14, 32), 127, 255])


def _check_words(transcripts: Transcripts, gap: bytes) -> None:
    def is_unprintable(text: bytes) -> bool:
        return len(text.translate(None, _UNPRINTABLE)) < len(text)

    words = transcripts.vocabulary.joined()
    for suspected, is_bad, cause in (
        (gap in words, gap.__eq__, "a word is the --special-symbol; choose another"),
        (is_unprintable(words), is_unprintable, "a word has an unprintable byte"),
    ):
        if suspected and (index := transcripts.first_using(is_bad)) is not None:
            raise KaldiPyError(cause).within(transcripts.name, transcripts.key(index))


def run(
    text1_rspecifier: str,
    text2_rspecifier: str,
    alignment_wspecifier: str,
    *,
    special_symbol: str = "<eps>",
    separator: str = ";",
) -> int:
    if len(special_symbol.split()) != 1 or len(separator.split()) != 1:
        raise KaldiPyError("--special-symbol and --separator must each be one word")
    gap = os.fsencode(special_symbol)
    first = read_transcript_table(text1_rspecifier)
    second = read_transcript_table(text2_rspecifier, like=first)
    for transcripts in (first, second):
        _check_words(transcripts, gap)
    alignment = Alignment(first, second, gaps_first=False)
    for index in first.absent_from(second):
        log.warn(f"Key {first.key(index)} is in {text1_rspecifier}, but not in {text2_rspecifier}")
    with TableWriter(alignment_wspecifier, lambda sink, line, _: sink.write(line)) as writer:
        write_paired_lines(alignment, gap, os.fsencode(separator), writer.write_lines)
    log.info(f"Done {len(alignment)} sentences, failed for {alignment.counts.missing}")
    return 0
