"""The tables by speaker: `.sys` in percentages, `.raw` in counts, and `.lur` by STM label."""

from __future__ import annotations

from math import sqrt

from kaldi_py.metrics.nist.reports.boxes import PAGE_WIDTH, Box, centred, rounded
from kaldi_py.metrics.sclite import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.reports.boxes import Page
    from kaldi_py.metrics.nist.scores import Scores

_HEADING = b"\n\n\n%b\n\n" % centred(b"SYSTEM SUMMARY PERCENTAGES by SPEAKER", PAGE_WIDTH)
_COLUMNS = [b"Corr", b" Sub", b" Del", b" Ins", b" Err", b"S.Err"]
_SILENT_SPEAKERS = b"""
* No Reference words for this/these speaker(s).  Word counts supplied
  rather than percents.
# No Reference words for this/these speaker(s).  NCE not computable.
+ Speaker(s) with no reference data is ignored
"""
_SILENT_SUBSETS = [
    b"Note:  * Speaker Has no reference word tokens.  Number of incorrect words presented",
    b"       + Speakers with no reference words ignored",
]


def percent(count: float, whole: float) -> float:
    return count / whole * 100.0 if whole else 0.0


def _merge_sorted(values: list[float]) -> list[float]:
    """Sort as the C library does, which decides where a NaN ends up."""
    if all(value == value for value in values) or len(values) < 2:
        return sorted(values)
    half = len(values) // 2
    left, right = _merge_sorted(values[:half]), _merge_sorted(values[half:])
    merged = []
    while left and right:
        merged.append((right if left[0] > right[0] else left).pop(0))
    return merged + left + right


def _statistics(values: list[float]) -> tuple[float, float, float]:
    """Return the mean, the standard deviation and the median. Sums run in order, as sclite's."""
    if not values:
        return 0, 0, 0
    total = squares = 0.0
    for value in values:
        total += value
    mean = total / len(values)
    for value in values:
        squares += (value - mean) * (value - mean)
    ordered = _merge_sorted(values)
    median = (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
    return mean, sqrt(squares / max(len(values) - 1, 1)), median


def _figures(tally: Tally, raw: bool, counts: bool) -> list[float]:
    words = [tally.correct, tally.substitutions, tally.deletions, tally.insertions, tally.errors]
    wrong = tally.wrong_sentences
    return [
        *(words if counts else [percent(count, tally.words) for count in words]),
        wrong if raw else percent(wrong, tally.sentences),
    ]


def _cell(number: float, digits: int, mark: bytes = b" ") -> bytes:
    return b"%*.*f%b" % (7 if digits == 3 else 5, digits, rounded(number, digits), mark)


def speaker_table(
    title: bytes,
    tallies: dict[bytes, Tally],
    page: Page,
    raw: bool = False,
    has_confidences: bool = False,
    characters: bool = False,
) -> bytes:
    """Write `.sys`, or if `raw`, `.raw`."""
    shape = "|cc|cccccc|c" if has_confidences else "|cc|cccccc"
    digits = 0 if raw else 1
    page.is_centred = True
    box = Box(page, margin=0)
    box.add("c", [title])
    unit = b"# Chr" if characters else b"# Wrd"
    box.add("l" + shape, [b" SPKR", b" # Snt", unit, *_COLUMNS, b"NCE"], "-")
    rows, silent = [], []
    for index, (speaker, tally) in enumerate(tallies.items()):
        figures = _figures(tally, raw, counts=raw or not tally.words)
        entropy = tally.cross_entropy if tally.log_likelihood else 0
        cells = [_cell(figure, digits) for figure in figures]
        if not (tally.words or raw):
            silent.append(index)
            cells[:5] = [_cell(figure, 0, b"*") for figure in figures[:5]]
        cells.append(_cell(entropy, 3) if tally.words else b"# ")
        sizes = [b"%5d" % tally.sentences, b"%5d" % tally.words]
        box.add("l" + shape, [b" %b " % speaker, *sizes, *cells], "-")
        rows.append([tally.sentences, tally.words, *figures, entropy])

    total = Tally(tallies.values())
    cells = [b" Sum" if raw else b" Sum/Avg", b"%5d" % total.sentences, b"%5d" % total.words]
    cells += [_cell(figure, digits) for figure in _figures(total, raw, counts=raw)]
    box.add("l" + shape, [*cells, _cell(total.cross_entropy, 3)], "=")

    columns = [[row[column] for row in rows] for column in range(9)]
    for column in columns[2:7]:
        # sclite drops silent speakers by their first places, though each drop moves the rest up.
        for index in silent:
            column[index:] = [*column[index + 1 :], -1000.0]
        del column[len(rows) - len(silent) :]
    marks = b"  +++++ #" if silent else b" " * 9
    statistics = zip(*map(_statistics, columns), strict=True)
    for name, values in zip((b" Mean ", b" S.D. ", b"Median"), statistics, strict=True):
        cells = [_cell(v, 3 if n == 8 else 1, marks[n : n + 1]) for n, v in enumerate(values)]
        box.add("c" + shape, [name, *cells], "=" if name == b" Mean " else "")
    return _HEADING + box.drawn() + (_SILENT_SPEAKERS if silent else b"")


def _by_label(scores: Scores, keys: list[bytes]) -> tuple[list[list[Tally]], list[int]]:
    """Tally each speaker under each label, and find in which field of `<a,b>` the label stands."""
    fields = [-1] * len(keys)
    numbers = {key: keys.index(key) for key in keys}
    table = []
    for members in scores.speakers.values():
        parts: list[list[Tally]] = [[] for _ in keys]
        for member in members:
            for field, label in enumerate(member.segment.labels):
                if (number := numbers.get(label.lower())) is not None:
                    fields[number] = field
                    parts[number].append(member.tally)
        table.append(list(map(Tally, parts)))
    return table, fields


def _subset_cells(tally: Tally) -> list[bytes]:
    if tally.words:
        return [b"[%d]" % tally.words, b"%.1f" % rounded(percent(tally.errors, tally.words), 1)]
    return [b"0", b"* %d *" % tally.errors] if tally.errors else [b"", b""]


def subset_table(scores: Scores, page: Page) -> bytes:
    """Write `.lur`: the error rate of each speaker under each label that the STM declares."""
    labels = [label for label in scores.labels if not label.is_category]
    categories = [label.title for label in scores.labels if label.is_category]
    table, fields = _by_label(scores, [label.key.lower() for label in labels])
    gaps = ["=" if n and field != fields[n - 1] else "|" for n, field in enumerate(fields)]
    titles, figures = ("c" + "".join(gap + pair for gap in gaps) for pair in ("ca", "rr"))

    box = Box(page, margin=1)
    box.add("c", [b"System: " + scores.title])
    for index, label in enumerate(labels):
        cells = [label.title.replace(b"//", b" "), b"->", label.description]
        box.add("ccc", cells, "" if index else " ")
    box.add("ccc", [], "" if labels else " ", " ")
    if categories:
        spans = (gap + ("aa" if n and gap == "|" else "ca") for n, gap in enumerate(gaps))
        box.add("c" + "".join(spans), [b"", *categories], "-")
    box.add(titles, [b"SPKR", *(label.title for label in labels)], "-")
    box.add(titles, [b"", *[b" #Wrd %WE"] * len(labels)])
    for speaker, tallies in zip(scores.speakers, table, strict=True):
        box.add(figures, [speaker, *(c for tally in tallies for c in _subset_cells(tally))], "-")

    has_silent = any(tally.errors and not tally.words for row in table for tally in row)
    mark = b" +" if has_silent else b""
    rows = [[b"Set Sum/Avg"], [b"Mean" + mark], [b"StdDev" + mark], [b"Median"]]
    for number in range(len(labels)):
        total = Tally(row[number] for row in table)
        spoken = [row[number] for row in table if row[number].words]
        sizes = total.words, *_statistics([tally.words for tally in spoken])
        rates = [percent(tally.errors, tally.words) for tally in spoken]
        rates = [percent(total.errors, total.words), *_statistics(rates)]
        for row, size, rate in zip(rows, sizes, rates, strict=True):
            row += [b"[%d]" % size, b"%.1f" % rounded(rate, 1)]
    for row, rule in zip(rows, ("=", "-", "", " "), strict=True):
        box.add(figures, row, rule)
    for index, note in enumerate(_SILENT_SUBSETS if has_silent else ()):
        box.add("l", [note], "" if index else "-")
    return box.drawn()
