"""JSON and JSON Lines: manifests, lists of records, `{id: text}`, and Whisper's and our output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.formats.fields import ID_NAMES, Wanted, are_cues, as_key, speaker_among
from kaldi_py.text.segments import Segment

# Numbers keep their spelling, so that the id 1.10 is not 1.1. pandas writes NaN for no text.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_BLANKS = re.compile(r"\s*")
_SEPARATOR = re.compile(r"\s*([,\]])\s*")
# Lists of the parts of one recording: Whisper's, whisper.cpp's, and that of transformers.
_CUE_LISTS = ("segments", "transcription", "chunks")

# A record, and the line where it or the value around it starts.
Record = tuple[Any, int]


def parse_json(text: str, wanted: Wanted) -> list[Segment]:
    records = list(_values(text))
    if len(records) == 1 and isinstance(document := records[0][0], dict):
        if (cues := _cues_of(document, wanted)) is not None:
            return _segments(cues, wanted._replace(id_field=None), is_one_recording=True)
        records = [(record, records[0][1]) for record in _records_of(document, wanted)]
    return _segments(records, wanted) if records else []


def _values(text: str) -> Iterator[Record]:
    """Yields the items of the array that the text is, or else each of the values that it holds."""
    start = _skip_blanks(text, 0)
    is_array = text.startswith("[", start)
    line, counted = 1, 0
    try:
        if is_array:
            start = _skip_blanks(text, start + 1)
            if text[start:].rstrip() == "]":
                return
        while start < len(text) or is_array:
            line, counted = line + text.count("\n", counted, start), start
            value, end = _DECODER.raw_decode(text, start)
            yield value, line
            if not is_array:
                start = _skip_blanks(text, end)
            elif not (separator := _SEPARATOR.match(text, end)):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, end)
            elif (start := separator.end()) < len(text) and separator[1] == "]":
                raise json.JSONDecodeError("Extra data", text, start)
            elif separator[1] == "]":
                return
    except json.JSONDecodeError as error:
        # A line that was cut short fails only on the next.
        begun = f", in the record that starts on line {line}" if error.lineno > line else ""
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno}){begun}"
        raise KaldiPyError(cause).within(f"line {error.lineno}") from None
    except RecursionError:
        raise KaldiPyError("the JSON is nested too deeply").within(f"line {line}") from None


def _skip_blanks(text: str, start: int) -> int:
    blanks = _BLANKS.match(text, start)
    assert blanks
    return blanks.end()


def _has_text(record: dict[str, Any], wanted: Wanted) -> bool:
    return any(wanted.is_text(name) and not _holds_objects(value) for name, value in record.items())


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _cues_of(document: dict[str, Any], wanted: Wanted) -> list[Record] | None:
    if not _has_text(document, wanted) and not wanted.id_field:
        for name in _CUE_LISTS:
            if isinstance(cues := document.get(name), list):
                return [(cue, 1) for cue in cues or [""]]
    return None


def _records_of(document: dict[str, Any], wanted: Wanted) -> list[Any]:
    """A lone object is a record, or holds the list of them, or maps ids to them."""
    if _has_text(document, wanted):
        return [document]
    if document.get("utterances") == []:
        return []
    if len(lists := list(filter(_holds_objects, document.values()))) == 1:
        return lists[0]
    if wanted.text_field and not any(isinstance(value, dict) for value in document.values()):
        return [document]
    if any(name.lower() in ID_NAMES for name in document):
        return [document]
    return [
        value | {"id": key} if isinstance(value, dict) else {"id": key, "text": value}
        for key, value in document.items()
    ]


def _segments(
    records: list[Record], wanted: Wanted, is_one_recording: bool = False
) -> list[Segment]:
    """The first record settles the fields."""
    segments: list[Segment] = []
    record, line = records[0]
    try:
        first = _as_object(record)
        fields = list(first)
        is_ours = "words" in first and not _has_text(first, wanted) and not wanted.text_field
        text_field = "words" if is_ours and not wanted.alone else wanted.text_among(fields)
        names = [name for name in fields if isinstance(first[name], str)]
        id_field = None if is_one_recording else wanted.id_among(names)
        speaker_field = speaker_among(names)
        others = (
            [] if id_field else [n for n in fields if n != text_field and not wanted.is_text(n)]
        )
        for record, line in records:
            record = _as_object(record)
            key = _key(record, id_field) if id_field else b""
            speaker = as_key(str(record.get(speaker_field) or "")) if speaker_field else b""
            text = _text(record, text_field, wanted).encode()
            segments.append(Segment(key, [text.replace(b"\n", b" ")], speaker=speaker, line=line))
            if others:
                segments[-1].labels = tuple(ascii(record.get(name)).encode() for name in others)
    except (KaldiPyError, UnicodeError) as error:
        cause = str(error) if isinstance(error, KaldiPyError) else "half of a surrogate pair"
        shares_line = len(records) > 1 and records[0][1] == records[-1][1]
        place = f"record {len(segments) + 1}" if shares_line else f"line {line}"
        raise KaldiPyError(cause).within(place) from None
    if not id_field and (is_one_recording or len(records) == 1 or are_cues(fields)):
        return [Segment(b"", [word for cue in segments for word in cue.words])]
    return segments


def _as_object(record: Any) -> dict[str, Any]:
    if isinstance(record, dict):
        # Hugging Face's data sets name the file within the audio's own object.
        audio = record.get("audio")
        return record | {"audio": audio.get("path")} if isinstance(audio, dict) else record
    if isinstance(record, str):
        return {"text": record}
    raise KaldiPyError(f"a record must be an object, not {printable(json.dumps(record), 40)}")


def _key(record: dict[str, Any], field: str) -> bytes:
    if not isinstance(name := record.get(field), str) or not (key := as_key(name)):
        raise KaldiPyError(f"the record has no id in '{printable(field)}'")
    # NeMo names a part of an audio file by its offset.
    if field == "audio_filepath" and isinstance(offset := record.get("offset"), str):
        seconds = re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", offset)
        return key if seconds == "0" else key + b"@" + as_key(seconds)
    return key


def _text(record: dict[str, Any], field: str, wanted: Wanted) -> str:
    if field not in record:
        raise KaldiPyError(f"the record has no '{printable(field)}'")
    text = record[field]
    if isinstance(text, list):
        words: list[Any] = [word.get("word") if isinstance(word, dict) else word for word in text]
        if all(isinstance(word, str) and len(word.split()) <= 1 for word in words):
            return " ".join(words)
    if isinstance(text, str) or (text is None and wanted.side == "hypothesis"):
        return text or ""
    shown = printable(json.dumps(text, ensure_ascii=False), 40)
    raise KaldiPyError(f"'{printable(field)}' must be text or a list of words, not {shown}")
