"""The report's sentences, in the language of a catalogue under `assets/`."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import add
from pathlib import Path
from string import Formatter
from typing import Any

from kaldi_py.errors import printable
from kaldi_py.reporting.diagnosis import Finding, Grid, Note
from kaldi_py.text.rules import TextRules
from kaldi_py.text.scripts import is_unspaced

ASSETS = Path(__file__).with_name("assets")
_MOST_ITEMS = 5


class Wording(Formatter):
    """Call it with a key of the catalogue, and the values for that sentence."""

    def __init__(self, language: str, rules: TextRules) -> None:
        self.catalogue = json.loads((ASSETS / f"{language}.json").read_bytes())
        self._rules = rules
        self.units = self.catalogue["units"][rules.unit]

    def __call__(self, key: str, /, **values: Any) -> str:
        return self._filled(self.catalogue[key], values)

    def _filled(self, sentence: str, values: Mapping[str, Any]) -> str:
        return self.vformat(sentence, (), {"units": self.units, **values})

    def format_field(self, value: Any, spec: str = "") -> str:
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            return "–"
        if isinstance(value, (int, float)):
            return format(value, spec or ("," if isinstance(value, int) else ".1f"))
        if isinstance(value, str):
            return self.quoted(value)
        if isinstance(value, Mapping):
            return self._listed([self("counted", name=n, value=v) for n, v in value.items()])
        return self._listed(list(map(self.format_field, value)))

    def quoted(self, text: str) -> str:
        """Users' text as it goes into a sentence."""
        return printable(text, 500)

    def phrase(self, units: str) -> str:
        """Units that are joined by spaces, as they would be written."""
        if self._rules.unit == "word":
            return units
        parts = units.split(" ")
        gaps = ("" if is_unspaced(a[-1]) and is_unspaced(b[0]) else " " for a, b in pairwise(parts))
        return parts[0] + "".join(map(add, gaps, parts[1:], strict=True))

    def script(self, name: str) -> str:
        return self.catalogue["scripts"].get(name, name)

    def _listed(self, items: Sequence[str]) -> str:
        more = self("and_more", count=len(items) - _MOST_ITEMS) if items[_MOST_ITEMS:] else ""
        return self("comma").join(items[:_MOST_ITEMS]) + more

    def labelled(self, name: str, value: object) -> str:
        return self("labelled", name=name, value=value)

    def factor(self, name: str) -> str:
        return self.catalogue["factors"].get(name, name)

    def _evidence(self, item: Finding | Note) -> dict[str, Any]:
        values = dict(item.evidence)
        values["names"] = list(values.get("words") or values.get("groups") or ())
        values["factor"] = self.factor(values.get("factor", ""))
        causes = (self.catalogue["causes"].get(name, name) for name in values.get("causes", ()))
        values["causes"] = self("and").join(causes)
        inputs = (self.catalogue["inputs"].get(name, name) for name in values.get("changed", ()))
        values["changed"] = self("and").join(inputs)
        return values

    def finding(self, finding: Finding) -> tuple[str, str]:
        """The title and the evidence."""
        title, text = self.catalogue["findings"][finding.kind]
        values = self._evidence(finding)
        return self._filled(title, values), self._filled(text, values)

    def look_at(self, finding: Finding) -> str:
        return self("look_at") + self._listed([self.catalogue["parts"][p] for p in finding.look_at])

    def note(self, note: Note) -> str:
        text = self._filled(self.catalogue["notes"][note.kind], self._evidence(note))
        return self.labelled(note.evidence["system"], text) if "system" in note.evidence else text

    def rules(self) -> str:
        rules, names = self._rules.as_dict(), self.catalogue["steps"]
        steps = [self._filled(text, rules) for name, text in names.items() if rules.get(name)]
        unit = self.catalogue["unit_names"][self._rules.unit]
        return self("rules", unit=unit, steps=self("comma").join(steps) or names["none"])

    def cell(self, grid: Grid) -> str:
        origin = "given" if grid.is_given else "chosen_on" if grid.chosen_on else "chosen_here"
        cell = self("cell", **vars(grid.chosen))
        if (beam := grid.mbr_beam) is not None:
            cell += self("mbr" if math.isfinite(beam) else "unpruned_mbr", beam=f"{beam:g}")
        return self("counted", name=cell, value=self(origin, dev=grid.chosen_on))
