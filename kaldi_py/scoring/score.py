"""Scores a decode directory, leaving the files of Kaldi's shared WER and CER scripts."""

from __future__ import annotations

import os

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.result_files import held_out_name, hypothesis_name, origin_name
from kaldi_py.scoring.earlier_results import settle
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.provenance import SCORE, grid_as_record, note_inputs
from kaldi_py.scoring.sweep import Sweep
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.publishing import StepFiles
    from kaldi_py.scoring.lattice_source import HypothesisSource
    from kaldi_py.scoring.measure import Outcome
    from kaldi_py.scoring.settings import ScoreSettings


def score_decode(decode: DecodeDir, settings: ScoreSettings) -> list[Outcome]:
    """An outcome per measure. On an error, the directory is left as it was."""
    decode.lattice_files()  # A mistyped path should fail before anything else does.
    settings, lang = frozen(settings.suited_to(decode), decode.path), decode.lang()
    with (
        cluster_for(settings.cmd, decode.path, "score") as cluster,
        Publication(decode.path) as publication,
    ):
        paths = decode.lattice_files()
        source = lattice_source(paths, lang, settings.mbr_beam, cluster)
        return score_into(publication, decode, settings, paths, source)


def score_into(
    publication: Publication,
    decode: DecodeDir,
    settings: ScoreSettings,
    lattices: list[str],
    source: HypothesisSource,
) -> list[Outcome]:
    """Add the scoring of `lattices` to a publication. They may be drafts of the same one.

    `decode` supplies the references, the filters and the words.
    """
    settings = frozen(settings, publication.directory)
    files = publication.step(SCORE, "score", overwrite=True)
    note_inputs(files.step, decode, lattices)
    if settings.stage > 0:
        settings, source = _from_stored_hypotheses(files, settings)
    sweep = Sweep(files.directory, decode.data(), decode.filters(), settings, source, files)
    outcomes = sweep.run()
    files.step.settings = settings.as_record()
    for outcome in outcomes:
        if settings.params_from:
            _note_origin(files, outcome, settings.params_from)
        grid = grid_as_record(outcome.grid)
        files.step.outcome[outcome.name] = {"settings": files.step.settings, "grid": grid}
    settle(publication, files, [outcome.name for outcome in outcomes], settings.stage)
    return outcomes


def frozen(settings: ScoreSettings, decode: str) -> ScoreSettings:
    """The settings with all that was tuned on `params_from` filled in: cells, MBR and beam."""
    if not settings.params_from or settings.frozen_cells:
        return settings
    from kaldi_py.scoring.held_out import frozen_settings

    return frozen_settings(settings, decode)


def _note_origin(files: StepFiles, outcome: Outcome, dev: str) -> None:
    cell, origin = outcome.best, os.path.abspath(dev)
    content = f"lmwt {cell.lm_weight}\nwip {cell.wip}\nfrom {origin}\n"
    files.write(origin_name(outcome.name), content)
    files.write(held_out_name(outcome.name), f"The cell is from {origin_name(outcome.name)}.\n")


def _from_stored_hypotheses(
    files: StepFiles, settings: ScoreSettings
) -> tuple[ScoreSettings, HypothesisSource]:
    """The record vouches for the result only if it knows the hypotheses to be the lattices'."""
    earlier, step, decode = files.earlier, files.step, files.directory
    cells = list(settings.frozen_cells.values()) or settings.cells
    if earlier and earlier.inputs and all(earlier.made(hypothesis_name(cell)) for cell in cells):
        for role in ("lattices", "words", "filters"):
            if not earlier.finished or earlier.inputs.get(role) != step.inputs.get(role):
                raise KaldiPyError(
                    f"{decode}: its {role} have changed since its hypotheses were stored; "
                    "score with --stage 0"
                )
        beam = earlier.settings["mbr_beam"]
        settings = settings.replace(mbr_beam=beam and float(beam))
    else:
        step.inputs = {}

    def stored_text(cell: Cell) -> bytes:
        path = f"{decode}/{hypothesis_name(cell)}"
        if not os.path.exists(path):
            raise KaldiPyError(f"{path}: no such file; score with --stage 0 first")
        return read_text(open_file(path))

    return settings, lambda cells, progress: map(stored_text, cells)
