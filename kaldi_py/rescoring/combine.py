"""Combines decode directories by minimum Bayes risk decoding, into a scored directory."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.merging import system_shares
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.lattice_files import lattice_files
from kaldi_py.rescoring.combine_files import System, combine_files
from kaldi_py.rescoring.new_decode import NewDecode, graph_of
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.scoring.transitional import score_hypotheses


class CombineResult(NamedTuple):
    """An outcome per measure, and for each decode the utterances that only others could decode."""

    outcomes: list[Outcome]
    absent: list[list[str]]


def combine_decodes(
    data: str,
    decodes: Sequence[str],
    output: str,
    *,
    graphs: Sequence[str] = (),
    weights: Sequence[float] | None = None,
    settings: ScoreSettings | None = None,
) -> CombineResult:
    """`graphs` has the directory of words.txt for all decodes or for each; else it is sought."""
    settings = settings or ScoreSettings(beam=float("inf"))
    beam = float("inf") if settings.beam is None else settings.beam
    if len(decodes) < 2:
        raise KaldiPyError("give at least two decode directories, and then the output")
    if len(graphs) not in (0, 1, len(decodes)):
        raise KaldiPyError(f"give --graph once, or once for each of the {len(decodes)} decodes")
    shares = system_shares(len(decodes), weights)
    given = graphs if len(graphs) > 1 else [graphs[0] if graphs else None] * len(decodes)
    systems = [
        System(lattice_files(decode), os.path.join(graph_of(decode, graph), "words.txt"), share)
        for decode, graph, share in zip(decodes, given, shares, strict=True)
    ]
    absent: list[list[str]] = []

    def source(cells: list[Cell], progress: Callable[[int], object]) -> list[bytes]:
        if cluster:
            from kaldi_py.rescoring.combine_jobs import combine_on

            texts, absent[:] = combine_on(cluster, systems, cells, beam)
        else:
            texts, absent[:] = combine_files(systems, cells, beam, progress)
        if len(set().union(*absent)) >= texts[0].count(b"\n"):
            raise KaldiPyError("no utterance is in all the decodes; are they of the same data?")
        return texts

    with NewDecode(output, decodes) as new, cluster_for(settings.cmd, output, "combine") as cluster:
        new.publish({"decodes": list(decodes), "weights": shares})
        return CombineResult(score_hypotheses(data, output, settings, source), absent)
