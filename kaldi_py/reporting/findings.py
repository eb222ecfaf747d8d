"""Turns a report's figures into findings.

Each must be large enough to be worth an engineer's time, and too large to be chance.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.metrics.text_causes import TextCause
from kaldi_py.reporting.analysis.lattices import LatticeSummary
from kaldi_py.reporting.analysis.positions import surplus_at
from kaldi_py.reporting.analysis.significance import (
    LEVEL,
    excess_chance,
    lean_chance,
    smoothed_share,
)
from kaldi_py.reporting.analysis.utterances import RUNAWAY, SWALLOWED, Utterance
from kaldi_py.reporting.analysis.words import WordCounts
from kaldi_py.reporting.diagnosis import Finding, Report
from kaldi_py.reporting.group_findings import group_findings

# Shares of all errors: for a single word, and for a pattern, to be worth a finding.
_WORD_SHARE = 0.01
_PATTERN_SHARE = 0.05
_FEWEST_CASES = 4
_FEWEST_ERRORS = 20
_NAMED = 3
_SURE = 0.9


def text_evidence(result: ErrorRate, cause: TextCause) -> dict[str, Any]:
    """It names the `rules` that would overlook the cause."""
    return {
        "causes": cause.causes,
        "percent": result.percent,
        "without": cause.percent,
        "rules": [rule for rule in cause.changes if rule != "unit"],
        "options": " ".join(cause.options) or "--replace FILE",
    }


def text_finding(report: Report, result: ErrorRate, cause: TextCause) -> Finding:
    evidence = text_evidence(result, cause)
    kind = "text_form" if evidence["rules"] else "word_boundaries"
    errors = max(report.counts.errors - cause.errors, 0)
    keys = report.keys_where(_is_cut_wrongly) or report.keys_where(
        lambda utterance: utterance.errors
    )
    return Finding(kind, ("normalisation",), errors, evidence, keys)


def _is_cut_wrongly(utterance: Utterance) -> bool:
    """Whether some errors in a row spell the same on both sides."""
    said, heard, shift = utterance.reference, utterance.hypothesis, 0
    for start, end, _, surplus in utterance.stretches():
        if "".join(said[start:end]) == "".join(heard[start + shift : end + shift + surplus]):
            return True
        shift += surplus
    return False


def find_causes(report: Report, words: WordCounts) -> list[Finding]:
    if not report.counts.errors:
        return []
    found = [
        *group_findings(report),
        *_sentence_ends(report),
        *_unwritten_words(report, words),
        *_unknown_words(report),
        *_habits(report, words),
        *_keywords(report),
    ]
    # An unknown word comes out as several known ones, which only looks like these faults.
    if not report.out_of_vocabulary or 2 * report.out_of_vocabulary.errors < report.counts.errors:
        found += [*_imbalance(report), *_marked_utterances(report)]
    if report.lattices:
        unknown = report.out_of_vocabulary.count if report.out_of_vocabulary else 0
        found += [
            *_headroom(report.lattices, unknown),
            *_overconfidence(report.lattices),
        ]
    return found


def _sentence_ends(report: Report) -> Iterator[Finding]:
    """Words lost or added at an end far more often than inside sentences."""
    inside = report.zones["inside"]
    for name in ("start", "end"):
        zone = report.zones[name]
        for kind, sign, hits, errors, hits_inside in (
            (f"clipped_{name}", -1, zone.losing, zone.words_lost, inside.losing),
            (f"noisy_{name}", 1, zone.adding, zone.words_added, inside.adding),
        ):
            usual = smoothed_share(hits_inside, inside.places)
            large = hits >= 2.5 * usual * zone.places and _matters(errors, report)
            if large and excess_chance(hits, zone.places, usual) < LEVEL:
                evidence = {
                    "utterances": hits,
                    "out_of": zone.places,
                    "percent": percent(hits, zone.places),
                    "percent_inside": percent(hits_inside, inside.places),
                }
                keys = [u.key for u in report.utterances if sign * surplus_at(u, name) > 0]
                yield Finding(kind, ("segmentation", "silence_model"), errors, evidence, keys)


def _imbalance(report: Report) -> Iterator[Finding]:
    """It must hold inside sentences too, or else the ends or a few utterances are to blame."""
    counts, inside = report.counts, report.zones["inside"]
    if lean_chance([u.insertions - u.deletions for u in report.utterances if not u.mark]) >= LEVEL:
        return
    evidence = {"deletions": counts.deletions, "insertions": counts.insertions}
    for kind, more, fewer, more_inside, fewer_inside in (
        ("deletions", counts.deletions, counts.insertions, inside.words_lost, inside.words_added),
        ("insertions", counts.insertions, counts.deletions, inside.words_added, inside.words_lost),
    ):
        excess = more_inside - fewer_inside
        if more >= 2 * fewer and more_inside >= 2 * fewer_inside and _matters(excess, report):
            keys = [u.key for u in report.utterances if getattr(u, kind)]
            yield Finding(f"excess_{kind}", ("insertion_penalty",), more - fewer, evidence, keys)


def _marked_utterances(report: Report) -> Iterator[Finding]:
    for mark, look_at in (
        (RUNAWAY, ("transcripts", "silence_model")),
        (SWALLOWED, ("silence_model", "beam")),
    ):
        marked = report.distribution.marked[mark]
        # Three errors are enough to make a runaway of a two-word sentence.
        if marked.errors >= _FEWEST_CASES * marked.utterances and _matters(marked.errors, report):
            keys = [utterance.key for utterance in report.utterances if utterance.mark == mark]
            evidence = {"utterances": marked.utterances, "keys": keys[:_NAMED]}
            yield Finding(mark, look_at, marked.errors, evidence, keys)


def _unwritten_words(report: Report, words: WordCounts) -> Iterator[Finding]:
    """Frequent words that the lexicon lacks, or that no hypothesis has whatever the reason."""
    counts, unknown = report.counts, report.out_of_vocabulary
    fewest = max(_FEWEST_CASES, _WORD_SHARE * counts.errors)
    lacking = {word.word for word in unknown.commonest} if unknown else set()
    usual = smoothed_share(counts.substitutions + counts.deletions, counts.words)
    frequent = [(word, count) for word, count in words.spoken.most_common() if count >= fewest]
    missing = {word: count for word, count in frequent if word in lacking}
    unwritten = {
        word: count
        for word, count in frequent
        if word not in lacking and word not in words.written
        if excess_chance(count, count, usual) * len(frequent) < LEVEL
    }
    for kind, found, look_at in (
        ("missing_words", missing, ("lexicon",)),
        ("unwritten_words", unwritten, ("lexicon", "language_model")),
    ):
        if found:
            keys = [u.key for u in report.utterances if not found.keys().isdisjoint(u.reference)]
            yield Finding(kind, look_at, sum(found.values()), {"words": found}, keys)


def _unknown_words(report: Report) -> Iterator[Finding]:
    unknown = report.out_of_vocabulary
    if unknown and unknown.count >= _FEWEST_CASES and _matters(unknown.count, report):
        evidence = {
            "count": unknown.count,
            "distinct": unknown.distinct,
            "percent": percent(unknown.count, report.counts.words),
            "examples": [word.word for word in unknown.commonest[:_NAMED]],
        }
        yield Finding("out_of_vocabulary", ("lexicon",), unknown.errors, evidence, unknown.found_in)


def _habits(report: Report, words: WordCounts) -> Iterator[Finding]:
    """A word that mostly becomes one other, and output that no reference ever has."""
    counts = report.counts
    fewest = max(2 * _FEWEST_CASES, 2 * _WORD_SHARE * counts.errors)
    usual = smoothed_share(counts.errors, counts.words)
    for mistake in report.commonest["substitutions"][:_NAMED]:
        chance = excess_chance(mistake.count, mistake.out_of, usual) * len(words.spoken)
        if mistake.count >= max(fewest, mistake.out_of / 2) and chance < LEVEL:
            step = "S", mistake.reference, mistake.hypothesis
            keys = [u.key for u in report.utterances if u.substitutions and step in u.pairs()]
            look_at = ("normalisation", "lexicon")
            yield Finding("confusion", look_at, mistake.count, vars(mistake), keys)
    common = words.written.most_common()
    if stray := {word: n for word, n in common if n >= fewest and word not in words.spoken}:
        look_at = ("normalisation", "language_model")
        keys = report.keys_where(
            lambda utterance: not stray.keys().isdisjoint(utterance.hypothesis)
        )
        yield Finding("stray_words", look_at, sum(stray.values()), {"words": stray}, keys)


def _keywords(report: Report) -> Iterator[Finding]:
    if not report.keywords:
        return
    counts, total = report.counts, report.keywords.total
    wrong = counts.substitutions + counts.deletions
    # A keyword of several units has as many chances to go wrong.
    units = sum(len(each.keyword.split()) * each.spoken for each in report.keywords.each)
    usual = 1 - (1 - smoothed_share(wrong, counts.words)) ** (units / max(total.spoken, 1))
    missed = total.spoken - total.correct
    if missed >= 1.5 * usual * total.spoken and excess_chance(missed, total.spoken, usual) < LEVEL:
        evidence = {"spoken": total.spoken, "recall": total.recall, "usual": 100 * (1 - usual)}
        look_at = ("language_model", "lexicon")
        yield Finding("keywords", look_at, missed, evidence, report.keywords.missed_in)


def _headroom(lattices: LatticeSummary, unknown_words: int) -> Iterator[Finding]:
    """No lattice can hold a word that the lexicon lacks, so those errors blame neither part."""
    best, oracle = lattices.nbest[0], lattices.oracle
    within, beyond = best.errors - oracle.errors, oracle.errors - unknown_words
    evidence = {"percent": best.percent, "oracle": oracle.percent}
    facts = lattices.by_utterance.items()
    if within >= max(_FEWEST_ERRORS, best.errors / 3):
        listed = lattices.nbest[3]
        evidence |= {"paths": listed.paths or 0, "nbest": listed.percent}
        keys = [key for key, one in facts if one.oracle_errors < one.path_errors[0]]
        yield Finding("rescoring", ("language_model",), within, evidence, keys)
    elif beyond >= max(_FEWEST_ERRORS, best.errors / 2):
        keys = [key for key, one in facts if one.oracle_errors]
        yield Finding("search", ("beam", "acoustic_model"), beyond, evidence, keys)


def _overconfidence(lattices: LatticeSummary) -> Iterator[Finding]:
    """Its utterances are those with a wrong word of high confidence."""
    quality = lattices.confidence
    words, wrong = quality.words, quality.wrong
    promised = sum(group.words * group.confidence for group in quality.bins)
    usual = smoothed_share(round(words - promised), words)
    if wrong >= (usual + _PATTERN_SHARE) * words and excess_chance(wrong, words, usual) < LEVEL:
        evidence = {"confidence": percent(promised, words), "accuracy": 100 - percent(wrong, words)}
        keys = [
            key
            for key, one in lattices.by_utterance.items()
            if any(
                c >= _SURE and not ok for c, ok in zip(one.confidences, one.is_right, strict=True)
            )
        ]
        yield Finding("overconfidence", ("calibration",), 0, evidence, keys)


def _matters(errors: int, report: Report) -> bool:
    return errors >= max(2 * _FEWEST_CASES, _PATTERN_SHARE * report.counts.errors)
