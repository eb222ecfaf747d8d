"""What a reader should know before quoting the rate."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.reporting.diagnosis import Note, Report

if TYPE_CHECKING:
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.reporting.analysis.lattices import LatticeSummary
    from kaldi_py.reporting.decodes import DecodeTexts

_NAMED_KEYS = 3


def of_texts(result: ErrorRate) -> Iterator[Note]:
    yield from _coverage(result.alignment, result.mode)
    yield from (Note("reading", {"text": text}) for text in result.reading_notes)


def _coverage(alignment: Alignment, mode: str) -> Iterator[Note]:
    reference, hypothesis, counts = alignment.reference, alignment.hypothesis, alignment.counts
    if absent := reference.absent_from(hypothesis):
        keys = [reference.key(index) for index in absent[:_NAMED_KEYS]]
        evidence = {"count": len(absent), "out_of": len(reference), "keys": keys}
        words = sum(len(reference.tokens(index)) for index in absent)
        # The rate as it would be in the other mode.
        change = words if mode == "present" else -words
        rate = percent(counts.errors + change, counts.words + change)
        yield Note("partial" if mode == "present" else "missing", evidence | {"percent": rate})
    if surplus := hypothesis.absent_from(reference):
        keys = [hypothesis.key(index) for index in surplus[:_NAMED_KEYS]]
        yield Note("unreferenced", {"count": len(surplus), "keys": keys})


def unlisted(report: Report) -> Iterator[Note]:
    for breakdown in report.breakdowns:
        if (last := breakdown.groups[-1]).label is None:
            evidence = {"count": last.utterances, "out_of": report.counts.sentences}
            yield Note("unlisted", evidence | {"factor": breakdown.name})


def other_hypotheses(report: Report, lattices: LatticeSummary) -> Note | None:
    """Ties move the errors a little, and MBR somewhat. A filter that is absent moves them a lot."""
    scored = sum(u.errors for u in report.utterances if u.key in lattices.by_utterance)
    share = 0.15 if report.grid and report.grid.mbr_beam is None else 0.3
    if abs(lattices.nbest[0].errors - scored) > max(share * scored, 3):
        return Note("other_hypotheses", {"percent": lattices.nbest[0].percent})
    return None


def _edges(report: Report) -> Iterator[Note]:
    if not report.grid or report.grid.chosen_on or report.grid.is_given or not report.counts.errors:
        return
    for axis in ("lm_weight", "penalty"):
        value = getattr(report.grid.chosen, axis)
        tried = [getattr(cell, axis) for cell in report.grid.cells]
        if min(tried) != max(tried) and value in (min(tried), max(tried)):
            yield Note(f"{axis}_edge", {"value": value, "low": min(tried), "high": max(tried)})


def about_decode(texts: DecodeTexts, report: Report, cell: Cell) -> Iterator[Note]:
    yield from _edges(report)
    scored, rules = texts.scored, report.rules
    if scored and scored.changed:
        yield Note("stale", {"changed": scored.changed, "file": texts.decode.path})
    elif scored and cell in scored.grid and scored.mbr_beam == texts.mbr_beam:
        stored = round(scored.grid[cell].percent, 2)
        is_alike = scored.measure == rules.rate_name.lower() and not rules.normalisation()
        if is_alike and abs(stored - report.percent) > 0.006:
            yield Note("differs", {"file": cell.file_name(scored.measure), "percent": stored})
    if not texts.decode.find_lang():
        yield Note("no_graph", {})
