"""Word times in the lattices of a combination, whose systems each have a model of their own.

The transition-ids of system n (from 0) are its model's plus n times `ID_RANGE`, each repeated so
that all systems' frames have one length.
"""

from __future__ import annotations

import os
from math import gcd
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.lattice.align.result import AlignedLattice
from kaldi_py.lattice.combine.systems import paths_with_ids, rewrite_ids
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.recipe.lang_dir import ALIGN_LEXICON
from kaldi_py.recipe.record import LATTICES, RECORD, read_record
from kaldi_py.recipe.timing import Timing, UnknownTimes, find_frame_shift, read_aligner, timing_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.record import Step

ID_RANGE = 10_000_000
MAX_SYSTEMS = 200
# Frame shifts are compared in these units of a second.
_TICKS = 10_000


class SharedFrames(NamedTuple):
    """The length of a combination's frames, if known, and how many make one of each system's."""

    frame_shift: float | None
    repeats: list[int]


def note_timings(
    step: Step, systems: Sequence[DecodeDir], new_ids: Sequence[dict[int, int] | None]
) -> SharedFrames:
    """Record what aligning needs, or why it cannot be done. `new_ids` renumbered their words."""
    timings = []
    for system in systems:
        try:
            timings.append(timing_of(system))
        except UnknownTimes as error:
            cause = str(error).partition("; ")[0]
            step.outcome["untimed"] = f"{cause}; mend that for {system.path}, and combine again"
            return SharedFrames(None, [1] * len(systems))
    ticks = [max(1, round(timing.frame_shift * _TICKS)) for timing in timings]
    repeats = [each // gcd(*ticks) for each in ticks]
    step.outcome["timing"] = []
    for number, (timing, ids) in enumerate(zip(timings, new_ids, strict=True), 1):
        step.note_place(f"model {number}", timing.model)
        step.note_place(f"boundaries {number}", timing.boundaries)
        # Only a lexicon knows words by their ids.
        pairs = list(ids.items()) if ids and timing.boundaries.endswith(ALIGN_LEXICON) else []
        step.outcome["timing"].append({"repeats": repeats[number - 1], "word_ids": pairs})
    return SharedFrames(gcd(*ticks) / _TICKS, repeats)


def _files(step: Step, number: int) -> list[str]:
    roles = [f"model {number}", f"boundaries {number}"]
    for role in roles:
        if not step.place(role):
            raise UnknownTimes.because(f"{step.places[role][-1]} is gone")
    return [str(step.place(role)) for role in roles]


def combined_timing(decode: DecodeDir, frame_shift: float | None) -> Timing:
    """The record stands in for the word boundaries, which `read_aligner` understands."""
    step = decode.record[LATTICES]
    if reason := step.outcome.get("untimed"):
        raise UnknownTimes(reason)
    models = [_files(step, n)[0] for n, _ in enumerate(step.outcome["timing"], 1)]
    return Timing(models[0], f"{decode.path}/{RECORD}", find_frame_shift(decode, frame_shift))


class _SystemAligner:
    def __init__(self, step: Step, place: int) -> None:
        stored = step.outcome["timing"][place]
        model, boundaries = _files(step, place + 1)
        self._aligner = read_aligner(model, boundaries)
        self._offset, self._repeats = place * ID_RANGE, stored["repeats"]
        self._new_ids = dict(stored["word_ids"])
        self._own_ids = {new: own for own, new in self._new_ids.items()}

    def align(self, union: Lattice) -> AlignedLattice | None:
        """None if pruning has left none of the system's paths."""
        own = paths_with_ids(union, self._offset, self._offset + ID_RANGE)
        if own.start < 0:
            return None
        rewrite_ids(own, -self._offset, stride=self._repeats)
        if self._own_ids:
            relabel(own, self._own_ids)
        aligned = self._aligner.align(own)
        rewrite_ids(aligned.lattice, self._offset, repeats=self._repeats)
        if self._new_ids:
            relabel(aligned.lattice, self._new_ids)
        return aligned


class CombinedAligner:
    """Aligns each system's paths with its own model. Threads may share one."""

    def __init__(self, record_path: str) -> None:
        step = read_record(os.path.dirname(record_path))[LATTICES]
        self._systems = [_SystemAligner(step, n) for n in range(len(step.outcome["timing"]))]

    def align(self, lattice: Lattice) -> AlignedLattice:
        parts = list(filter(None, (system.align(lattice) for system in self._systems)))
        union = join(part.lattice for part in parts)
        require_sorted(union)
        flaws = dict.fromkeys(flaw for part in parts for flaw in part.flaws)
        return AlignedLattice(union, list(flaws))
