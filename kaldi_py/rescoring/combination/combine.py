"""`kaldi_py.combine`: several systems' decodes become one, by minimum Bayes risk decoding."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from math import inf
from typing import Literal

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.combine.merging import system_shares
from kaldi_py.progress import Progress
from kaldi_py.recipe.combined_timing import MAX_SYSTEMS
from kaldi_py.recipe.data_dir import DataDir
from kaldi_py.recipe.decode_dir import COMBINE, DecodeDir
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.record import LATTICES
from kaldi_py.recipe.tuning import chosen_beam
from kaldi_py.rescoring.combination.combiner import Combiner
from kaldi_py.rescoring.combination.record import require_replaceable, tuned_weights
from kaldi_py.rescoring.combination.result import Combination, CombinedSystem
from kaldi_py.scoring.current import outcomes_in_memory
from kaldi_py.scoring.score import frozen, score_into
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.scoring.summary import summary

Path = str | os.PathLike[str]


def _open_decodes(
    paths: list[str], graph: Path | Sequence[Path] | None, data: Path | None, recipe: Path | None
) -> list[DecodeDir]:
    given = None if data is None else DataDir(data)
    if not 2 <= len(paths) <= MAX_SYSTEMS:
        raise KaldiPyError(f"give from 2 to {MAX_SYSTEMS} decode directories, and then the output")
    graphs = [graph] if graph is None or isinstance(graph, str | os.PathLike) else list(graph)
    if len(graphs) not in (1, len(paths)):
        raise KaldiPyError(f"give {option('graph')} once, or for each of the {len(paths)} decodes")
    langs = [None if each is None else LangDir(each) for each in graphs]
    decodes = [
        DecodeDir(path, graph=langs[place % len(langs)], data=given, recipe=recipe)
        for place, path in enumerate(paths)
    ]
    for decode in decodes:
        decode.lattice_files()
        if decode.is_combination:
            raise KaldiPyError(f"{decode.path} is a combination itself; name its systems instead")
        decode.lang()
    return decodes


def combine(
    data: Path | None,
    decodes: Sequence[Path],
    output: Path,
    *,
    graph: Path | Sequence[Path] | None = None,
    weights: Sequence[float] | None = None,
    beam: float | None = None,
    params_from: Path | None = None,
    unit: Literal["word", "char", "both"] = "word",
    min_lmwt: int = 7,
    max_lmwt: int = 17,
    word_ins_penalty: str | float | Iterable[float] = "0.0,0.5,1.0",
    search: bool = False,
    stats: bool = True,
    encoding: str = "utf-8",
    recipe: Path | None = None,
    cmd: str = "run.pl",
    progress: bool = False,
) -> Combination:
    """Write a scored decode directory in which the systems vote on each word.

    `graph` has the words of all decodes, or of each. `weights` are equal and `beam` is infinite,
    unless `params_from` is a combination with others. With `params_from`, `data` may be None or
    have no `text`, and nothing is scored. A partial result also warns.
    """
    named = [decodes] if isinstance(decodes, str | os.PathLike) else decodes
    paths = [os.fspath(each) for each in named]
    output = os.fspath(output)
    require_replaceable(output, paths)
    systems = _open_decodes(paths, graph, data, recipe)
    settings = ScoreSettings(
        unit=unit,
        min_lmwt=min_lmwt,
        max_lmwt=max_lmwt,
        word_ins_penalty=word_ins_penalty,
        decode_mbr=True,
        beam=inf,
        search=search,
        params_from=params_from,
        stats=stats,
        encoding=encoding,
        progress=progress,
    )
    settings, given = frozen(settings, output), systems[0].given_data
    if settings.params_from:
        weights, beam = tuned_weights(settings.params_from, paths, output, weights, beam)
    elif given is None:
        raise KaldiPyError(
            "choosing the LM weight needs references; give the data directory first, "
            f"or {option('params_from')}"
        )
    is_scored = given is not None and bool(given.file("text") or not settings.params_from)
    if given and is_scored:
        given.text()
    shares, beam = system_shares(len(paths), weights), chosen_beam(True, beam, inf) or 0.0
    with (
        Publication(output, create=True) as publication,
        cluster_for(cmd, output, COMBINE) as cluster,
    ):
        require_replaceable(output, paths)  # Another run may have written it while we waited.
        combiner = Combiner(publication.step(LATTICES, COMBINE), systems, shares, beam, cluster)
        scored = DecodeDir(paths[0], graph=combiner.lang, data=given, recipe=recipe)
        cells = list(settings.frozen_cells.values())
        if not cells and len(settings.cells) == 1 and not search:
            cells = settings.cells
        cells = cells or [outcomes_in_memory(scored, settings, combiner.hypotheses)[0].best]
        with Progress("Combining", combiner.total, progress) as report:
            combiner.write_lattices(cells[0], cells if is_scored else [], report)
        outcomes = []
        if is_scored:
            outcomes = score_into(
                publication, scored, settings, combiner.drafts, combiner.hypotheses
            )
    if outcomes and outcomes[0].missing and not progress:
        message = f"{output}: partial result: {len(outcomes[0].missing)} references have no lattice"
        warnings.warn(message, stacklevel=2)
    return Combination(
        output,
        list(map(CombinedSystem, paths, shares, combiner.absent, strict=True)),
        combiner.utterances,
        cells[0].lm_weight,
        cells[0].penalty,
        beam,
        settings.params_from,
        outcomes,
        summary(outcomes, settings),
    )
