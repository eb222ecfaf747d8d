"""Reads a reference and its hypotheses, each in any format, and gives them ids that pair up."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.table.inputs import input_label
from kaldi_py.table.text import clean_spaces, is_utf8, read_mapping
from kaldi_py.text.formats.ids import file_stem, recording_key
from kaldi_py.text.formats.reading import OneSided, read_utf8
from kaldi_py.text.inputs import detection
from kaldi_py.text.inputs.detection import FORMATS, PLAIN
from kaldi_py.text.transcripts import Transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.text.segments import Segment
    from kaldi_py.text.settings import TextSettings

    type FileSource = str | os.PathLike[str] | Transcripts | Side

# What only NIST's scoring can pair up, since their words are placed by time.
TIMED = ("stm", "ctm")
_WITH_FIELDS = ("json", "jsonl", "csv", "tsv")


class Side:
    """One input. In the end its `text` has the `syntax` of Kaldi text, or else one of NIST's.

    `segments` are set while a format is being brought to that. Those with no key pair up by their
    order, and a lone one is a whole recording.
    """

    def __init__(
        self, name: str, format: str, text: bytes, role: str, is_folder: bool = False
    ) -> None:
        self.name, self.format, self.text, self.role = name, format, text, role
        self.is_folder = is_folder
        self.syntax = "kaldi"
        self.segments: list[Segment] | None = None
        self.speakers: dict[str, str] = {}

    @property
    def lacks_ids(self) -> bool:
        return self.format == "lines" or bool(self.segments and not self.segments[0].key)

    @property
    def is_recording(self) -> bool:
        return self.lacks_ids and self.segments is not None and len(self.segments) == 1


def read_sides(sources: Sequence[FileSource], settings: TextSettings) -> list[Side]:
    """The reference comes first. A single source holds both sides."""
    formats = _formats(settings.format, len(sources))
    roles = ["reference"] + ["hypothesis"] * (len(sources) - 1)
    sides = list(map(_opened, sources, formats, roles, [settings] * len(sources), strict=True))
    if alone := len(sides) == 1:
        if sides[0].format not in (*_WITH_FIELDS, "icefall") or sides[0].is_folder:
            raise OneSided(f"{sides[0].name} holds one side only; give the hypotheses too")
        sides.append(Side(sides[0].name, sides[0].format, sides[0].text, "hypothesis"))
    formats = [side.format for side in sides]
    # Beside a text with no times, a CTM is just the words of each of its recordings.
    timed = TIMED if "stm" in formats or set(formats) == {"ctm"} else ()
    for side in sides:
        is_nist = side.format in timed or (side.format == "trn" and settings.rules.sclite)
        if is_nist and not side.is_folder:
            side.syntax = side.format
        elif side.is_folder or side.format not in (PLAIN, "kaldi", "lines"):
            _parse(side, settings, alone)
    _check_fields_used(sides, settings)
    _settle_plain(sides)
    if any(side.syntax in TIMED for side in sides):
        return sides
    _give_ids(sides, by_order=settings.format != "auto", alone=alone)
    _match_paths(sides)
    _check_recordings_are_utterances(sides)
    for side in sides:
        if side.segments is not None:
            side.text, side.speakers = _kaldi_text(side), _speakers(side.segments)
            side.segments = None
    return sides


def _formats(given: str, count: int) -> list[str]:
    formats = given.split(",")
    if unknown := [format for format in formats if format not in FORMATS]:
        raise KaldiPyError(f"the format must be one of {', '.join(FORMATS)}, not '{unknown[0]}'")
    if len(formats) > count:
        raise KaldiPyError(f"{option('format')} names {len(formats)} formats for {count} inputs")
    return formats + formats[-1:] * (count - len(formats))


def _opened(source: FileSource, format: str, role: str, settings: TextSettings) -> Side:
    if isinstance(source, Side):
        return source
    if isinstance(source, Transcripts):
        return Side(source.name, "kaldi", source.text, role)
    path = os.fspath(source)
    if os.path.isdir(path):
        return _opened_folder(path, format, role, settings)
    text = read_utf8(path, settings.encoding)
    if format == "auto":
        format = detection.detect_format(text, path, settings.rules.sclite)
    return Side(input_label(path), format, text, role)


def _opened_folder(path: str, format: str, role: str, settings: TextSettings) -> Side:
    """Kaldi's data directory stands for its `text`."""
    names = os.listdir(path)
    if "lat.1.gz" in names or "scoring_kaldi" in names:
        raise KaldiPyError(
            f"{path} is a decode directory; score it with kaldi-py score, or see kaldi-py report"
        )
    if "text" not in names or not os.path.isfile(f"{path}/text"):
        return Side(path, format, b"", role, is_folder=True)
    side = _opened(os.path.join(path, "text"), format, role, settings)
    side.speakers = read_mapping(f"{path}/utt2spk") if "utt2spk" in names else {}
    return side


def _parse(side: Side, settings: TextSettings, alone: bool) -> None:
    from kaldi_py.text.inputs.parsing import parse_file, parse_folder, wanted_of

    wanted = wanted_of(side.role, settings, alone)
    if side.is_folder:
        side.segments, side.format = parse_folder(side.name, side.format, wanted, settings.encoding)
    else:
        side.segments = parse_file(side.text, side.name, side.format, wanted)


def check_same_encoding(sides: list[Side]) -> None:
    kinds = {is_utf8(side.text): side.name for side in sides if not side.text.isascii()}
    if len(kinds) > 1:
        raise KaldiPyError(
            f"{kinds[True]} is UTF-8 but {kinds[False]} is not, so equal words would differ; "
            "convert it with iconv"
        )


def _check_fields_used(sides: list[Side], settings: TextSettings) -> None:
    names = [
        n for n in ("id_field", "text_field", "ref_field", "hyp_field") if getattr(settings, n)
    ]
    if names and not any(side.format in _WITH_FIELDS for side in sides):
        raise KaldiPyError(
            f"{option(names[0])} is for JSON and tables; if {sides[-1].name} is one, "
            f"say so with {option('format')}"
        )


def _settle_plain(sides: list[Side]) -> None:
    plain = [side for side in sides if side.format == PLAIN]
    others = [side for side in sides if side.format != PLAIN]
    if not others:
        format = detection.plain_format([side.text for side in sides], sides[0].name)
    for side in plain:
        if others:
            known = {key for other in others for key in _some_keys(other)}
            format = "kaldi" if detection.has_ids(side.text, known) else "lines"
            if format == "lines" and all(other.is_recording for other in others):
                from kaldi_py.text.segments import Segment

                format, side.segments = "whole", [Segment(b"", [*side.text.split()])]
            elif format == "lines" and any(o.format in ("trn", *TIMED) for o in others):
                format = "kaldi"
        side.format = format


def _some_keys(side: Side) -> list[bytes]:
    if side.is_recording:
        return [recording_key(side.name)]
    if side.segments is not None:
        return [segment.key for segment in side.segments]
    return detection.first_words(side.text) if side.format == "kaldi" else []


def _give_ids(sides: list[Side], by_order: bool, alone: bool) -> None:
    """Unless `by_order`, a side with no ids pairs up only with others that have none."""
    lacking = [side for side in sides if side.lacks_ids]
    if not lacking:
        return
    named = [side for side in sides if not side.lacks_ids]
    if all(side.is_recording for side in lacking):
        keys = {key for side in named for key in _some_keys(side)}
        for side in lacking:
            assert side.segments
            own = recording_key((side if named else sides[0]).name)
            side.segments[0].key = next(iter(keys)) if len(keys) == 1 else own
    elif named and (not by_order or any(side.syntax != "kaldi" for side in named)):
        raise KaldiPyError(
            f"{named[0].name} has utterance ids but {lacking[0].name} has none; to pair them by "
            f"their order, give {option('format', ','.join(side.format for side in sides))}"
        )
    else:
        if not alone:
            _check_same_order(sides)
        _number(sides)


def _check_same_order(sides: list[Side]) -> None:
    """Refuse records that pair up by position, if some other field would pair them differently."""
    columns = [
        list(zip(*(segment.labels for segment in side.segments or ()), strict=True))
        for side in sides
    ]
    for side, theirs in zip(sides[1:], columns[1:], strict=True):
        for ours, other in ((ours, other) for ours in columns[0] for other in theirs):
            if ours != other and len(set(ours)) == len(ours) and set(ours) == set(other):
                raise KaldiPyError(
                    f"{sides[0].name} and {side.name} have their records in different orders, as "
                    f"{printable(ours[0], 40)} and others show; name the field of the ids with "
                    f"{option('id_field')}"
                )


def _number(sides: list[Side]) -> None:
    """Places become keys. A blank line is a silent utterance, unless it is blank in all files."""
    columns = list(map(_sentences, sides))
    used = [
        len(column) if side.format != "lines" else side.text.rstrip().count(b"\n") + 1
        for side, column in zip(sides, columns, strict=True)
    ]
    for side, column in zip(sides, columns, strict=True):
        if len(column) < max(used):
            raise KaldiPyError(
                f"utterances with no ids must pair up, but {side.name} has {len(column)} and "
                f"{sides[used.index(max(used))].name} has {max(used)}; "
                f"if the lines start with ids, give {option('format', 'kaldi')}"
            )
    rows = enumerate(zip(*columns, strict=False), 1)
    spoken = [(number, row) for number, row in rows if b"".join(row).strip()]
    for index, side in enumerate(sides):
        side.text = clean_spaces(b"".join([b"%d %b\n" % (n, row[index]) for n, row in spoken]))
        side.segments = None


def _sentences(side: Side) -> list[bytes]:
    if side.segments is not None:
        return [b" ".join(segment.words) for segment in side.segments]  # type: ignore[arg-type]
    lines = side.text.split(b"\n")[:-1]
    if side.format == "kaldi":
        return [b" ".join(line.split()[1:]) for line in lines if line.strip()]
    return lines


def _match_paths(sides: list[Side]) -> None:
    """Ids that are paths lose their folders and suffixes, if only then they meet the others'."""
    parsed = [side for side in sides if side.segments]
    keys = [set(_some_keys(side)) for side in sides] if parsed else []
    if not all(keys) or not any(keys[0].isdisjoint(other) for other in keys[1:]):
        return
    for side in parsed:
        assert side.segments
        stems = [file_stem(segment.key) for segment in side.segments]
        if len(set(stems)) == len(stems):
            for segment, stem in zip(side.segments, stems, strict=True):
                segment.key = stem


def _check_recordings_are_utterances(sides: list[Side]) -> None:
    for ctm in (side for side in sides if side.format == "ctm" and side.segments):
        other = next(side for side in sides if side is not ctm)
        keys, recordings = _some_keys(other), _some_keys(ctm)
        if keys and set(keys).isdisjoint(recordings) and recordings[0] + b" " not in other.text:
            raise KaldiPyError(
                f"the recordings of {ctm.name}, such as '{printable(recordings[0])}', are not "
                f"the utterances of {other.name}, such as '{printable(keys[0])}'; "
                "an STM would tell where each utterance lies"
            )


def _kaldi_text(side: Side) -> bytes:
    line_of: dict[bytes, int] = {}
    lines = []
    for segment in side.segments or ():
        if segment.key in line_of:
            if segment.line == line_of[segment.key]:
                raise KaldiPyError("it occurs twice").within(side.name, printable(segment.key))
            cause = f"it occurs twice, also on line {line_of[segment.key]}"
            place = f"{side.name}: line {segment.line}"
            raise KaldiPyError(cause).within(place, printable(segment.key))
        line_of[segment.key] = segment.line
        lines.append(b"%b %b\n" % (segment.key, b" ".join(segment.words)))  # type: ignore[arg-type]
    return clean_spaces(b"".join(lines))


def _speakers(segments: list[Segment]) -> dict[str, str]:
    spoken = (segment for segment in segments if segment.speaker)
    return {_text(segment.key): _text(segment.speaker) for segment in spoken}


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")
