"""Aligns any recogniser's output with its reference, under `TextRules`."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.scoring.alignment import Alignment
from kaldi_py.scoring.text_rules import TextRules
from kaldi_py.scoring.transcripts import Transcripts


def align_texts(
    reference: Transcripts, hypothesis: Transcripts, rules: TextRules, mode: str = "all"
) -> Alignment:
    """The hypotheses were read `like` the reference. The result holds the normalised units."""
    pair = reference, hypothesis
    if rules.unit != "word" or rules.normalisation():
        from kaldi_py.scoring.normalise import normalised

        pair = normalised(pair, rules)
    alignment = Alignment(*pair, mode)
    if not alignment.counts.words:
        raise KaldiPyError(f"{reference.name} has no words to score, so there is no rate")
    return alignment
