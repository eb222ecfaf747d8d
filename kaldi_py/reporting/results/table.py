"""`kaldi_py.results`: every decode of an experiment, as systems by test sets."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.progress import Progress
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.reporting.results.figures import Figure, Scorer
from kaldi_py.reporting.results.finding import Place, find_decodes

JSON_VERSION = 1
_MEASURES = {"word": "wer", "char": "cer"}


class Problem(NamedTuple):
    """A decode that has no figure, and why."""

    system: str
    test_set: str
    decode: str
    reason: str


class ResultsTable:
    """The `figures` of `systems` by `test_sets`. `table["tri1", "dev"]` is one of them."""

    def __init__(self, places: list[Place], measure: str, tune_on: str | None) -> None:
        self.measure, self.tune_on = measure, tune_on
        self.systems = list(dict.fromkeys(place.system for place in places))
        self.test_sets = sorted({p.test_set for p in places}, key=lambda n: (n != tune_on, n))
        self.baseline: str | None = None
        self.figures: dict[tuple[str, str], Figure] = {}
        self.problems: list[Problem] = []
        self.notes: list[str] = []

    def __getitem__(self, system_and_set: tuple[str, str]) -> Figure:
        return self.figures[system_and_set]

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def render(self, format: str = "text") -> str:
        """Return what the command prints, as text, markdown, csv or json."""
        from kaldi_py.reporting.results.table_text import FORMATS

        if format not in FORMATS:
            raise KaldiPyError(f"the format must be one of {', '.join(FORMATS)}, not '{format}'")
        return FORMATS[format](self)

    def as_dict(self) -> dict[str, Any]:
        names = ("measure", "tune_on", "baseline", "systems", "test_sets")
        return {
            "version": JSON_VERSION,
            **{name: getattr(self, name) for name in names},
            "figures": [figure.as_dict() for figure in self.figures.values()],
            "problems": [problem._asdict() for problem in self.problems],
            "notes": self.notes,
        }


def results(
    folder: str | os.PathLike[str],
    *more_folders: str | os.PathLike[str],
    tune_on: str | None = None,
    baseline: str | None = None,
    unit: str | None = None,
    nist: bool = False,
    graph: str | os.PathLike[str] | None = None,
    write: bool = False,
    cmd: str = "run.pl",
    progress: bool = False,
) -> ResultsTable:
    """Tabulate the decodes below some folders. The options are those of `kaldi-py results`.

    What is unscored or stale is scored, in memory unless `write` is set. A decode that cannot be
    scored is among the table's `problems`.
    """
    if unit not in (None, *_MEASURES):
        raise KaldiPyError(f"the unit must be word or char, not '{unit}'")
    places = find_decodes([os.fspath(each) for each in (folder, *more_folders)])
    if tune_on is not None:
        tune_on = _named(tune_on, "tune_on", {place.test_set for place in places})
    table = ResultsTable(places, _MEASURES[unit] if unit else _usual_measure(places), tune_on)
    if baseline is not None:
        table.baseline = _named(baseline, "baseline", set(table.systems))
    scorer = Scorer(table.measure, nist, LangDir(graph) if graph else None, write, cmd)
    places.sort(key=lambda p: (table.systems.index(p.system), table.test_sets.index(p.test_set)))
    with Progress("Scoring", len(places), progress, unit="decode") as advance:
        for place in places:
            _add(table, place, scorer)
            advance()
    table.notes += _unlike_references(table)
    if table.baseline:
        from kaldi_py.reporting.results.baseline import compare_with_baseline

        table.notes += compare_with_baseline(list(table.figures.values()), table.baseline)
    return table


def _named(given: str, argument: str, names: set[str]) -> str:
    """Find a row or column by its name, or by a path that ends in it, such as `exp/tri1`."""
    fitting = [name for name in names if f"/{given.rstrip('/')}".endswith(f"/{name}")]
    if not fitting:
        raise KaldiPyError(
            f"{option(argument)} must name one of {', '.join(sorted(names))}, not '{given}'"
        )
    return max(fitting, key=len)


def _usual_measure(places: list[Place]) -> str:
    """A recipe that scores characters at all reports those, and does so for every decode."""
    paths = (place.path for place in places if os.access(place.path, os.R_OK))
    kinds = ({name[:4] for name in os.listdir(path)} & {"wer_", "cer_"} for path in paths)
    scored = list(filter(None, kinds))
    return "cer" if scored and all("cer_" in each for each in scored) else "wer"


def _add(table: ResultsTable, place: Place, scorer: Scorer) -> None:
    """The set that is tuned on comes first, so its figure is there by now."""
    dev = table.figures.get((place.system, table.tune_on)) if table.tune_on else None
    try:
        table.figures[place.system, place.test_set] = scorer.figure(place, dev)
    except (KaldiPyError, OSError) as error:
        reason = str(error).removeprefix(f"{place.path}: ")
        table.problems.append(Problem(place.system, place.test_set, place.path, reason))
        return
    if table.tune_on not in (None, place.test_set) and not dev:
        note = f"{place.system} has no figure on {table.tune_on}, so it keeps its own settings."
        table.notes += [] if note in table.notes else [note]


def _unlike_references(table: ResultsTable) -> list[str]:
    """Whole results on one set count the same words, unless the filters or the data differ."""
    sizes: dict[str, set[int]] = {name: set() for name in table.test_sets}
    for figure in table.figures.values():
        if figure.measure == table.measure and figure.source != "sclite" and not figure.partial:
            sizes[figure.test_set].add(figure.counts.words)
    return [
        f"The figures on {name} are of different references, of {min(found)} to {max(found)} units."
        for name, found in sizes.items()
        if len(found) > 1
    ]
