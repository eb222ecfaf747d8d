"""Tests each figure of a table against the baseline's on the same set."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.bootstrap import REPLICATIONS
from kaldi_py.metrics.comparison import Block, paired_test
from kaldi_py.recipe.filters import spaced_characters
from kaldi_py.reporting.results.sclite_files import ScliteScores
from kaldi_py.scoring.nist.result import NistScores
from kaldi_py.text.formats.kaldi import parse_transcripts

if TYPE_CHECKING:
    from kaldi_py.reporting.results.figures import Figure

# With fewer draws than so many for each comparison, no p-value could be small enough.
_DRAWS_PER_COMPARISON = 400

# The errors and the reference words of each utterance.
Errors = dict[str, tuple[int, int]]


def _utterance_errors(figure: Figure) -> Errors:
    scores = figure.scores
    if isinstance(scores, ScliteScores | NistScores):
        errors = scores.utterance_errors(figure.cell)
    else:
        texts = [scores.reference(), *scores.hypotheses([figure.cell])]
        if figure.measure == "cer":
            texts = [_characters(text, figure) for text in texts]
        reference = parse_transcripts(texts[0], scores.reference_path)
        alignment = Alignment(reference, parse_transcripts(texts[1], figure.decode, reference))
        counts = zip(*alignment.errors_and_words(), strict=True)
        errors = dict(zip(alignment.keys(), counts, strict=True))
    if sum(wrong for wrong, _ in errors.values()) != figure.counts.errors:
        raise KaldiPyError(f"the texts in {figure.decode} do not give its stored figure")
    return errors


def _characters(text: bytes, figure: Figure) -> bytes:
    if (filters := figure.scores.decode.filters()).tokenizer:
        return filters.characters(text)
    words = parse_transcripts(text, figure.decode)
    return words.respelled(lambda word: spaced_characters(word, "utf-8"), {})


def _blocks(figure: Figure, base: Figure, known: dict[str, Errors]) -> list[Block]:
    """Pair up the utterances that both have."""
    is_sclite = figure.source == "sclite"
    if figure.measure != base.measure or is_sclite != (base.source == "sclite"):
        raise KaldiPyError("the two were scored in different ways")
    if base.decode not in known:
        known[base.decode] = _utterance_errors(base)
    a, b = known[base.decode], _utterance_errors(figure)
    blocks = [Block(key, *a[key], *b[key]) for key in a if key in b]
    # For sclite, the number of words follows the alternatives that a hypothesis takes.
    if not blocks or not (is_sclite or all(each.words_a == each.words_b for each in blocks)):
        raise KaldiPyError("the two were scored on different references")
    return blocks


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's method, which bounds the chance of any false finding at all."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def compare_with_baseline(figures: Sequence[Figure], baseline: str) -> list[str]:
    """Set the figures' p-values, and return a note for each that could not be tested."""
    bases = {figure.test_set: figure for figure in figures if figure.system == baseline}
    others = [figure for figure in figures if figure.system != baseline]
    replications = max(REPLICATIONS, _DRAWS_PER_COMPARISON * len(others))
    known: dict[str, Errors] = {}
    tested, notes = [], []
    for figure in others:
        try:
            if figure.test_set not in bases:
                raise KaldiPyError(f"{baseline} has no figure on {figure.test_set}")
            blocks = _blocks(figure, bases[figure.test_set], known)
        except (KaldiPyError, OSError) as error:
            notes.append(f"{figure.decode} was not compared with the baseline: {error}.")
            continue
        figure.p_value = paired_test(blocks, replications).p_value
        tested.append(figure)
    for figure, adjusted in zip(tested, holm([f.p_value or 1 for f in tested]), strict=True):
        figure.adjusted_p_value = figure.p_value and adjusted
    return notes
