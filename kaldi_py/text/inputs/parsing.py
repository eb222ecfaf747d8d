"""Hands a file, or each file of a folder, to the module of its format."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.text.formats.fields import Wanted
from kaldi_py.text.formats.ids import look_like_ids, recording_key
from kaldi_py.text.formats.reading import read_utf8
from kaldi_py.text.inputs.detection import first_words, is_whisper_log
from kaldi_py.text.segments import Segment, first_reading, spelling

if TYPE_CHECKING:
    from kaldi_py.text.settings import TextSettings


def wanted_of(role: str, settings: TextSettings, alone: bool) -> Wanted:
    own = settings.ref_field if role == "reference" else settings.hyp_field
    # In a file with both sides, one name cannot be meant for both.
    shared = None if alone and role == "hypothesis" else settings.text_field
    return Wanted(role, alone, settings.id_field, own or shared)


def parse_file(text: bytes, name: str, format: str, wanted: Wanted) -> list[Segment]:
    """Return segments whose words are bare text, maybe unsplit.

    If the file gives no ids, a segment has no key, and its `labels` are its record's other values.
    """
    if format == "trn":
        from kaldi_py.text.formats.trn import parse_trn

        segments = parse_trn(text, name, alternatives=False)
        for segment in segments:
            segment.key = b"%20".join(segment.key.split()) or b"%20"
        return segments
    if format == "ctm":
        from kaldi_py.text.formats.ctm import parse_ctm

        tracks = parse_ctm(text, name)
        return [Segment(t.recording, [*map(spelling, first_reading(t.words))]) for t in tracks]
    try:
        return _parse(text, format, wanted)
    except KaldiPyError as error:
        raise error.within(name) from None


def _parse(text: bytes, format: str, wanted: Wanted) -> list[Segment]:
    if format in ("json", "jsonl"):
        from kaldi_py.text.formats.json_records import parse_json

        return parse_json(_decoded(text), wanted)
    if format in ("csv", "tsv"):
        from kaldi_py.text.formats.spreadsheet import parse_spreadsheet

        return parse_spreadsheet(text.decode(errors="surrogateescape"), wanted)
    if format in ("srt", "vtt"):
        from kaldi_py.text.formats.subtitles import parse_subtitles

        return parse_subtitles(_decoded(text), format)
    if format == "icefall":
        from kaldi_py.text.formats.icefall import parse_icefall

        return parse_icefall(_decoded(text), wanted)
    if format == "mlf":
        from kaldi_py.text.formats.mlf import parse_mlf

        return parse_mlf(text)
    if format == "sphinx":
        from kaldi_py.text.formats.sphinx import parse_sphinx

        return parse_sphinx(text)
    if format == "whisper":
        from kaldi_py.text.formats.whisper_log import parse_whisper_log

        return parse_whisper_log(text)
    if format == "kaldi":
        rows = enumerate(map(bytes.split, text.split(b"\n")), 1)
        return [Segment(row[0], [*row[1:]], line=number) for number, row in rows if row]
    if format == "whole":
        return [Segment(b"", [*text.split()])]
    raise KaldiPyError(f"files in the format {format} cannot be read from a folder; join them")


def _decoded(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError as error:
        cause = f"the text is not UTF-8; name its encoding with {option('encoding')}"
        raise KaldiPyError(cause).within(f"line {text.count(10, 0, error.start) + 1}") from None


def parse_folder(
    folder: str, format: str, wanted: Wanted, encoding: str | None
) -> tuple[list[Segment], str]:
    """The segments of all its files, and their format."""
    from kaldi_py.text.inputs.folder import files_of

    found: list[Segment] = []
    path_of: dict[bytes, str] = {}
    for path, kind in files_of(folder, format):
        text, key = read_utf8(path, encoding), recording_key(path)
        if format == "auto" and kind == "whole" and _starts_with_ids(text, key):
            kind = "kaldi"
        elif format == "auto" and kind == "whole" and is_whisper_log(text):
            kind = "whisper"
        segments = parse_file(text, path, kind, wanted)
        if not segments or not segments[0].key:
            segments = [Segment(key, [word for segment in segments for word in segment.words])]
        for segment in segments:
            if path_of.setdefault(segment.key, path) != path:
                cause = f"it occurs twice, also in {path_of[segment.key]}"
                raise KaldiPyError(cause).within(path, segment.key.decode(errors="replace"))
        found += segments
    return found, kind


def _starts_with_ids(text: bytes, key: bytes) -> bool:
    """As the lines of LibriSpeech's `19-198.trans.txt` start with `19-198`."""
    stem, firsts = key.partition(b".")[0], first_words(text)
    return bool(stem) and look_like_ids(firsts) and all(w.startswith(stem) for w in firsts)
