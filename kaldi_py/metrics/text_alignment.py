"""Aligns any recogniser's output with its reference, under `TextRules`."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics import sclite
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts


def align_texts(
    reference: Transcripts, hypothesis: Transcripts, rules: TextRules, mode: str = "all"
) -> Alignment:
    """The hypotheses were read `like` the reference. The result holds the normalised units."""
    steps = None
    if rules.sclite:
        reference = sclite.with_marks(reference)
        hypothesis = sclite.with_marks(hypothesis, reference)
    if rules.unit != "word" or rules.normalisation():
        from kaldi_py.text.normalise.pipeline import normalised

        reference, hypothesis = normalised((reference, hypothesis), rules)
    if rules.sclite:
        reference, steps = sclite.best_readings(reference, hypothesis)
    alignment = Alignment(reference, hypothesis, mode, steps=steps)
    if not alignment.counts.words:
        raise KaldiPyError(f"{reference.name} has no words to score, so there is no rate")
    return alignment
