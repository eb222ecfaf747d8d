"""Error counts, and the lines in which compute-wer prints them."""

from __future__ import annotations

from kaldi_py.native.numbers import to_float32


class ErrorCounts:
    """Immutable, and `sum` adds them. Not a dataclass, whose import costs more than scoring."""

    __slots__ = (
        "words",
        "substitutions",
        "deletions",
        "insertions",
        "sentences",
        "wrong_sentences",
        "missing",
    )
    words: int
    substitutions: int
    deletions: int
    insertions: int
    sentences: int
    wrong_sentences: int
    missing: int

    def __init__(self, *values: int) -> None:
        """In the order above; the rest are 0. `missing` counts references with no hypothesis."""
        for name, value in zip(self.__slots__, values + (0,) * len(self.__slots__), strict=False):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("error counts cannot be changed")

    def _values(self) -> tuple[int, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)

    def __reduce__(self) -> tuple[type, tuple[int, ...]]:
        return ErrorCounts, self._values()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ErrorCounts) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __add__(self, other: ErrorCounts) -> ErrorCounts:
        return ErrorCounts(*map(sum, zip(self._values(), other._values(), strict=True)))

    def __radd__(self, zero: int) -> ErrorCounts:
        return self if zero == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"ErrorCounts({', '.join(f'{n}={getattr(self, n)}' for n in self.__slots__)})"

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def percent(self) -> float:
        """Errors per 100 reference words; infinite or NaN if there are none."""
        return percent(self.errors, self.words)

    @property
    def sentence_percent(self) -> float:
        return percent(self.wrong_sentences, self.sentences)


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else float("inf" if part else "nan")


def kaldi_decimal(value: float) -> str:
    """Two decimals of the float32 value, as Kaldi prints a rate."""
    return "-nan" if value != value else f"{to_float32(value):.2f}"


def wer_line(counts: ErrorCounts) -> str:
    return (
        f"%WER {kaldi_decimal(counts.percent)} [ {counts.errors} / {counts.words}, "
        f"{counts.insertions} ins, {counts.deletions} del, {counts.substitutions} sub ]"
        + (" [PARTIAL]" if counts.missing else "")
    )


def wer_lines(counts: ErrorCounts) -> str:
    return (
        f"{wer_line(counts)}\n"
        f"%SER {kaldi_decimal(counts.sentence_percent)} "
        f"[ {counts.wrong_sentences} / {counts.sentences} ]\n"
        f"Scored {counts.sentences} sentences, {counts.missing} not present in hyp.\n"
    )
