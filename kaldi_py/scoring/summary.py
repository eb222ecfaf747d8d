"""What a scoring run tells the person who started it."""

from __future__ import annotations

from kaldi_py.errors import option, some_keys
from kaldi_py.metrics.counts import kaldi_decimal, percent
from kaldi_py.recipe.cells import edges
from kaldi_py.recipe.tuning import mbr_in_words
from kaldi_py.scoring.measure import printed_rate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kaldi_py.recipe.cells import Cell
    from kaldi_py.scoring.measure import Outcome
    from kaldi_py.scoring.settings import ScoreSettings


def origin_notes(best: Cell, mbr_beam: float | None, settings: ScoreSettings) -> list[str]:
    if not settings.params_from:
        return []
    mbr = "" if mbr_beam is None else f", with {mbr_in_words(mbr_beam)},"
    return [
        f"LM weight {best.lm_weight} and penalty {best.wip}{mbr} "
        f"were chosen on {settings.params_from}."
    ]


def edge_notes(best: Cell, cells: Collection[Cell], settings: ScoreSettings) -> list[str]:
    on_edges = ", ".join(edges(best, cells))
    advice = "" if settings.search else f"; {option('search', True)} looks beyond it"
    return [f"The best cell is on the edge of the grid ({on_edges}){advice}."] if on_edges else []


def _notes(outcome: Outcome, settings: ScoreSettings) -> list[str]:
    """None has "WER" and a space in it, which Kaldi's best_wer.sh would take for a result."""
    counts, best = outcome.counts, outcome.best
    notes = origin_notes(best, outcome.mbr_beam, settings)
    if outcome.filters:
        notes.append(f"The text went through {' and '.join(outcome.filters)}.")
    tied = (
        cell for cell, each in outcome.grid.items() if printed_rate(each) == printed_rate(counts)
    )
    first_name = min(cell.file_name(outcome.name) for cell in tied)
    if first_name != best.file_name(outcome.name):
        notes.append(f"{first_name} ties with it, and comes first in a list of the files.")
    notes += edge_notes(best, outcome.grid, settings)
    if outcome.missing:
        errors, words = (n + outcome.missing_words for n in (counts.errors, counts.words))
        notes.append(
            f"The result is partial: no usable lattice for {len(outcome.missing)} of "
            f"{counts.sentences + counts.missing} utterances ({some_keys(outcome.missing)}). "
            f"With those as deletions the rate is {kaldi_decimal(percent(errors, words))} "
            f"[ {errors} / {words} ]."
        )
    if keys := outcome.unreferenced:
        notes.append(f"Not scored, for lack of a reference: {len(keys)} ({some_keys(keys)}).")
    if keys := outcome.without_speaker:
        notes.append(f"Utterances with no speaker in utt2spk: {len(keys)} ({some_keys(keys)}).")
    return notes


def summary(outcomes: list[Outcome], settings: ScoreSettings) -> str:
    """Each measure's best line, as in `best_wer`, with what a reader should know about it."""
    lines = []
    for outcome in outcomes:
        lines += [outcome.line, *(f"  {note}" for note in _notes(outcome, settings))]
    return "".join(line + "\n" for line in lines)
