"""Scores a decode directory, leaving the files of the recipes' `score_sclite.sh`."""

from __future__ import annotations

import os

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError, option
from kaldi_py.metrics.nist.reports.catalog import HUB_REPORTS
from kaldi_py.recipe.publishing import Publication
from kaldi_py.scoring.nist.outcome import NistOutcome
from kaldi_py.scoring.nist.provenance import note_inputs
from kaldi_py.scoring.nist.settings import nist_cell
from kaldi_py.scoring.nist.sweep import NistSweep, cell_folder
from kaldi_py.scoring.provenance import NIST_SCORE, grid_as_record
from kaldi_py.scoring.score import frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.publishing import StepFiles
    from kaldi_py.scoring.nist.settings import NistSettings
    from kaldi_py.scoring.settings import ScoreSettings


def score_nist(decode: DecodeDir, settings: ScoreSettings, nist: NistSettings) -> list[NistOutcome]:
    """Return an outcome for each measure. On an error, the directory is left as it was."""
    if settings.stage > 0:
        raise KaldiPyError(f"{option('nist', True)} works in one pass, so it has no later stage")
    decode.lattice_files()  # A mistyped path should fail before anything else does.
    settings = frozen(settings.suited_to(decode), decode.path)
    held_out = {name: nist_cell(c, settings.mbr_beam) for name, c in settings.frozen_cells.items()}
    settings = settings.replace(frozen_cells=held_out)
    with (
        cluster_for(settings.cmd, decode.path, "score") as cluster,
        Publication(decode.path) as publication,
    ):
        files = publication.step(NIST_SCORE, "score --nist", overwrite=True)
        files.step.settings = settings.as_record() | {"nist": nist.as_record()}
        note_inputs(files.step, decode)
        sweep = NistSweep(decode, settings, nist, files, cluster)
        measures = sweep.run()
        for measure in measures:
            files.step.outcome[measure.name] = {
                "grid": grid_as_record(measure.grid),
                "ctm": sweep.ctm_name,
                "report": f"{measure.stem(measure.best)}.filt.sys",
            }
            if settings.params_from:
                # With a second file, `grep Sum score_*/*.sys` prints the first one's path.
                origin = f"The cell was chosen on {os.path.abspath(settings.params_from)}.\n"
                files.write(f"{cell_folder(measure.best)}/held_out.sys", origin)
        outdated = _settle(publication, files, decode, bool(settings.params_from))
    return [NistOutcome(measure, sweep, decode.path, settings, outdated) for measure in measures]


def _settle(publication: Publication, files: StepFiles, decode: DecodeDir, held_out: bool) -> int:
    """Deal with the reports of other programs, and count those that are set aside.

    Those of a CTM that we replace go, as the recipe's script would overwrite them. The rest stay,
    unless they are older than the lattices or a tuned cell could pass for the held-out one.
    """
    root = decode.path
    stems = {name.removesuffix(".raw") for name in files.drafts if name.endswith(".raw")}
    decoded = max(map(os.path.getmtime, decode.lattice_files()))
    outdated = []
    for folder in os.listdir(root):
        is_cell = folder.startswith("score_") and os.path.isdir(f"{root}/{folder}")
        for name in (f"{folder}/{n}" for n in (os.listdir(f"{root}/{folder}") if is_cell else ())):
            stem, _, suffix = name.rpartition(".")
            if name in files.drafts or suffix not in ("sys", "raw", *HUB_REPORTS):
                continue
            if publication.is_ours(name) or not os.path.isfile(f"{root}/{name}"):
                continue
            if stem in stems:
                files.remove(name)
            elif held_out or os.path.getmtime(f"{root}/{name}") < decoded:
                outdated.append(name)
    publication.set_aside(outdated)
    return len(outdated)
