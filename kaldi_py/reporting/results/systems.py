"""A decode directory as a system to compare: its words, and how they were chosen."""

from __future__ import annotations

import os
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.metrics.comparison import Origin
from kaldi_py.recipe.cells import Cell
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.result_files import RESULTS
from kaldi_py.recipe.tuning import chosen_beam
from kaldi_py.reporting.results.figures import is_tuned_on_own_set
from kaldi_py.reporting.results.finding import data_of
from kaldi_py.scoring.current import current_result, nist_result, scored_in_memory
from kaldi_py.scoring.held_out import choose_decoding
from kaldi_py.scoring.lattice_source import lattice_source
from kaldi_py.scoring.settings import ScoreSettings
from kaldi_py.table.text import read_rows
from kaldi_py.text.formats.reading import as_utf8
from kaldi_py.text.transcripts import Transcripts

if TYPE_CHECKING:
    from kaldi_py.scoring.nist.result import NistScores
    from kaldi_py.scoring.result import ScoredDecode
    from kaldi_py.text.inputs.sides import Side
    from kaldi_py.text.settings import TextSettings


class DecodedSystem:
    """The `hypotheses` of a decode as it was tuned, unless `choices` for `choose_decoding` differ.

    A decode that was never scored is scored in memory. One that was last scored the NIST way has
    those scores as `nist`, and a `ctm` too.
    """

    def __init__(
        self, path: str, settings: TextSettings, graph: Any = None, **choices: Any
    ) -> None:
        data, is_usual = data_of(path)
        self.decode = DecodeDir(path, graph=graph, data=None if is_usual else data)
        self._encoding = settings.encoding
        self._result: ScoredDecode | None = None
        unit = "word" if settings.rules.unit == "word" else "char"
        self.nist: NistScores | None = nist_result(self.decode, "wer" if unit == "word" else "cer")
        if choices["params_from"] or choices["lmwt"] is not None:
            self._cell = self._at_other_settings(unit, choices)
        else:
            self._result = result = self._tuned(unit, choices["decode_mbr"], choices["beam"])
            cell = result.cell
            if choices["wip"] not in (None, cell.penalty):
                cell = Cell(cell.lm_weight, str(choices["wip"]))
            self._cell = cell
            self.origin = Origin(
                cell.lm_weight,
                cell.penalty,
                result.mbr_beam,
                tuned_here=is_tuned_on_own_set(self.decode, result.chosen_on, len(result.grid)),
                chosen_on=result.chosen_on,
                changed=tuple(result.changed),
            )

    @cached_property
    def hypotheses(self) -> Transcripts:
        decode = self.decode
        if self._result:
            (text,) = self._result.hypotheses([self._cell])
        else:
            source = lattice_source(decode.lattice_files(), decode.lang(), self.origin.mbr_beam)
            (text,) = map(decode.filters().hypotheses, source([self._cell], lambda count: None))
        return self._transcripts(text, decode.path)

    def ctm(self) -> Side:
        assert self.nist
        self.nist = self.nist.with_beam(self.origin.mbr_beam)
        return next(self.nist.hypothesis_sides([self._cell], self._encoding))

    def _tuned(self, unit: str, decode_mbr: bool | None, beam: float | None) -> ScoredDecode:
        decode = self.decode
        result = self.nist or current_result(decode, "wer" if unit == "word" else "cer")
        beam = chosen_beam(decode_mbr, beam, result.mbr_beam if result else None)
        if self.nist:
            self.nist = self.nist.with_beam(beam)
            return self.nist
        if result and beam == result.mbr_beam:
            return result
        if not decode.find_data():
            raise KaldiPyError(
                f"{decode.path} has not been scored{' that way' if result else ''}, and its data "
                f"is not in the usual place; first run kaldi-py score DATA GRAPH {decode.path}"
            )
        settings = ScoreSettings(unit=unit, stats=False, encoding=self._encoding or "utf-8")
        settings = settings.replace(
            mbr_beam=beam, cells=list(result.grid) if result else settings.cells
        )
        scored = scored_in_memory(decode, settings)
        scored.chosen_on = result.chosen_on if result else None
        return scored

    def _at_other_settings(self, unit: str, choices: dict[str, Any]) -> Cell:
        decode, dev = self.decode, choices["params_from"]
        decoding = choose_decoding(decode, measure="wer" if unit == "word" else "cer", **choices)
        weighting = decoding.weighting
        chosen_on = os.fspath(dev) if dev and choices["lmwt"] is None else None
        is_own = is_tuned_on_own_set(decode, chosen_on, cells=1)
        self.origin = Origin(
            weighting.lm_weight, weighting.penalty, decoding.mbr_beam, is_own, chosen_on
        )
        return Cell(weighting.lm_weight, str(weighting.penalty))

    def _transcripts(self, text: bytes, name: str) -> Transcripts:
        return Transcripts(as_utf8(text, name, self._encoding), name)

    def reference(self) -> Transcripts:
        """After the recipe's filters."""
        data = self.decode.find_data()
        if result := self._result or (None if data else current_result(self.decode)):
            return self._transcripts(result.reference(), result.reference_path)
        if not data:
            raise KaldiPyError(
                f"cannot tell which data {self.decode.path} is of; give {option('ref')}"
            )
        return self._transcripts(data.filtered_text(self.decode.filters()), data.text_path)

    def speakers(self, keys: list[str]) -> dict[str, str]:
        data = self.decode.find_data()
        return (data and data.speakers()) or recorded_speakers(self.decode.path, keys)


def recorded_speakers(decode: str, keys: list[str]) -> dict[str, str]:
    """Kaldi's utterance ids start with the speaker's, and `per_spk` lists the speakers.

    Empty unless that gives each speaker as many utterances as `per_spk` does.
    """
    path = f"{decode}/{RESULTS}/wer_details/per_spk"
    rows = [row for _, row in read_rows(path)] if os.path.exists(path) else []
    sizes = {row[0]: row[2] for row in rows if row[1:2] == ["raw"] and row[2:] and row[0] != "SUM"}
    speaker_of = {
        key: key[:end] for key in keys for end in range(1, len(key) + 1) if key[:end] in sizes
    }
    found = {speaker: str(size) for speaker, size in Counter(speaker_of.values()).items()}
    return speaker_of if found == sizes else {}


def common_reference(references: list[Transcripts]) -> Transcripts:
    """Every utterance that any of the references has. They must agree on its words."""
    first = references[0]
    if all(reference.text == first.text for reference in references):
        return first
    lines: dict[str, bytes] = {}
    for reference in references:
        for index, key in enumerate(reference.keys()):
            line = reference.line(index)
            if lines.setdefault(key, line) != line:
                cause = f"its words differ from those in {first.name}; choose with {option('ref')}"
                raise KaldiPyError(cause).within(reference.name, key)
    return Transcripts(b"\n".join(lines.values()), first.name)
