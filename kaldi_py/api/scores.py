"""`kaldi_py.score`: the scoring grid as one call."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from kaldi_py.api.files import Path
from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.scoring.entry import score_and_summarise
from kaldi_py.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    pass


class Score(NamedTuple):
    """The best cell, every cell's counts by (LM weight, penalty), and what was not scored.

    `missing` are references with no usable lattice. As in Kaldi, the counts leave them out, but
    NIST scoring counts their words as deletions. It also gives the counts of the `subsets`.
    """

    lm_weight: int
    penalty: float
    counts: ErrorCounts
    grid: dict[tuple[int, float], ErrorCounts]
    missing: list[str]
    unreferenced: list[str]
    summary: str
    subsets: Mapping[str, ErrorCounts] = {}

    @property
    def percent(self) -> float:
        return self.counts.percent

    def __str__(self) -> str:
        return self.summary


def score(
    data: Path,
    graph: Path | None,
    decode: Path,
    *,
    unit: Literal["word", "char"] = "word",
    min_lmwt: int = 7,
    max_lmwt: int = 17,
    word_ins_penalty: str | float | Iterable[float] = "0.0,0.5,1.0",
    decode_mbr: bool | None = None,
    beam: float | None = None,
    search: bool = False,
    params_from: Path | None = None,
    stats: bool = True,
    encoding: str = "utf-8",
    recipe: Path | None = None,
    cmd: str = "run.pl",
    nist: bool = False,
    ignore: str | Iterable[str] = (),
    subsets: Mapping[str, str] | None = None,
    model: Path | None = None,
    frame_shift: float | None = None,
) -> Score:
    """Do what `kaldi-py score` does, result files included. A partial result also warns."""
    if unit not in ("word", "char"):
        raise KaldiPyError(f"the unit must be word or char, not '{unit}'")
    settings = ScoreSettings(
        unit=unit,
        min_lmwt=min_lmwt,
        max_lmwt=max_lmwt,
        word_ins_penalty=word_ins_penalty,
        decode_mbr=decode_mbr,
        beam=beam,
        search=search,
        params_from=params_from,
        stats=stats,
        encoding=encoding,
        cmd=cmd,
    )
    directory = DecodeDir(decode, graph=graph, data=data, model=model, recipe=recipe)
    if model and not nist:
        raise KaldiPyError("model= goes with nist=True")
    (outcome,), text = score_and_summarise(directory, settings, nist, ignore, subsets, frame_shift)
    if outcome.missing:
        message = f"{decode}: partial result: {len(outcome.missing)} references have no lattice"
        warnings.warn(message, stacklevel=2)
    return Score(
        outcome.best.lm_weight,
        outcome.best.penalty,
        outcome.counts,
        {(cell.lm_weight, cell.penalty): counts for cell, counts in outcome.grid.items()},
        outcome.missing,
        outcome.unreferenced,
        text.rstrip("\n"),
        getattr(outcome, "subsets", {}),
    )
