"""Two systems side by side as a page, with what the second fixed and broke."""

from __future__ import annotations

from collections.abc import Iterator

from kaldi_py.metrics.comparison import FEWEST_CHANGES, Comparison, Origin
from kaldi_py.reporting import notes
from kaldi_py.reporting.analysis.changes import Changes
from kaldi_py.reporting.analysis.factors import SPEAKER
from kaldi_py.reporting.analysis.utterances import aligned_utterances
from kaldi_py.reporting.diagnosis import Grid, GridCell, Note
from kaldi_py.reporting.findings import text_evidence
from kaldi_py.reporting.render.page import PageWording, alignment_data, fill_page


def _conclusion(comparison: Comparison, say: PageWording) -> str:
    test = comparison.by_utterance
    low, high = test.interval or (0, 0)
    return say.format(
        say.catalogue["conclusions"][comparison.conclusion],
        system="B" if comparison.difference < 0 else "A",
        changed=test.better + test.worse,
        fewest=FEWEST_CHANGES,
        reach=(high - low) / 2,
    )


def _cell(origin: Origin, say: PageWording) -> str:
    is_given = not (origin.tuned_here or origin.chosen_on)
    cell = GridCell(origin.lm_weight, origin.penalty, 0)
    return say.cell(Grid([cell], cell, origin.chosen_on, is_given, origin.mbr_beam))


def _notes(comparison: Comparison) -> Iterator[Note]:
    if keys := comparison.left_out:
        yield Note("left_out", {"count": len(keys), "keys": keys[:3]})
    results = comparison.a, comparison.b
    systems = zip("AB", results, comparison.names, comparison.origins, strict=True)
    for system, result, name, origin in systems:
        found = list(notes.of_texts(result))
        if origin and origin.changed:
            found.append(Note("stale", {"changed": origin.changed, "file": name}))
        found += [Note("text_cause", text_evidence(result, result.cause))] if result.cause else []
        yield from (Note(note.kind, note.evidence | {"system": system}) for note in found)


def comparison_page(comparison: Comparison, language: str = "en") -> bytes:
    say = PageWording(language, comparison.rules)
    of_b = {utterance.key: utterance for utterance in aligned_utterances(comparison.b.alignment)}
    pairs = [(a, of_b[a.key]) for a in aligned_utterances(comparison.a.alignment)]
    pairs.sort(key=lambda pair: -abs(pair[1].errors - pair[0].errors))
    changes = Changes()
    place_of = {speaker.key: place for place, speaker in enumerate(comparison.speakers)}
    speakers = {
        "id": SPEAKER,
        "name": say.factor(SPEAKER),
        "labels": list(place_of),
        "groupOf": [place_of[comparison.speaker_of[a.key]] for a, _ in pairs if place_of],
    }
    data = {
        "utterances": [
            (a.key, None, *map(alignment_data, (a, b), changes.add(a, b), strict=True))
            for a, b in pairs
        ],
        "breakdowns": [speakers] if place_of else [],
    }
    return fill_page(
        "comparison.html",
        say,
        comparison.rules,
        data,
        comparison=comparison,
        names=comparison.names,
        cells=[origin and _cell(origin, say) for origin in comparison.origins],
        changes=changes,
        conclusion=_conclusion(comparison, say),
        notes=list(_notes(comparison)),
    )
