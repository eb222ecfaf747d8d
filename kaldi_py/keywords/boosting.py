"""Favours a list of names in a decode: `kaldi-py boost` and `kaldi_py.boost`."""

from __future__ import annotations

import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.keywords.bonuses import add_bonuses
from kaldi_py.keywords.detection import Detection, count_in_texts, detection
from kaldi_py.keywords.matching import LatticeMatches, PhraseTrie
from kaldi_py.keywords.phrases import (
    MAX_BONUS,
    Phrase,
    PhraseSource,
    describe_outside,
    name_some,
    outside_vocabulary,
    read_phrases,
)
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.metrics.counts import kaldi_decimal, wer_line
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import lattice_files
from kaldi_py.recipe.record import RECORD
from kaldi_py.rescoring.rewriting import Emit, RewriteFile, Rewriter, map_file
from kaldi_py.rescoring.second_pass import SecondPass, scoring_like
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.scoring.summary import summary
from kaldi_py.transcription.labels import require_words

Path = str | os.PathLike[str]

USUAL_BONUS = 2.0
TUNING_BONUSES = [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0]


@dataclass
class BoostResult:
    """What a boosting did. `str` of it is the command's summary.

    `bonus` went to each phrase without one of its own, and is None if there was no such phrase.
    `changed` of the `utterances` hold a phrase. No lattice can hold those `outside_vocabulary`, and
    none does hold those that are `absent`. `trials` has the best error rate at each bonus that
    tuning tried. The rest needs references: an outcome for each measure, and the phrases in the
    hypotheses of the first measure's best cell.
    """

    output: str
    bonus: float | None
    phrases: int
    utterances: int
    changed: int
    outside_vocabulary: list[str]
    absent: list[str]
    trials: dict[float, float]
    scoring: ScoreSettings
    before: list[Outcome]
    after: list[Outcome]
    phrases_before: Detection | None = None
    phrases_after: Detection | None = None

    def __str__(self) -> str:
        lines, listed = [], f"{self.output}/{RECORD}"
        if self.trials:
            rates = (f"{bonus:g}: {kaldi_decimal(rate)}" for bonus, rate in self.trials.items())
            lines.append(f"Error rate by bonus: {', '.join(rates)}")
        held = self.phrases - len(self.outside_vocabulary) - len(self.absent)
        amount = "each by its own bonus" if self.bonus is None else f"with bonus {self.bonus:g}"
        lines.append(
            f"Boosted {held} of {self.phrases} phrases in {self.changed} of {self.utterances} "
            f"lattices, {amount}."
        )
        if self.outside_vocabulary:
            lines.append(describe_outside(self.outside_vocabulary, listed))
        if self.absent:
            lines.append(f"In the vocabulary, but in no lattice: {name_some(self.absent, listed)}")
        for before, after in zip(self.before, self.after, strict=True):
            lines.append(
                f"before  {wer_line(before.counts)} at {before.best.file_name(before.name)}"
            )
            lines.append(f"after   {summary([after], self.scoring).rstrip()}")
        if self.phrases_before and self.phrases_after:
            lines.append(f"phrases before  {self.phrases_before}")
            lines.append(f"phrases after   {self.phrases_after}")
        return "\n".join(lines)


@dataclass
class _Boosting(Rewriter):
    """A file's notes are the phrases that each utterance holds, by their numbers."""

    phrases: list[Phrase]
    lang: LangDir
    encoding: str | None

    def inputs(self) -> list[str]:
        return [self.lang.words_path]

    def trie(self) -> PhraseTrie:
        return PhraseTrie([phrase.units for phrase in self.phrases], self.encoding)

    def load(self) -> RewriteFile:
        trie, symbols = self.trie(), self.lang.symbols()
        own = [phrase.bonus for phrase in self.phrases]

        def rewrite(path: str, values: Sequence[float], emit: Emit) -> list[set[int]]:
            tables = [array("d", [v if bonus is None else bonus for bonus in own]) for v in values]

            def boosted(key: str, lattice: Lattice) -> tuple[list[Lattice], set[int]]:
                matches = LatticeMatches(trie, lattice.copy(), symbols)
                lattices = [add_bonuses(matches, table) if matches else lattice for table in tables]
                return lattices, matches.phrases()

            held = []
            for key, _, (lattices, numbers) in map_file(path, boosted):
                emit(key, lattices)
                held.append(numbers)
            return held

        return rewrite


def _bonuses_to_try(
    run: SecondPass, phrases: list[Phrase], bonus: float | None, tune: bool
) -> list[float]:
    dev, is_needed = run.settings.params_from, any(phrase.bonus is None for phrase in phrases)
    if tune:
        if bonus is not None or dev or not is_needed:
            raise KaldiPyError(
                f"{option('tune', True)} chooses the bonus, so give none by {option('bonus')}, "
                f"by {option('params_from')} or on every line"
            )
        if not run.decode.given_data:
            raise KaldiPyError(
                f"{option('tune', True)} needs the references: give {option('data')}"
            )
        return TUNING_BONUSES
    if bonus is None and dev and is_needed:
        bonus = run.frozen.get("bonus")
        if not isinstance(bonus, float):
            raise KaldiPyError(f"{dev} was not boosted with one bonus; give {option('bonus')}")
    if bonus is not None and not abs(bonus) <= MAX_BONUS:
        raise KaldiPyError(f"{option('bonus')} lies within ±{MAX_BONUS:,.0f}")
    return [USUAL_BONUS if bonus is None else float(bonus)]


def _detect(run: SecondPass, trie: PhraseTrie) -> list[Detection]:
    """The phrases in the hypotheses, before and after."""
    said = count_in_texts(run.decode.data().text(), trie)
    sides = (run.paths, run.before[0]), (lattice_files(run.output), run.after[0])
    return [
        detection(said, count_in_texts(text, trie))
        for paths, outcome in sides
        for text in run.source(paths)([outcome.best], lambda count: None)
    ]


def boost(
    decode: Path,
    phrases: PhraseSource,
    output: Path,
    *,
    bonus: float | None = None,
    tune: bool = False,
    data: Path | None = None,
    graph: Path | None = None,
    recipe: Path | None = None,
    **scoring: Any,
) -> BoostResult:
    """Write a decode in which each path's graph cost is lower by a bonus for each phrase in it.

    `phrases` is a file, a list of its lines, or a mapping from phrase to bonus. `bonus` is for the
    phrases without their own: 2, unless `tune` or `params_from` chooses it. The options of
    `kaldi_py.score`, such as `params_from`, `unit`, `encoding` and `cmd`, are taken too.
    """
    source = DecodeDir(decode, graph=graph, data=data, recipe=recipe)
    settings = scoring_like(source, scoring)
    run = SecondPass("boost", source, os.fspath(output), settings)
    encoding = None if settings.encoding == "utf-8" else settings.encoding
    listed = read_phrases(phrases, source.symbols(), bonuses=True, encoding=encoding)
    outside = outside_vocabulary(listed)
    if len(outside) == len(listed):
        raise KaldiPyError(
            f"no phrase is in the vocabulary of {run.lang.words_path}, so no lattice can hold "
            f"one: {name_some(outside)}"
        )
    require_words(source)
    bonuses = _bonuses_to_try(run, listed, bonus, tune)
    job = _Boosting(listed, run.lang, encoding)
    with run:
        draft = run.rewrite(job, bonuses)
        held = [numbers for notes in draft.notes for numbers in notes]
        met = set().union(*held)
        absent = [p.text for n, p in enumerate(listed) if p.in_vocabulary and n not in met]
        bonus = draft.value if any(phrase.bonus is None for phrase in listed) else None
        run.publish(draft, {"bonus": bonus}, {"outside_vocabulary": outside, "absent": absent})
    result = BoostResult(
        output=run.output,
        bonus=bonus,
        phrases=len(listed),
        utterances=len(held),
        changed=sum(map(bool, held)),
        outside_vocabulary=outside,
        absent=absent,
        trials=run.trials,
        scoring=run.settings,
        before=run.before,
        after=run.after,
    )
    if data:
        result.phrases_before, result.phrases_after = _detect(run, job.trie())
    return result
