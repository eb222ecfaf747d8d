"""What is counted and what is overlooked. Two error rates compare only under the same rules."""

from __future__ import annotations

from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError

# The name of each unit's rate, and what it counts.
UNITS = {
    "word": ("WER", "words"),
    "char": ("CER", "characters"),
    "mixed": ("MER", "Han characters and other words"),
}
NUMBER_LANGUAGES = ("en", "zh")
# Those whose case pairs differ from Unicode's default.
CASE_LANGUAGES = ("tr", "az")
NORMALISERS = ("whisper-english", "whisper-basic")

Table = tuple[tuple[str, str], ...]


class TextRules(NamedTuple):
    """Normalisation applies to both sides, in the order of these fields.

    `sclite` asks for its costs and its alternatives, and the two after it are its -D and -F.
    """

    unit: str = "word"
    join_pieces: bool = False
    nfkc: bool = False
    ignore_marks: bool = False
    simplified: bool = False
    ignore_case: bool = False
    language: str | None = None
    replace_letters: Table = ()
    normalise: str | None = None
    ignore: tuple[str, ...] = ()
    replace: Table = ()
    numbers: str | None = None
    ignore_punctuation: bool = False
    count_spaces: bool = False
    sclite: bool = False
    optional_words: bool = False
    fragments: bool = False

    def changed(self, **changes: Any) -> TextRules:
        """Return other rules, once they are found to make sense together."""
        rules = self._replace(**changes)
        rules._check()
        return rules

    def _check(self) -> None:
        if self.unit not in UNITS:
            raise KaldiPyError(f"the unit must be word, char or mixed, not '{self.unit}'")
        for what, value, choices in (
            ("numbers can be spelled in", self.numbers, NUMBER_LANGUAGES),
            ("case has rules of its own in", self.language, CASE_LANGUAGES),
            ("the normaliser must be", self.normalise, NORMALISERS),
        ):
            if value not in (None, *choices):
                raise KaldiPyError(f"{what} {' or '.join(choices)}, not '{value}'")
        if self.count_spaces and (self.unit != "char" or self.sclite):
            raise KaldiPyError("spaces are counted only with the unit char, and not by sclite")
        if self.language and not self.ignore_case:
            raise KaldiPyError("the language only says how case is ignored, but case is kept")

    @property
    def rate_name(self) -> str:
        return UNITS[self.unit][0]

    def normalisation(self) -> list[str]:
        """The steps in words, in the order in which they apply."""
        steps = {
            "word pieces joined": self.join_pieces,
            "Unicode NFKC": self.nfkc,
            "marks ignored": self.ignore_marks,
            "simplified Chinese": self.simplified,
            "case ignored" + (f" ({self.language})" if self.language else ""): self.ignore_case,
            f"letters replaced ({len(self.replace_letters)})": self.replace_letters,
            f"{self.normalise}": self.normalise,
            f"tokens ignored ({' '.join(self.ignore)})": self.ignore,
            f"replacement table ({len(self.replace)})": self.replace,
            f"numbers spelled ({self.numbers})": self.numbers,
            "punctuation ignored": self.ignore_punctuation,
        }
        return [step for step, wanted in steps.items() if wanted]

    def __str__(self) -> str:
        unit = UNITS[self.unit][1] + (" and spaces" if self.count_spaces else "")
        steps = ", ".join(self.normalisation()) or "none"
        costs = "; sclite's costs and alternatives" if self.sclite else ""
        costs += ", optional words" if self.optional_words else ""
        costs += ", fragments" if self.fragments else ""
        return f"unit: {unit}; normalisation: {steps}{costs}"

    def as_dict(self) -> dict[str, Any]:
        tables = {"replace": dict(self.replace), "replace_letters": dict(self.replace_letters)}
        return self._asdict() | tables | {"description": str(self)}
