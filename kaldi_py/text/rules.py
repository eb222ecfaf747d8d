"""What is counted and what is overlooked. Two error rates compare only under the same rules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from kaldi_py.errors import KaldiPyError

# The name of each unit's rate, and what it counts.
UNITS = {
    "word": ("WER", "words"),
    "char": ("CER", "characters"),
    "mixed": ("MER", "Han characters and other words"),
}
NUMBER_LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class TextRules:
    """Normalisation applies to both sides. `sclite` asks for its costs and its alternatives."""

    unit: str = "word"
    nfkc: bool = False
    ignore_case: bool = False
    ignore: tuple[str, ...] = ()
    replace: tuple[tuple[str, str], ...] = ()
    numbers: str | None = None
    ignore_punctuation: bool = False
    sclite: bool = False

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise KaldiPyError(f"the unit must be word, char or mixed, not '{self.unit}'")
        if self.numbers not in (None, *NUMBER_LANGUAGES):
            raise KaldiPyError(f"numbers can be spelled in en or zh, not '{self.numbers}'")

    def changed(self, **changes: Any) -> TextRules:
        return replace(self, **changes)

    @property
    def rate_name(self) -> str:
        return UNITS[self.unit][0]

    def normalisation(self) -> list[str]:
        """The steps in words, in the order in which they apply."""
        steps = {
            "Unicode NFKC": self.nfkc,
            "case ignored": self.ignore_case,
            f"tokens ignored ({' '.join(self.ignore)})": self.ignore,
            f"replacement table ({len(self.replace)})": self.replace,
            f"numbers spelled ({self.numbers})": self.numbers,
            "punctuation ignored": self.ignore_punctuation,
        }
        return [step for step, wanted in steps.items() if wanted]

    def __str__(self) -> str:
        steps = ", ".join(self.normalisation()) or "none"
        costs = "; sclite's costs and alternatives" if self.sclite else ""
        return f"unit: {UNITS[self.unit][1]}; normalisation: {steps}{costs}"

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"replace": dict(self.replace), "description": str(self)}
