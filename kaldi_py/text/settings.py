"""The options that `wer`, `compare` and `report` share, as commands and as functions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypedDict

from kaldi_py.text.rules import TextRules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from typing_extensions import Unpack


class TextOptions(TypedDict, total=False):
    """The keyword arguments. Each is the command's option of the same name, with its default."""

    format: str
    encoding: str | None
    mode: str | None
    unit: str
    sclite: bool
    nfkc: bool
    ignore_case: bool | None
    ignore: str | Iterable[str]
    replace: Mapping[str, str] | str | os.PathLike[str] | None
    numbers: str | None
    ignore_punctuation: bool


class TextSettings(NamedTuple):
    """How the texts are read, and the `rules` by which they are counted.

    `mode` says what becomes of a reference with no hypothesis. None leaves that to each use.
    """

    rules: TextRules = TextRules()
    format: str = "auto"
    encoding: str | None = None
    mode: str | None = None

    @classmethod
    def of(cls, **options: Unpack[TextOptions]) -> TextSettings:
        """Checks the options, and reads the tables that they name."""
        if unknown := options.keys() - TextOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        given: dict[str, Any] = {name: v for name, v in options.items() if v is not None}
        reading = {name: given.pop(name) for name in cls._fields if name in given}
        given.setdefault("ignore_case", given.get("sclite", False))
        if "ignore" in given:
            tokens = given["ignore"]
            given["ignore"] = tuple(tokens.split() if isinstance(tokens, str) else tokens)
        if "replace" in given:
            given["replace"] = _table(given["replace"], reading.get("encoding"))
        return cls(TextRules(**given), **reading)


def _table(
    table: Mapping[str, str] | str | os.PathLike[str], encoding: str | None
) -> tuple[tuple[str, str], ...]:
    if isinstance(table, Mapping):
        return tuple(table.items())
    from kaldi_py.text.formats.reading import read_replacements

    return tuple(read_replacements(os.fspath(table), encoding))
