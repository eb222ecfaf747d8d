"""A comparison of two systems as it is shown on a terminal."""

from __future__ import annotations

from collections.abc import Iterator

from kaldi_py.metrics.comparison import FEWEST_CHANGES, Comparison, PairedTest
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import rate_line
from kaldi_py.metrics.render.alignment_view import AlignmentView, shown
from kaldi_py.metrics.render.error_rate_text import cause_note, counted, coverage_notes


def verdict(comparison: Comparison) -> str:
    test, by_speaker = comparison.by_utterance, comparison.by_speaker
    if not test.better + test.worse:
        return "The systems make equally many errors in every utterance."
    if test.interval is None:
        return (
            f"The set is too small to tell: the systems differ on {test.better + test.worse} of "
            f"its utterances, and a test needs {FEWEST_CHANGES}."
        )
    if not test.significant:
        reach = (test.interval[1] - test.interval[0]) / 2
        return (
            "The set is too small to tell the systems apart: "
            f"a difference under about {reach:.2f} points could be chance."
        )
    winner = "B" if comparison.difference < 0 else "A"
    if by_speaker is None or by_speaker.significant:
        return f"{winner} is better."
    return f"{winner} is better on these speakers, but they are too few to tell if it is on others."


def _test_line(test: PairedTest | None, block: str) -> str:
    if test is None:
        return f"  by {block}: not tested; give --utt2spk"
    tally = f"B better on {test.better}, worse on {test.worse}, of {test.blocks}"
    if test.interval is None or test.p_value is None:
        return f"  by {block}: too few differ for a test; {tally}"
    low, high = test.interval
    chance = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    return f"  by {block}: 95% interval [{low:+.2f}, {high:+.2f}], {chance}; {tally}"


def summary_lines(comparison: Comparison) -> Iterator[str]:
    for label, result in (("A", comparison.a), ("B", comparison.b)):
        line = rate_line(comparison.rules.rate_name, result.counts)
        yield f"{label}  {line} {result.alignment.hypothesis.name}"
        notes = coverage_notes(result) + (
            [cause_note(result.cause, result)] if result.cause else []
        )
        yield from (f"   {note}" for note in notes)
    yield str(comparison.rules)
    if comparison.left_out:
        yield f"Left out, since a system lacks them: {counted([*comparison.left_out])}."
    relative = "" if comparison.relative is None else f" ({comparison.relative:+.1f}% relative)"
    yield f"\nB - A: {comparison.difference:+.2f} points{relative}"
    yield _test_line(comparison.by_utterance, "utterance")
    yield _test_line(comparison.by_speaker, "speaker")
    yield verdict(comparison)


def change_lines(comparison: Comparison, count: int, view: AlignmentView) -> Iterator[str]:
    """The speakers and the utterances whose number of errors changed most."""
    speakers = [speaker for speaker in comparison.speakers if speaker.change]
    if speakers := sorted(speakers, key=lambda speaker: -abs(speaker.change))[:count]:
        yield "\nSpeakers that changed most:"
    for s in speakers:
        rates = f"{percent(s.errors_a, s.words_a):.2f} -> {percent(s.errors_b, s.words_b):.2f}"
        yield f"  {shown(s.key)[0]}  {rates} ({s.change:+} errors)"
    if indexes := comparison.changed()[:count]:
        yield "\nUtterances that changed most:"
    for index in indexes:
        u = comparison.utterances[index]
        yield f"{shown(u.key)[0]}  {u.errors_a} -> {u.errors_b} errors"
        yield from view.lines(comparison.a.steps(index), "A")
        yield from view.lines(comparison.b.steps(index), "B")
