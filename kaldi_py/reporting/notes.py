"""What a reader should know before quoting the rate."""

from __future__ import annotations

from collections.abc import Iterator

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import percent
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.transitional import stored_rates
from kaldi_py.reporting.analysis.lattices import Choice
from kaldi_py.reporting.decodes import Decode
from kaldi_py.reporting.diagnosis import Note, Report

OTHER_HYPOTHESES = "other_hypotheses"
_NAMED_KEYS = 3


def coverage(alignment: Alignment, mode: str) -> Iterator[Note]:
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


def other_hypotheses(best_paths: Choice, scored_errors: int) -> Iterator[Note]:
    """MBR decoding and ties move the errors a little; an absent filter or a wrong graph, a lot."""
    if abs(best_paths.errors - scored_errors) > max(0.15 * scored_errors, 3):
        yield Note(OTHER_HYPOTHESES, {"percent": best_paths.percent})


def _edges(report: Report) -> Iterator[Note]:
    if not report.grid or report.grid.chosen_on or not report.counts.errors:
        return
    for axis in ("lm_weight", "penalty"):
        value = getattr(report.grid.chosen, axis)
        tried = [getattr(cell, axis) for cell in report.grid.cells]
        if min(tried) != max(tried) and value in (min(tried), max(tried)):
            yield Note(f"{axis}_edge", {"value": value, "low": min(tried), "high": max(tried)})


def about_decode(decode: Decode, report: Report, cell: Cell) -> Iterator[Note]:
    yield from _edges(report)
    measure = {"word": "wer", "char": "cer"}.get(report.rules.unit)
    if measure and not report.rules.normalisation():
        stored = stored_rates(decode.directory, measure).get(cell)
        if stored is not None and abs(stored - report.counts.percent) > 0.006:
            yield Note("differs", {"file": cell.file_name(measure), "percent": stored})
    if decode.as_scored and (paths := decode.changed_since_scoring()):
        yield Note("stale", {"file": paths[0]})
    if not decode.graph:
        yield Note("no_graph", {})
