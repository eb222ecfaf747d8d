"""Keyword search in a decode: `kaldi-py search` and `kaldi_py.search`."""

from __future__ import annotations

import math
import os
from contextlib import nullcontext
from functools import cache

from kaldi_py.cluster.launcher import IN_PROCESS, cluster_for
from kaldi_py.errors import KaldiPyError, option, printable, some_keys
from kaldi_py.keywords.matching import PhraseTrie
from kaldi_py.keywords.phrases import (
    Phrase,
    PhraseSource,
    decoded,
    outside_vocabulary,
    read_phrases,
)
from kaldi_py.keywords.search import rendering
from kaldi_py.keywords.search.clock import Clock, Place
from kaldi_py.keywords.search.finder import Query, Searched, search_files, search_on
from kaldi_py.keywords.search.hits import Hits
from kaldi_py.keywords.search.measures import Evaluation, Tally
from kaldi_py.keywords.search.references import TextReferences, TimedReferences
from kaldi_py.keywords.search.result import KeywordHit, SearchResult
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.progress import Progress
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.outputs import GuardedOutput
from kaldi_py.recipe.timing import UnknownTimes
from kaldi_py.scoring.held_out import choose_decoding
from kaldi_py.table.outputs import Output
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import is_utf8
from kaldi_py.transcription.labels import require_words

Path = str | os.PathLike[str]

USUAL_MIN_POSTERIOR = 0.01


class _Collector:
    """Takes each searched utterance to the output or to `hits`, and to the references."""

    def __init__(
        self,
        phrases: list[Phrase],
        query: Query,
        clock: Clock,
        references: TextReferences | TimedReferences | None,
        min_posterior: float,
    ) -> None:
        self._phrases, self._clock, self._references = phrases, clock, references
        self._min_posterior = min_posterior
        self._ids = [key_bytes(phrase.id) for phrase in phrases]
        symbols = query.lang.symbols()
        self._spell = cache(lambda word: decoded(symbols.symbol_bytes(word), query.encoding))
        self._tally = Tally(isinstance(references, TimedReferences))
        self._untimed: dict[str, str] = {}
        self._unjudged: list[str] = []
        self.hits: list[KeywordHit] = []
        self.count = self.utterances = 0

    def _own(self, hits: Hits, place: Place) -> Hits:
        """Without the hits that an overlapping window answers for."""
        if place.share is None or self._clock.unknown:
            return hits
        return hits.between(*((t - place.start) / self._clock.frame_shift for t in place.share))

    def _described(self, utterance: Searched, place: Place) -> list[KeywordHit]:
        shift, hits = self._clock.frame_shift, []
        timed = not (utterance.untimed or self._clock.unknown)
        where = utterance.key, place.recording if timed else utterance.key
        found = self._own(utterance.hits, place).in_context(self._spell)
        for (keyword, first, last, posterior), *words in found:
            start = round(place.start + first * shift, 3) if timed else None
            end = round(place.start + last * shift, 3) if timed else None
            names = self._phrases[keyword].id, self._phrases[keyword].text
            hits.append(KeywordHit._make((*names, *where, start, end, posterior, *words)))
        return hits

    def _judge(self, utterance: Searched, place: Place) -> None:
        hits, best = utterance.hits, utterance.best_path_hits
        if self._references is None or best is None:
            return
        if (truth := self._references.truth(utterance.key, place)) is None:
            self._unjudged.append(utterance.key)
            return
        seconds = utterance.frames * self._clock.frame_shift
        if place.share and isinstance(self._references, TimedReferences):
            hits, best = self._own(hits, place), self._own(best, place)
            seconds = min(place.share[1], place.start + seconds) - place.share[0]
        self._tally.add(truth, hits, best, seconds)

    def add(self, utterance: Searched, place: Place, output: Output | None, format: str) -> None:
        self.utterances += 1
        if utterance.untimed:
            self._untimed[utterance.key] = utterance.untimed
        self._judge(utterance, place)
        if output and format == "kaldi":
            key = key_bytes(utterance.key)
            self.count += utterance.hits.write_kaldi(
                output.sink, key, self._ids, self._min_posterior
            )
            output.end_entry()
            return
        hits = self._described(utterance, place)
        if output is None:
            self.hits += hits
        elif format == "text":
            output.write("".join(map(rendering.text_line, hits)))
        elif hits:
            output.write(rendering.json_line(hits, self.count == 0))
        self.count += len(hits)

    def evaluation(self) -> Evaluation | None:
        if self._references is None:
            return None
        if not self._tally.utterances:
            theirs = some_keys(sorted(self._references.unmet))
            raise KaldiPyError(
                f"{self._references.name} covers none of the lattices: they have ids such as "
                f"{some_keys(self._unjudged)}, and it has {theirs}"
            )
        return self._tally.evaluation()

    def notes(self) -> list[str]:
        notes = [self._clock.unknown] if self._clock.unknown else []
        if self._untimed:
            key, reason = next(iter(self._untimed.items()))
            notes.append(
                f"the words of {len(self._untimed)} of the utterances have no times, so frames are "
                f"rough and seconds are left out; the first is {printable(key)}: {reason}"
            )
        if unclear := self._clock.unclear:
            notes.append(
                f"segments overlap in {some_keys(unclear)} and may be different speakers', "
                "so both give their hits"
            )
        if keys := self._unjudged:
            notes.append(f"the figures leave out {len(keys)} with no reference: {some_keys(keys)}")
        if self._references and (left_out := self._references.left_out()):
            notes.append(f"the figures leave out {left_out}")
        return notes


def _references(
    decode: DecodeDir, times: Path | None, query: Query, clock: Clock
) -> TextReferences | TimedReferences | None:
    data = decode.given_data
    if times:
        trie = PhraseTrie(query.keywords, query.encoding)
        return TimedReferences(os.fspath(times), trie, data, clock.frame_shift)
    if data and data.file("text"):
        return TextReferences(data, PhraseTrie(query.keywords, query.encoding))
    return None


def _min_posterior(given: float | None, format: str) -> float:
    if format not in rendering.OUTPUT_KINDS:
        raise KaldiPyError(f"{option('format')} is text, json or kaldi, not {format}")
    if given is not None and not 0 <= given <= 1:
        raise KaldiPyError(
            f"{option('min_posterior')} lies between 0 and 1, so it cannot be {given:g}"
        )
    return given if given is not None else 0.0 if format == "kaldi" else USUAL_MIN_POSTERIOR


def search(
    decode: Path,
    keywords: PhraseSource,
    *,
    graph: Path | None = None,
    data: Path | None = None,
    reference_times: Path | None = None,
    min_posterior: float | None = None,
    format: str = "text",
    output: Path | None = None,
    lmwt: float | None = None,
    wip: float | None = None,
    params_from: Path | None = None,
    model: Path | None = None,
    frame_shift: float | None = None,
    encoding: str | None = None,
    cmd: str = IN_PROCESS,
    progress: bool = False,
) -> SearchResult:
    """Find words and phrases on all paths of a decode's lattices.

    `keywords` is a file, a list of its lines, or a mapping from id to phrase. `data` gives the
    recordings, if it has `segments`, and the references, if it has `text`. `reference_times` is a
    CTM or RTTM file. With an `output`, hits are written there in `format` as they are found, and
    not kept. `min_posterior` is 0.01, or 0 for the format "kaldi"; the figures count all hits.
    """
    min_posterior = _min_posterior(min_posterior, format)
    folder = DecodeDir(decode, graph=graph, data=data, model=model)
    paths, symbols = folder.lattice_files(), folder.symbols()
    if output and format == "json" and not encoding and not is_utf8(symbols.text):
        raise KaldiPyError(
            f"{symbols.name} is not UTF-8; give {option('encoding', 'gbk')} or the like"
        )
    phrases = read_phrases(keywords, symbols, encoding=encoding)
    require_words(folder)
    decoding = choose_decoding(
        folder, lmwt=lmwt, wip=wip, params_from=params_from, default=Weighting()
    )
    clock = Clock(folder, frame_shift)
    as_kaldi = bool(output) and format == "kaldi"
    if clock.unknown and (reference_times or as_kaldi):
        raise UnknownTimes(clock.unknown)
    context_from = math.inf if as_kaldi else min_posterior
    units = [phrase.units for phrase in phrases]
    query = Query(
        units, encoding, folder.lang(), decoding.weighting, clock.timing, context_from, False
    )
    references = _references(folder, reference_times, query, clock)
    query = query._replace(with_best_path=references is not None)
    collector = _Collector(phrases, query, clock, references, min_posterior)
    with (
        GuardedOutput(os.fspath(output), rendering.OUTPUT_KINDS[format])
        if output
        else nullcontext() as out,
        cluster_for(cmd, folder.path, "search") as cluster,
        Progress("searching", shown=progress) as advance,
    ):
        utterances = search_on(cluster, query, paths) if cluster else search_files(query, paths)
        if out and format != "kaldi":
            out.write(rendering.JSON_HEADING if format == "json" else rendering.TEXT_HEADING)
        for utterance, place in clock.placed(utterances, advance):
            collector.add(utterance, place, out, format)
        if not collector.utterances:
            raise KaldiPyError(f"{folder.path} has no lattices")
        outside = outside_vocabulary(phrases)
        result = SearchResult(
            collector.hits,
            collector.count,
            min_posterior,
            len(phrases),
            outside,
            collector.utterances,
            decoding.weighting,
            decoding.origin,
            collector.evaluation(),
            collector.notes(),
        )
        if out and format == "json":
            out.write(rendering.json_ending(result))
    return result
