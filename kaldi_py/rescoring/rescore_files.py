"""Rescoring lattice files, from a description that a job on another machine could be given."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.best_path import best_path
from kaldi_py.lm.loading import load_ngram_model, model_source
from kaldi_py.lm.replacement import Prepared, Rescored
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.rescoring.models import NewModel
from kaldi_py.rescoring.old_model import HeldModel, OldModel
from kaldi_py.rescoring.rewriting import Emit, RewriteFile, Rewriter, map_file
from kaldi_py.rescoring.settings import RescoreSettings

_NAMED_WORDS = 5
_NO_PATH = "the lattice has no complete path"
_NO_ACCEPTED_PATH = "no path was found that both LMs accept"


@dataclass
class Tally:
    """`lacking` counts, among `uses` of all words, those of each word that the new model lacks.
    `unchanged` gives the reason for each utterance that keeps its first-pass lattice."""

    utterances: int = 0
    uses: int = 0
    lacking: Counter[str] = field(default_factory=Counter)
    unchanged: dict[str, str] = field(default_factory=dict)

    def add(self, other: Tally) -> None:
        self.utterances += other.utterances
        self.uses += other.uses
        self.lacking += other.lacking
        self.unchanged |= other.unchanged


class FileNotes(NamedTuple):
    """The tally of one file, and what only loading the models could tell. `held` has, for each
    weight, the models of the new lattices."""

    tally: Tally
    name: str
    has_unknown_word: bool
    settings: RescoreSettings
    held: dict[float, list[HeldModel]]


@dataclass(frozen=True)
class RescoreJob(Rewriter):
    """The old model is checked against `held`, or the lattices of `first_file`.

    `contexts` has the words said before each utterance. See `NewModel` for the last two fields.
    """

    lang: LangDir
    old: str
    new: Any
    settings: RescoreSettings
    held: list[HeldModel]
    first_file: str
    contexts: dict[str, list[str]]
    references: list[list[str]] | None
    first_pass_lmwt: float | None

    def inputs(self) -> list[str]:
        if not isinstance(self.new, (str, os.PathLike)):
            raise KaldiPyError("jobs on a cluster need the new LM by name, such as module:function")
        models = [self.old, model_source(os.fspath(self.new)), *self.settings.mix]
        return [self.lang.words_path, self.first_file, *models]

    def load(self) -> RewriteFile:
        return _FileRescorer(self)


class _FileRescorer:
    def __init__(self, job: RescoreJob) -> None:
        self._symbols, self._contexts = job.lang.symbols(), job.contexts
        old = load_ngram_model(job.old, self._symbols, as_decoded=True)
        new = NewModel(job.new, self._symbols, job.settings, job.references, job.first_pass_lmwt)
        self._old = OldModel(old, new.model, job.held, job.first_file)
        self._new, self._method = new, new.method(self._old.model)

    def __call__(self, path: str, weights: Sequence[float], emit: Emit) -> FileNotes:
        name, settings, tally = self._new.model.name, self._new.settings, Tally()
        taken = {weight: 0.0 if settings.add else weight for weight in weights}
        self._old.require_share(max(taken.values()))
        for key, lattice, rescored in self._rescored(path, weights):
            lacking = Counter({self._symbols.symbol(w): n for w, n in rescored.lacking.items()})
            tally.utterances += 1
            tally.uses += rescored.uses
            tally.lacking.update(lacking)
            if rescored.lattices[0].start >= 0:
                emit(key, rescored.lattices)
            else:
                has_path = best_path(lattice).start >= 0
                tally.unchanged[key] = _NO_ACCEPTED_PATH if has_path else _NO_PATH
                emit(key, [lattice] * len(weights))
        held = {weight: self._old.held_after(name, taken[weight], weight) for weight in weights}
        return FileNotes(tally, name, self._new.has_unknown_word, settings, held)

    def _rescored(
        self, path: str, weights: Sequence[float]
    ) -> Iterator[tuple[str, Lattice, Rescored]]:
        entries = map_file(path, lambda key, lattice: self._method.prepare(lattice, weights))
        for batch in _batches(entries):
            keys, lattices, prepared = zip(*batch, strict=True)
            contexts = [self._contexts.get(key, ()) for key in keys]
            try:
                results = self._method.finish([p.content for p in prepared], contexts, weights)
            except KaldiPyError as error:
                raise error.within(path, keys[0] if len(keys) == 1 else None) from error.__cause__
            yield from zip(keys, lattices, results, strict=True)


def _batches(
    entries: Iterator[tuple[str, Lattice, Prepared]],
) -> Iterator[list[tuple[str, Lattice, Prepared]]]:
    batch, load = [], 0.0
    for key, lattice, prepared in entries:
        batch.append((key, lattice, prepared))
        load += prepared.load
        if load >= 1:
            yield batch
            batch, load = [], 0.0
    if batch:
        yield batch


def commonest(words: Counter[str]) -> str:
    shown = ", ".join(f"{printable(word)} ({n})" for word, n in words.most_common(_NAMED_WORDS))
    return shown + (", ..." if len(words) > _NAMED_WORDS else "")
