"""The `per_utt`, `per_spk` and `ops` files of Kaldi's `wer_details`."""

from __future__ import annotations

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import operations_table, per_utterance_table
from kaldi_py.table.reader import key_bytes
from kaldi_py.table.text import is_utf8

_GAP = b"***"
_SPEAKER_COLUMNS = ("#SENT", "#WORD", "Corr", "Sub", "Ins", "Del", "Err", "S.Err")


def word_tables(alignment: Alignment) -> tuple[bytes, bytes]:
    """`per_utt` and `ops`. Widths are in characters if all of the text is UTF-8, else in bytes."""
    per_utterance = per_utterance_table(alignment, _GAP, True)
    if not (in_characters := is_utf8(per_utterance)):
        per_utterance = per_utterance_table(alignment, _GAP, False)
    return per_utterance, operations_table(alignment, _GAP, in_characters)


def per_speaker_table(alignment: Alignment, speaker_of: dict[str, str]) -> str:
    """Utterances with no speaker are listed under an empty name, as in Kaldi."""
    groups: dict[str, list[tuple[int, int, int, int]]] = {}
    counts = alignment.utterance_counts()
    for key, row in zip(alignment.keys(), counts, strict=True):
        groups.setdefault(speaker_of.get(key, ""), []).append(row)
    width = max(15, max(map(len, speaker_of.values()), default=0))
    lines = [f"{'SPEAKER':{width}} id  " + " ".join(f"{name:>10}" for name in _SPEAKER_COLUMNS)]
    for speaker in sorted(groups, key=key_bytes):
        lines += _speaker_lines(speaker.ljust(width), groups[speaker])
    return "\n".join(lines + _speaker_lines("SUM".ljust(width), counts)) + "\n"


def _speaker_lines(label: str, rows: list[tuple[int, int, int, int]]) -> list[str]:
    words, substituted, deleted, inserted = map(sum, zip(*rows, strict=True))
    wrong = sum([1 for row in rows if row[1] or row[2] or row[3]])
    parts = [words - substituted - deleted, substituted, inserted, deleted]
    parts.append(substituted + inserted + deleted)
    sizes = f"{len(rows):10} {words:10}"
    lines = [f"{label} raw {sizes}" + "".join(f" {count:10}" for count in [*parts, wrong])]
    if words:
        rates = [100 * count / words for count in parts] + [100 * wrong / len(rows)]
        lines.append(f"{label} sys {sizes}" + "".join(f" {rate:10.2f}" for rate in rates))
    return lines
