"""Scoring into a directory whose lattices are not on record."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.publishing import Publication
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.score import score_into
from kaldi_py.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    from kaldi_py.scoring.lattice_source import HypothesisSource


def score_hypotheses(
    data: str, directory: str, settings: ScoreSettings, source: HypothesisSource
) -> list[Outcome]:
    decode = DecodeDir(directory, data=data)
    with Publication(directory) as publication:
        lattices = decode.lattice_files() if decode.has_lattices else []
        return score_into(publication, decode, settings, lattices, source)
