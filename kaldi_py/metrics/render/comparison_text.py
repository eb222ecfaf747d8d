"""A comparison of two systems as it is shown on a terminal."""

from __future__ import annotations

from collections.abc import Iterator

from kaldi_py.errors import option
from kaldi_py.metrics.comparison import FEWEST_CHANGES, Comparison, Origin, PairedTest
from kaldi_py.metrics.counts import percent
from kaldi_py.metrics.error_rate import rate_line
from kaldi_py.metrics.render.alignment_view import AlignmentView, shown
from kaldi_py.metrics.render.error_rate_text import cause_note, counted, coverage_notes


def verdict(comparison: Comparison) -> str:
    test, conclusion = comparison.by_utterance, comparison.conclusion
    if conclusion == "same":
        return "The systems make equally many errors in every utterance."
    if test.interval is None:
        return (
            f"The set is too small to tell: the systems differ on {test.better + test.worse} of "
            f"its utterances, and a test needs {FEWEST_CHANGES}."
        )
    if conclusion == "chance":
        reach = (test.interval[1] - test.interval[0]) / 2
        return (
            "The set is too small to tell the systems apart: "
            f"a difference under about {reach:.2f} points could be chance."
        )
    better = "B" if comparison.difference < 0 else "A"
    if conclusion == "better":
        return f"{better} is better."
    return f"{better} is better on these speakers, but they are too few to tell if it is on others."


def _origin_notes(origin: Origin) -> Iterator[str]:
    beam = origin.mbr_beam
    mbr = "" if beam is None else ", MBR" if beam == float("inf") else f", MBR at beam {beam:g}"
    source = f"chosen on {origin.chosen_on}" if origin.chosen_on else "as given"
    source = "tuned on this set, which flatters it" if origin.tuned_here else source
    yield f"LM weight {origin.lm_weight:g}, penalty {origin.penalty:g}{mbr}: {source}."
    if origin.changed:
        yield f"Scored again in memory, since its {' and '.join(origin.changed)} have changed."


def _test_line(test: PairedTest | None, block: str) -> str:
    if test is None:
        return f"  by {block}: not tested; give {option('utt2spk')}"
    tally = f"B better on {test.better}, worse on {test.worse}, of {test.blocks}"
    if test.interval is None or test.p_value is None:
        return f"  by {block}: too few differ for a test; {tally}"
    low, high = test.interval
    chance = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    return f"  by {block}: 95% interval [{low:+.2f}, {high:+.2f}], {chance}; {tally}"


def summary_lines(comparison: Comparison) -> Iterator[str]:
    systems = zip(
        "AB", (comparison.a, comparison.b), comparison.names, comparison.origins, strict=True
    )
    for label, result, name, origin in systems:
        yield f"{label}  {rate_line(comparison.rules.rate_name, result.counts)} {name}"
        notes = [*(_origin_notes(origin) if origin else ()), *coverage_notes(result)]
        notes += [] if result.cross_entropy is None else [f"NCE {result.cross_entropy:.3f}"]
        notes += [cause_note(result.cause)] if result.cause else []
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
