"""Aligns any recogniser's output with its reference, under `TextRules`."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts


def align_texts(
    reference: Transcripts, hypothesis: Transcripts, rules: TextRules, mode: str = "all"
) -> Alignment:
    """The hypotheses were read `like` the reference. The result holds the normalised units."""
    if rules.sclite:
        from kaldi_py.metrics.nist.texts import align_as_sclite

        alignment = align_as_sclite(reference, hypothesis, rules, mode, _normalised)
    else:
        alignment = Alignment(*_normalised((reference, hypothesis), rules), mode)
    if not alignment.counts.words:
        raise KaldiPyError(f"{reference.name} has no words to score, so there is no rate")
    return alignment


def _normalised(
    pair: tuple[Transcripts, Transcripts], rules: TextRules
) -> tuple[Transcripts, Transcripts]:
    if rules.unit == "word" and not rules.normalisation():
        return pair
    from kaldi_py.text.normalise.pipeline import normalised

    return normalised(pair, rules)
