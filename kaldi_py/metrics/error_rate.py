"""An error rate with what stands behind it: its rules, its utterances and their alignments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from kaldi_py.errors import option
from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import ErrorCounts, kaldi_decimal
from kaldi_py.metrics.text_alignment import align_texts
from kaldi_py.text.rules import TextRules
from kaldi_py.text.transcripts import Transcripts

if TYPE_CHECKING:
    from kaldi_py.metrics.text_causes import TextCause


JSON_VERSION = 1


class Step(NamedTuple):
    """`kind` is C (correct), S, D or I. The side that has no word is empty."""

    kind: str
    reference: str
    hypothesis: str


class AlignedUtterance(NamedTuple):
    key: Hashable
    counts: ErrorCounts
    steps: list[Step]


class ErrorRate:
    """The totals are in `counts`. Everything else is worked out when it is first asked for.

    `key_of` turns an utterance id into the caller's own key.
    """

    # Of the files, where the texts came from any.
    formats: Sequence[str] = ()
    # What reading the files gave cause to say.
    reading_notes: Sequence[str] = ()
    # NIST's normalised cross entropy, where a CTM had confidences.
    cross_entropy: float | None = None

    def __init__(
        self,
        reference: Transcripts,
        hypothesis: Transcripts,
        rules: TextRules,
        mode: str = "all",
        key_of: Callable[[str], Hashable] = str,
    ) -> None:
        self.rules, self.mode, self._key_of = rules, mode, key_of
        self._texts = reference, hypothesis
        self.counts: ErrorCounts = self.alignment.counts

    @cached_property
    def alignment(self) -> Alignment:
        return align_texts(*self._texts, self.rules, self.mode)

    @property
    def percent(self) -> float:
        return self.counts.percent

    @property
    def rate(self) -> float:
        """Errors per reference unit; above 1 if there are more errors than units."""
        return self.counts.errors / self.counts.words

    def __repr__(self) -> str:
        return f"<{rate_line(self.rules.rate_name, self.counts)} {self.rules}>"

    def __str__(self) -> str:
        from kaldi_py.metrics.render.error_rate_text import summary

        return summary(self).rstrip("\n")

    @cached_property
    def missing(self) -> list[Hashable]:
        """The references that have no hypothesis."""
        reference, hypothesis = self._texts
        return [self._key_of(reference.key(n)) for n in reference.absent_from(hypothesis)]

    @cached_property
    def unreferenced(self) -> list[Hashable]:
        """The hypotheses that have no reference, and are not scored."""
        reference, hypothesis = self._texts
        return [self._key_of(hypothesis.key(n)) for n in hypothesis.absent_from(reference)]

    @cached_property
    def utterances(self) -> list[AlignedUtterance]:
        """In reference order, with the units as they were compared."""
        missing = set(self.missing)
        keys = self.keys()
        utterances = []
        for index, (words, *errors) in enumerate(self.alignment.utterance_counts()):
            counts = ErrorCounts(words, *errors, 1, int(any(errors)), int(keys[index] in missing))
            utterances.append(AlignedUtterance(keys[index], counts, self.steps(index)))
        return utterances

    def keys(self) -> list[Hashable]:
        """Those of the scored utterances, in reference order."""
        return list(map(self._key_of, self.alignment.keys()))

    def steps(self, index: int) -> list[Step]:
        return list(
            map(_step, self.alignment.steps_of(index), self.alignment.pairs_of(index), strict=True)
        )

    @cached_property
    def by_script(self) -> dict[str, ErrorCounts]:
        """An insertion counts against the script of the inserted unit. The commonest is first."""
        from kaldi_py.metrics.alignment_text import pair_counts
        from kaldi_py.text.units import script_of

        tallies: dict[str, Counter[str]] = {}
        for said, heard, count in pair_counts(self.alignment):
            kind = "C" if said == heard else "I" if not said else "S" if heard else "D"
            tallies.setdefault(script_of(_text(said or heard)), Counter())[kind] += count
        counts = {
            script: ErrorCounts(n.total() - n["I"], n["S"], n["D"], n["I"])
            for script, n in tallies.items()
        }
        return dict(sorted(counts.items(), key=lambda item: (-item[1].words, item[0])))

    @cached_property
    def cause(self) -> TextCause | None:
        """Set if the writing, such as case or segmentation, explains much of the error."""
        from kaldi_py.metrics.text_causes import text_cause

        return text_cause(*self._texts, self.rules, self.alignment, self.mode)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should be told of the inputs, beyond the missing utterances."""
        notes = list(self.reading_notes)
        if self.rules.replace:
            from kaldi_py.text.normalise.pipeline import replaces_nothing

            if replaces_nothing(self._texts, self.rules):
                notes.append(
                    "No rule of the replacement table matched a whole word; "
                    f"{option('replace_letters')} replaces within words."
                )
        return notes

    def as_dict(self, utterances: bool = True) -> dict[str, Any]:
        """Everything, ready for `json.dump`."""
        scripts = self.by_script if self.rules.unit == "mixed" else {}
        data = {
            "version": JSON_VERSION,
            "formats": list(self.formats),
            "rules": self.rules.as_dict(),
            "mode": self.mode,
            **totals_dict(self.counts),
            "missing": self.missing,
            "unreferenced": self.unreferenced,
            "by_script": {script: counts_dict(counts) for script, counts in scripts.items()},
            "cross_entropy": self.cross_entropy,
            "cause": self.cause and self.cause.as_dict(),
            "notes": self.notes,
        }
        if utterances:
            data["utterances"] = [
                {"key": u.key, **counts_dict(u.counts), "steps": u.steps} for u in self.utterances
            ]
        return data


@lru_cache(50_000)
def _step(kind: str, pair: tuple[bytes, bytes]) -> Step:
    """Most steps recur, so sharing them spares a large set most of its time and memory."""
    return Step(kind, _text(pair[0]), _text(pair[1]))


def _text(word: bytes) -> str:
    return word.decode(errors="backslashreplace")


def rate_line(name: str, counts: ErrorCounts) -> str:
    """In the shape of compute-wer's line."""
    return (
        f"%{name} {kaldi_decimal(counts.percent) if counts.words else '-'} "
        f"[ {counts.errors} / {counts.words}, "
        f"{counts.insertions} ins, {counts.deletions} del, {counts.substitutions} sub ]"
    )


def beam_as_json(beam: float | None) -> float | str | None:
    """A combination is not pruned at all, and JSON has no infinity."""
    return "inf" if beam == float("inf") else beam


def counts_dict(counts: ErrorCounts) -> dict[str, Any]:
    names = ("errors", "words", "substitutions", "deletions", "insertions")
    rate = counts.percent if counts.words else None
    return {"percent": rate} | {name: getattr(counts, name) for name in names}


def totals_dict(counts: ErrorCounts) -> dict[str, Any]:
    names = ("sentence_percent", "wrong_sentences", "sentences")
    return counts_dict(counts) | {name: getattr(counts, name) for name in names}
