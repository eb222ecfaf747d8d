"""Align the words of two transcripts of each utterance."""

from __future__ import annotations

import os

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import write_paired_lines
from kaldi_py.metrics.sentences import paired_parts
from kaldi_py.native.parallel import ordered_map
from kaldi_py.table.writer import TableWriter
from kaldi_py.text.formats.kaldi import read_table_text
from kaldi_py.text.transcripts import Transcripts

GROUP = "Kaldi tools: error rates"
EXAMPLE = "align-text ark:data/dev/text ark:hyp.txt ark,t:-"
OPTIONS = {
    "special-symbol": "Stands opposite an inserted or deleted word",
    "separator": "Stands between the pairs",
}

_UNPRINTABLE = bytes([*range(9), *range(14, 32), 127, 255])


def _check_words(first: Transcripts, second: Transcripts, gap: bytes) -> None:
    def is_unprintable(text: bytes) -> bool:
        return len(text.translate(None, _UNPRINTABLE)) < len(text)

    words = first.vocabulary.joined()
    for suspected, is_bad, cause in (
        (gap in words, gap.__eq__, "a word is the --special-symbol; choose another"),
        (is_unprintable(words), is_unprintable, "a word has an unprintable byte"),
    ):
        for texts in (first, second) if suspected else ():
            if (index := texts.first_using(is_bad)) is not None:
                raise KaldiPyError(cause).within(texts.name, texts.key(index))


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
    (text1, name1), (text2, name2) = map(read_table_text, (text1_rspecifier, text2_rspecifier))

    def align(part: tuple[slice, slice]) -> Alignment:
        first = Transcripts(text1[part[0]], name1)
        second = Transcripts(text2[part[1]], name2, first)
        _check_words(first, second, gap)
        return Alignment(first, second, gaps_first=False)

    done = failed = 0
    parts = paired_parts(text1, text2) or [(slice(None), slice(None))]
    with TableWriter(alignment_wspecifier, lambda sink, line, _: sink.write(line)) as writer:
        for alignment in ordered_map(align, parts):
            for index in alignment.reference.absent_from(alignment.hypothesis):
                key = alignment.reference.key(index)
                log.warn(f"Key {key} is in {text1_rspecifier}, but not in {text2_rspecifier}")
            write_paired_lines(alignment, gap, os.fsencode(separator), writer.write_lines)
            done, failed = done + len(alignment), failed + alignment.counts.missing
    log.info(f"Done {done} sentences, failed for {failed}")
    return 0
