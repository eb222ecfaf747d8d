"""The one way by which `wer`, `compare` and `report` take references and hypotheses."""

from __future__ import annotations

import os
from collections.abc import Mapping

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.error_rate import ErrorRate
from kaldi_py.text.formats.reading import read_texts
from kaldi_py.text.transcripts import Transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import Any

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

    def __init__(
        self,
        sides: Sequence[Transcripts],
        settings: TextSettings,
        formats: Sequence[str] = (),
        key_of: Callable[[str], Hashable] = str,
    ) -> None:
        self.reference, *self.hypotheses = sides
        self.rules, self.mode = settings.rules, settings.mode
        self.formats, self.key_of = list(formats), key_of
        self.groups: dict[str, dict[str, str]] = {}

    def error_rate(
        self, system: int = 0, rules: TextRules | None = None, default_mode: str = "all"
    ) -> ErrorRate:
        """Scores one system, under other `rules` if they are given."""
        texts = self.reference, self.hypotheses[system]
        result = ErrorRate(*texts, rules or self.rules, self.mode or default_mode, self.key_of)
        result.formats = self.formats[:1] + self.formats[1 + system : 2 + system]
        return result


def read_inputs(sources: Sequence[Source], settings: TextSettings) -> Inputs:
    """Reads a reference, followed by each system's hypotheses.

    The sources are all lists of utterances, all mappings from keys to utterances, or any mixture
    of paths (a string is a path) and `Transcripts`.
    """
    files = [s for s in sources if isinstance(s, str | os.PathLike | Transcripts)]
    if len(files) == len(sources):
        sides, formats = read_texts(files, settings.format, settings.encoding)
        return Inputs(sides, settings, formats)
    from kaldi_py.metrics import held_texts

    if settings.format != "auto" or settings.encoding:
        raise KaldiPyError("a format or an encoding is for files, and these texts are not files")
    mappings = [source for source in sources if isinstance(source, Mapping)]
    if len(mappings) == len(sources):
        sides, key_of = held_texts.from_mappings(mappings)
        return Inputs(sides, settings, key_of=key_of)
    return Inputs(held_texts.from_lists(held_texts.as_lists(sources)), settings, key_of=int)
