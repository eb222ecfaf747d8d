"""The options that `wer`, `compare` and `report` share, as commands and as functions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypedDict

from kaldi_py.text.rules import TextRules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Unpack


class TextOptions(TypedDict, total=False):
    """The keyword arguments. Each is the command's option of the same name, with its default."""

    format: str
    encoding: str | None
    id_field: str | None
    text_field: str | None
    ref_field: str | None
    hyp_field: str | None
    mode: str | None
    unit: str
    count_spaces: bool
    sclite: bool
    optional_words: bool
    fragments: bool
    glm: str | os.PathLike[str] | None
    join_pieces: bool
    nfkc: bool
    ignore_marks: bool
    simplified: bool
    ignore_case: bool | None
    language: str | None
    replace_letters: Mapping[str, str] | str | os.PathLike[str] | None
    normalise: str | None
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
    id_field: str | None = None
    text_field: str | None = None
    ref_field: str | None = None
    hyp_field: str | None = None
    glm: str | os.PathLike[str] | None = None
    mode: str | None = None
    # Whether case was asked to count, which then holds for the formats that imply otherwise.
    keep_case: bool = False

    @classmethod
    def of(cls, **options: Unpack[TextOptions]) -> TextSettings:
        """Checks the options, and reads the tables that they name."""
        if unknown := options.keys() - TextOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        given: dict[str, Any] = {name: v for name, v in options.items() if v is not None}
        reading = {name: given.pop(name) for name in cls._fields if name in given}
        if given.get("optional_words") or given.get("fragments") or "glm" in reading:
            given["sclite"] = True
        reading["keep_case"] = not given.get("ignore_case", True)
        given.setdefault("ignore_case", bool(given.get("sclite") or given.get("language")))
        if "ignore" in given:
            tokens = given["ignore"]
            given["ignore"] = tuple(tokens.split() if isinstance(tokens, str) else tokens)
        for name in given.keys() & {"replace", "replace_letters"}:
            given[name] = _table(given[name], reading.get("encoding"))
        return cls(TextRules().changed(**given), **reading)

    def for_transcripts(self) -> TextSettings:
        """The same settings for texts that have been parsed already."""
        return self._replace(
            format="auto", id_field=None, text_field=None, ref_field=None, hyp_field=None
        )


def _table(
    table: Mapping[str, str] | str | os.PathLike[str], encoding: str | None
) -> tuple[tuple[str, str], ...]:
    if isinstance(table, Mapping):
        return tuple(table.items())
    from kaldi_py.text.inputs.replacement_table import read_replacements

    return tuple(read_replacements(os.fspath(table), encoding))
