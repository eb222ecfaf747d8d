"""`kaldi_py.combine`: several systems' decodes become one, by minimum Bayes risk decoding."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Literal

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.combine.merging import system_shares
from kaldi_py.progress import Progress
from kaldi_py.recipe.combined_timing import MAX_SYSTEMS, note_timings
from kaldi_py.recipe.decode_dir import COMBINE, DecodeDir
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.record import LATTICES, fingerprint, fingerprints
from kaldi_py.recipe.tuning import chosen_beam
from kaldi_py.rescoring.combination.contents import read_contents, share_words
from kaldi_py.rescoring.combination.passes import CombinePass, SystemFiles, combine_files
from kaldi_py.rescoring.combination.record import note_systems, require_replaceable, tuned_weights
from kaldi_py.rescoring.combination.result import Combination, CombinedSystem
from kaldi_py.scoring.current import outcomes_in_memory
from kaldi_py.scoring.score import frozen, score_into
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.scoring.summary import summary
from kaldi_py.table.reader import key_bytes

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.publishing import StepFiles

Path = str | os.PathLike[str]


class _Combiner:
    """Fills the step that makes a combination's lattices, and keeps each cell's hypotheses."""

    def __init__(
        self,
        files: StepFiles,
        decodes: list[DecodeDir],
        shares: list[float],
        beam: float,
        cluster: Cluster | None,
    ) -> None:
        self._files, self._cluster, step = files, cluster, files.step
        note_systems(step, [decode.path for decode in decodes], shares, beam)
        step.inputs = {
            "lattices": [fingerprints(decode.lattice_files()) for decode in decodes],
            "words": [fingerprint(decode.lang().words_path) for decode in decodes],
        }
        step.note_place("words", decodes[0].lang_dirs()[-1].words_path)
        self._contents = read_contents(decodes)
        words = share_words(self._contents)
        frames = note_timings(step, decodes, words.new_ids)
        keys = self._keys_by_file()
        self.drafts = [files.draft(f"lat.{job}.gz") for job in range(1, len(keys) + 1)]
        files.write("num_jobs", f"{len(keys)}\n")
        files.write("words.txt", words.text)
        if frames.frame_shift:
            files.write("frame_shift", f"{frames.frame_shift:g}\n")
        self.lang = decodes[0].lang()
        if words.text != self.lang.symbols().text:
            self.lang = LangDir(files.draft("words.txt"))
        columns = zip(self._contents, shares, words.new_ids, frames.repeats, strict=True)
        systems = [
            SystemFiles(held.paths, list(held.file_of_key), *rest) for held, *rest in columns
        ]
        self._plan = CombinePass(systems, keys, beam, [])
        self._texts: dict[Cell, bytes] = {}
        self.total = sum(map(len, keys))
        self.utterances = 0
        self.absent: list[list[str]] = []

    def _keys_by_file(self) -> list[list[str]]:
        """As the first system has them. The last file also takes those that it lacks."""
        first = self._contents[0]
        keys: dict[str, list[str]] = {path: [] for path in first.paths}
        for key in dict.fromkeys(key for held in self._contents for key in held.file_of_key):
            keys[first.file_of_key.get(key, first.paths[-1])].append(key)
        return list(keys.values())

    def hypotheses(self, cells: list[Cell], progress: Callable[[int], object]) -> list[bytes]:
        if new_cells := [cell for cell in cells if cell not in self._texts]:
            self._run(self._plan._replace(cells=new_cells), [], progress)
        return [self._texts[cell] for cell in cells]

    def write_lattices(
        self, cell: Cell, scored: Iterable[Cell], progress: Callable[[int], object]
    ) -> None:
        """The same pass decodes the cells that will be `scored`."""
        self._files.step.outcome["cell"] = list(cell)
        new_cells = [each for each in dict.fromkeys(scored) if each not in self._texts]
        self._run(self._plan._replace(cells=new_cells, lattice_cell=cell), self.drafts, progress)

    def _run(
        self, plan: CombinePass, targets: list[str], progress: Callable[[int], object]
    ) -> None:
        if self._cluster:
            from kaldi_py.rescoring.combination.jobs import combine_on

            utterances = combine_on(self._cluster, plan, self._contents, targets)
        else:
            utterances = list(combine_files(plan, targets, progress))
        places = range(len(plan.systems))
        self.absent = [sorted(u.key for u in utterances if n in u.absent) for n in places]
        decoded = [(key_bytes(u.key), u.words) for u in utterances if u.words is not None]
        self.utterances = len(decoded)
        if not decoded:
            raise KaldiPyError("no lattice of a system with any weight has a complete path")
        spell = cache(self.lang.symbols().symbol_bytes)
        for place, cell in enumerate(plan.cells):
            lines = (b" ".join([key, *map(spell, words[place]), b"\n"]) for key, words in decoded)
            self._texts[cell] = b"".join(lines)


def _open_decodes(
    paths: list[str], graph: Path | Sequence[Path] | None, data: Path | None, recipe: Path | None
) -> list[DecodeDir]:
    if not 2 <= len(paths) <= MAX_SYSTEMS:
        raise KaldiPyError(f"give from 2 to {MAX_SYSTEMS} decode directories, and then the output")
    graphs = [graph] if graph is None or isinstance(graph, str | os.PathLike) else list(graph)
    if len(graphs) not in (1, len(paths)):
        raise KaldiPyError(f"give {option('graph')} once, or for each of the {len(paths)} decodes")
    decodes = [
        DecodeDir(path, graph=graphs[place % len(graphs)], data=data, recipe=recipe)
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
    paths = (
        [os.fspath(decodes)]
        if isinstance(decodes, str | os.PathLike)
        else list(map(os.fspath, decodes))
    )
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
        weights, beam = tuned_weights(settings.params_from, paths, weights, beam)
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
        combiner = _Combiner(publication.step(LATTICES, COMBINE), systems, shares, beam, cluster)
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
        list(map(CombinedSystem, paths, shares, combiner.absent)),
        combiner.utterances,
        cells[0].lm_weight,
        cells[0].penalty,
        beam,
        settings.params_from,
        outcomes,
        summary(outcomes, settings),
    )
