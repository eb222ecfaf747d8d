"""Which field of a JSON record, or column of a table, holds the id, the words and the speaker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.text.formats.reading import OneSided

# In order of preference.
ID_NAMES = """
id key utt_id utterance_id uttid utt segment_id audio_id utterance audio_filepath audio_path
audio_file audio wav_filename wav_path wav path file_name filename file_id file name 编号 文件名
""".split()
SPEAKER_NAMES = "speaker speaker_id spk spk_id spkid 说话人".split()
# Where a file has two of one kind, the user must choose.
TEXT_NAMES = "text txt transcript transcription sentence wrd 文本 内容".split()
SIDE_NAMES = {
    "reference": """
        reference references ref ref_text reference_text ground_truth groundtruth truth gt target
        label gold 参考 参考文本 标注 标注文本
    """.split(),
    "hypothesis": """
        hypothesis hypotheses hyp hyp_text hypothesis_text pred_text prediction predictions pred
        predicted predicted_text rec_text asr asr_text asr_output 识别结果 识别文本
    """.split(),
}
_ALL_TEXT_NAMES = {*TEXT_NAMES, *SIDE_NAMES["reference"], *SIDE_NAMES["hypothesis"]}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _among(fields: Iterable[str], names: Sequence[str]) -> list[str]:
    found = [field for field in fields if _plain(field) in names]
    return sorted(found, key=lambda field: names.index(_plain(field)))


class Wanted(NamedTuple):
    """What to take from a file: a `side`, by the fields that the user named, if any.

    `alone` says that the file must hold both sides.
    """

    side: str
    alone: bool = False
    id_field: str | None = None
    text_field: str | None = None

    @property
    def text_option(self) -> str:
        return option("ref_field" if self.side == "reference" else "hyp_field")

    def is_text(self, field: str) -> bool:
        return _plain(field) in _ALL_TEXT_NAMES or _plain(field) == _plain(self.text_field or "\0")

    def text_among(self, fields: Sequence[str]) -> str:
        """A field named for this side comes before `text`, which may then be the other side."""
        if self.text_field:
            return _named(self.text_field, fields)
        own, general = _among(fields, SIDE_NAMES[self.side]), _among(fields, TEXT_NAMES)
        other = [f for f in fields if self.is_text(f) and f not in own + general]
        found = own or (general if other or not self.alone else [])
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"{_listed(found)} could each be the {self.side}"
        else:
            cause = f"cannot tell which of {_listed(fields)} is the {self.side}"
        if self.alone and not found:
            raise OneSided(
                f"{cause}; give a file for each side, or name both with "
                f"{option('ref_field')} and {option('hyp_field')}"
            )
        raise KaldiPyError(f"{cause}; name it with {self.text_option} or {option('text_field')}")

    def id_among(self, fields: Sequence[str]) -> str | None:
        if self.id_field:
            return _named(self.id_field, fields)
        return next((f for f in _among(fields, ID_NAMES) if not self.is_text(f)), None)


def speaker_among(fields: Sequence[str]) -> str | None:
    return next(iter(_among(fields, SPEAKER_NAMES)), None)


def are_cues(fields: Sequence[str]) -> bool:
    """Tells whether records that have no id are the timed parts of one recording."""
    return {"start", "end"} <= set(map(_plain, fields))


def as_key(name: str) -> bytes:
    """An id such as a path may hold spaces, which a key cannot."""
    return b"%20".join(name.encode(errors="surrogateescape").split())


def _named(name: str, fields: Sequence[str]) -> str:
    found = [field for field in fields if field == name] or _among(fields, [_plain(name)])
    if len(found) != 1:
        count = "more than one" if found else "no"
        raise KaldiPyError(f"there is {count} field '{printable(name)}' in {_listed(fields)}")
    return found[0]


def _listed(fields: Sequence[str]) -> str:
    return printable(", ".join(f"'{field}'" for field in fields), 200)
