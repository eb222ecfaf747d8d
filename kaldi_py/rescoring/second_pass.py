"""Makes a new decode from another's lattices: tuned, scored before and after, published whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from kaldi_py.cluster.launcher import cluster_for
from kaldi_py.errors import KaldiPyError, option
from kaldi_py.progress import Progress
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import require_distinct, require_finished
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.record import LATTICES, fingerprints, is_job_lattices
from kaldi_py.recipe.result_files import MEASURES, best_name, figure_files
from kaldi_py.rescoring.rewriting import RewriteFile, Rewriter, rewrite_file, rewrite_on
from kaldi_py.scoring.current import outcomes_in_memory
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.score import frozen, score_into
from kaldi_py.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    from kaldi_py.recipe.record import Step
    from kaldi_py.scoring.lattice_source import HypothesisSource

# In a record's outcome: the language models whose costs the lattices hold.
LANGUAGE_MODELS = "language_models"
_FIRST_PASS_CELLS = "first_pass_cells"
# What says how long a lattice's frames are, where the directory itself does.
_TIMING_FILES = ("frame_shift", "frame_subsampling_factor")


class Draft(NamedTuple):
    """The new lattices at one value. `paths` and `notes` have an entry for each file."""

    value: float
    paths: list[str]
    notes: list[Any]


class SecondPass:
    """A `with` block in which to `rewrite` and then `publish`. An error changes nothing.

    If the decode was given its data, `before` and `after` have an outcome for each measure, and
    `trials` has the error rate at each value that was compared. `frozen` has the parameters that
    were published in `settings.params_from`.
    """

    def __init__(
        self, command: str, decode: DecodeDir, output: str, settings: ScoreSettings
    ) -> None:
        self._command, self.decode, self.output = command, decode, output
        self.paths, self.lang = decode.lattice_files(), decode.lang()
        require_other(output, decode.path)
        if decode.is_combination:
            raise KaldiPyError(
                f"{decode.path} is a combination, whose systems would lose their shares; "
                f"{command} each system, and then combine them"
            )
        tuned = tuned_step(command, settings.params_from, output)
        self.frozen = tuned.settings if tuned else {}
        self.settings = frozen(settings, output) if decode.given_data else settings
        self.before: list[Outcome] = []
        self.after: list[Outcome] = []
        self.trials: dict[float, float] = {}
        self._drafts: dict[float, Draft] = {}
        self._loaded: tuple[Rewriter, RewriteFile] | None = None

    def __enter__(self) -> SecondPass:
        with ExitStack() as stack:
            jobs = cluster_for(self.settings.cmd, self.output, self._command)
            self._cluster = stack.enter_context(jobs)
            self._publication = stack.enter_context(Publication(self.output, create=True))
            self._files = self._publication.step(LATTICES, self._command)
            self._claim_output()
            self._files.step.inputs["lattices"] = fingerprints(self.paths)
            if self.decode.given_data:  # First, so that faulty references stop no long run.
                self.before = outcomes_in_memory(self.decode, self._first_pass_settings())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def _claim_output(self) -> None:
        earlier = self._files.earlier
        if earlier and earlier.command != self._command:
            raise KaldiPyError(
                f"{self.output} holds the result of kaldi-py {earlier.command}; "
                "name a new directory"
            )
        names = [*map(os.path.basename, self.paths), "num_jobs", "words.txt"]
        self._files.claim([*filter(is_job_lattices, sorted(os.listdir(self.output))), *names])
        for measure in () if earlier else MEASURES:
            self._files.claim(figure_files(self.output, measure))

    def _first_pass_settings(self) -> ScoreSettings:
        """On a test set, the first pass keeps to the cell that was its own best on dev."""
        names = self.frozen.get(_FIRST_PASS_CELLS, ())
        cells = {name[:3]: cell for name in names if (cell := Cell.from_file_name(name))}
        return self.settings.replace(frozen_cells=self.settings.frozen_cells | cells)

    def source(self, paths: list[str]) -> HypothesisSource:
        """The hypotheses of the first pass's `paths`, or of a draft's."""
        return lattice_source(paths, self.lang, self.settings.mbr_beam)

    def rewrite(self, job: Rewriter, values: Sequence[float]) -> Draft:
        """The draft with the fewest errors, of this call and earlier ones. Ties go to the first."""
        folder = self._publication.drafts
        if self._cluster:
            files = rewrite_on(self._cluster, job, self.paths, values, folder)
        else:
            if not self._loaded or self._loaded[0] is not job:
                self._loaded = job, job.load()
            first = self.before[0] if self.before else None
            total = first.counts.sentences + len(first.unreferenced) if first else None
            with Progress(self._command, total, self.settings.progress) as progress:
                rewrite = self._loaded[1]
                files = [rewrite_file(rewrite, p, values, folder, progress) for p in self.paths]
        require_distinct(self.paths, [file.keys for file in files])
        if not any(file.keys for file in files):
            raise KaldiPyError(f"{self.decode.path} has no lattices")
        notes = [file.notes for file in files]
        for place, value in enumerate(values):
            self._drafts[value] = Draft(value, [file.paths[place] for file in files], notes)
        if len(self._drafts) == 1:
            return self._drafts[values[0]]
        for value in values:
            source = self.source(self._drafts[value].paths)
            outcomes = outcomes_in_memory(self.decode, self.settings, source)
            self.trials[value] = outcomes[0].counts.percent
        return self._drafts[min(self.trials, key=self.trials.__getitem__)]

    def publish(
        self, draft: Draft, parameters: dict[str, Any], outcome: dict[str, Any] | None = None
    ) -> None:
        """The files appear when the block is left. Both dictionaries go into the record."""
        files, step = self._files, self._files.step
        names = list(map(os.path.basename, self.paths))
        paths = list(map(files.draft, names))
        for made, path in zip(draft.paths, paths, strict=True):
            os.replace(made, path)
        if all(f"lat.{job + 1}.gz" in names for job in range(len(names))):
            files.write("num_jobs", f"{len(names)}\n")
        shutil.copyfile(self.lang.words_path, files.draft("words.txt"))
        for name in _TIMING_FILES:
            if os.path.isfile(f"{self.decode.path}/{name}"):
                shutil.copyfile(f"{self.decode.path}/{name}", files.draft(name))
        self.decode.note_places(step)
        step.note_place("decode", self.decode.path)
        cells = [each.best.file_name(each.name) for each in self.before]
        step.settings = parameters | {_FIRST_PASS_CELLS: cells}
        earlier = self.decode.lattice_step
        step.outcome = {
            LANGUAGE_MODELS: earlier.outcome.get(LANGUAGE_MODELS, []) if earlier else [],
            "trials": list(self.trials.items()),
            **(outcome or {}),
        }
        if self.decode.given_data:
            source = self.source(paths)
            self.after = score_into(self._publication, self.decode, self.settings, paths, source)


def require_other(output: str, *decodes: str) -> None:
    if os.path.realpath(output) in map(os.path.realpath, decodes):
        raise KaldiPyError(f"{output} is an input, so it cannot be the output")
    if os.path.isfile(f"{output}/utt2spk") and not os.path.isfile(f"{output}/lat.1.gz"):
        raise KaldiPyError(f"{output} is a data directory; name a new directory for the output")
    has_model = os.path.isfile(f"{output}/final.mdl")
    if has_model and any(name.startswith(("decode", "graph")) for name in os.listdir(output)):
        raise KaldiPyError(f"{output} is a system's directory; name a new directory inside it")


def scoring_like(decode: DecodeDir, options: dict[str, Any]) -> ScoreSettings:
    """The default unit is that in which `params_from`, or else the decode, was scored."""
    scored = DecodeDir(options["params_from"]) if options.get("params_from") else decode
    found = tuple(name for name in MEASURES if os.path.isfile(f"{scored.path}/{best_name(name)}"))
    settings = ScoreSettings(**{name: each for name, each in options.items() if each is not None})
    return settings if options.get("unit") or not found else settings.replace(measures=found)


def tuned_step(command: str, dev: str | None, output: str) -> Step | None:
    """Return the step that made the lattices of `dev`, if it was of the same command."""
    if dev is None:
        return None
    decode = DecodeDir(dev)
    if os.path.isdir(output) and os.path.samefile(dev, output):
        raise KaldiPyError(f"{option('params_from')} must name another decode than the output")
    require_finished(dev, decode.record)
    step = decode.lattice_step
    return step if step and step.command == command else None
