"""The one way by which `wer`, `compare` and `report` take references and hypotheses."""

from __future__ import annotations

import os
from collections.abc import Mapping

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.table.text import is_utf8
from kaldi_py.text.inputs.sides import TIMED, Side, check_same_encoding, read_sides
from kaldi_py.text.transcripts import Transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import Any

    from kaldi_py.metrics.nist.inputs import NistTexts
    from kaldi_py.text.rules import TextRules
    from kaldi_py.text.settings import TextSettings

    # An utterance is a string, or its words one by one.
    Sentence = str | Iterable[str]
    Source = str | os.PathLike[str] | Transcripts | Iterable[Sentence] | Mapping[Any, Sentence]


class Inputs:
    """A reference and each system's hypotheses, ready to be scored.

    `rules` are those asked for, with what the formats imply. `formats` names each side's, or is
    empty for texts held in Python. `groups` has what the files say of the utterances, as
    `{"speaker": {key: name}}`. `key_of` turns an utterance id into the caller's own key.
    """

    def __init__(self, sides: Sequence[Transcripts], settings: TextSettings) -> None:
        self.reference, *self.hypotheses = sides
        self.rules, self.mode = settings.rules, settings.mode
        self.formats: list[str] = []
        self.key_of: Callable[[str], Hashable] = str
        self.groups: dict[str, dict[str, str]] = {}
        self.nist: NistTexts | None = None

    def error_rate(
        self, system: int = 0, rules: TextRules | None = None, default_mode: str = "all"
    ) -> ErrorRate:
        """Scores one system, under other `rules` if they are given."""
        texts = self.reference, self.hypotheses[system]
        result = ErrorRate(*texts, rules or self.rules, self.mode or default_mode, self.key_of)
        self.describe(result, system)
        return result

    def describe(self, result: ErrorRate, system: int) -> None:
        """Adds to a system's result what only the files tell."""
        result.formats = self.formats[:1] + self.formats[1 + system : 2 + system]
        if self.nist:
            result.reading_notes = self.nist.notes[system]
            result.cross_entropy = self.nist.cross_entropy(system, result.rules)


def read_inputs(sources: Sequence[Source | Side], settings: TextSettings) -> Inputs:
    """Reads a reference, followed by each system's hypotheses.

    The sources are all lists of utterances, all mappings from keys to utterances, or any mixture
    of paths (a string is a path) and `Transcripts`. One path alone holds both sides.
    """
    files = [s for s in sources if isinstance(s, str | os.PathLike | Transcripts | Side)]
    if len(files) == len(sources):
        return _of_sides(read_sides(files, settings), settings)
    from kaldi_py.metrics import held_texts

    if settings.for_transcripts() != settings:
        raise KaldiPyError("formats and fields are for files, and these texts are not")
    mappings = [source for source in sources if isinstance(source, Mapping)]
    if len(mappings) == len(sources):
        sets, key_of = held_texts.from_mappings(mappings)
    else:
        sets, key_of = held_texts.from_lists(held_texts.as_lists(sources)), int
    inputs = (
        _of_sides(read_sides(sets, settings), settings) if settings.glm else Inputs(sets, settings)
    )
    inputs.formats, inputs.key_of = [], key_of
    return inputs


def _of_sides(sides: list[Side], settings: TextSettings) -> Inputs:
    formats = [side.format for side in sides]
    is_timed = any(side.syntax in TIMED for side in sides)
    if is_timed:
        as_hubscr = dict.fromkeys(("sclite", "optional_words", "fragments"), True)
        rules = settings.rules.changed(**as_hubscr, ignore_case=not settings.keep_case)
        settings = settings._replace(rules=rules)
    if is_timed or settings.glm or any(side.syntax == "trn" for side in sides):
        check_same_encoding(sides)
        inputs = _as_nist(sides, settings)
    else:
        reference = Transcripts(sides[0].text, sides[0].name)
        hypotheses = (Transcripts(side.text, side.name, reference) for side in sides[1:])
        inputs = Inputs([reference, *hypotheses], settings)
        if not is_utf8(reference.vocabulary.joined()):
            check_same_encoding(sides)
    inputs.formats = formats
    if speakers := next((side.speakers for side in sides if side.speakers), None):
        inputs.groups["speaker"] = speakers
    return inputs


def _as_nist(sides: list[Side], settings: TextSettings) -> Inputs:
    from kaldi_py.metrics.nist.inputs import read_nist

    nist = read_nist(
        [side.text for side in sides],
        [side.name for side in sides],
        [side.syntax for side in sides],
        os.fspath(settings.glm) if settings.glm else None,
        settings.rules.ignore_case,
        settings.encoding,
    )
    inputs = Inputs(nist.sets, settings)
    inputs.nist = nist
    inputs.groups = ({"speaker": nist.speakers} if nist.speakers else {}) | nist.subsets
    return inputs
