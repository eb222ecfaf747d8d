"""Makes a combination's files and hypotheses, in as few passes over the systems as it can."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.combined_timing import note_timings
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.record import fingerprint, fingerprints
from kaldi_py.rescoring.combination.contents import read_contents, share_words
from kaldi_py.rescoring.combination.passes import CombinePass, SystemFiles, combine_files
from kaldi_py.rescoring.combination.record import note_systems
from kaldi_py.table.reader import key_bytes

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.publishing import StepFiles


class Combiner:
    """Fills the step that makes a combination's lattices, and keeps each cell's hypotheses."""

    def __init__(
        self,
        files: StepFiles,
        decodes: list[DecodeDir],
        shares: list[float],
        beam: float,
        cluster: Cluster | None,
    ) -> None:
        self._files, self._cluster, step = files, cluster, files.step
        note_systems(step, [decode.path for decode in decodes], shares, beam)
        step.inputs = {
            "lattices": [fingerprints(decode.lattice_files()) for decode in decodes],
            "words": [fingerprint(decode.lang().words_path) for decode in decodes],
        }
        step.note_place("words", decodes[0].lang_dirs()[-1].words_path)
        self._contents = read_contents(decodes)
        words = share_words(self._contents)
        frames = note_timings(step, decodes, words.new_ids)
        keys = self._keys_by_file()
        self.drafts = [files.draft(f"lat.{job}.gz") for job in range(1, len(keys) + 1)]
        files.write("num_jobs", f"{len(keys)}\n")
        files.write("words.txt", words.text)
        if frames.frame_shift:
            files.write("frame_shift", f"{frames.frame_shift:g}\n")
        self.lang = decodes[0].lang()
        if words.text != self.lang.symbols().text:
            self.lang = LangDir(files.draft("words.txt"))
        columns = zip(self._contents, shares, words.new_ids, frames.repeats, strict=True)
        systems = [
            SystemFiles(held.paths, list(held.file_of_key), share, new_ids, repeats)
            for held, share, new_ids, repeats in columns
        ]
        self._plan = CombinePass(systems, keys, beam, [])
        self._texts: dict[Cell, bytes] = {}
        self.total = sum(map(len, keys))
        self.utterances = 0
        self.absent: list[list[str]] = []

    def _keys_by_file(self) -> list[list[str]]:
        """As the first system has them. The last file also takes those that it lacks."""
        first = self._contents[0]
        keys: dict[str, list[str]] = {path: [] for path in first.paths}
        for key in dict.fromkeys(key for held in self._contents for key in held.file_of_key):
            keys[first.file_of_key.get(key, first.paths[-1])].append(key)
        return list(keys.values())

    def hypotheses(self, cells: list[Cell], progress: Callable[[int], object]) -> list[bytes]:
        if new_cells := [cell for cell in cells if cell not in self._texts]:
            self._run(self._plan._replace(cells=new_cells), [], progress)
        return [self._texts[cell] for cell in cells]

    def write_lattices(
        self, cell: Cell, scored: Iterable[Cell], progress: Callable[[int], object]
    ) -> None:
        """The same pass decodes the cells that will be `scored`."""
        self._files.step.outcome["cell"] = list(cell)
        new_cells = [each for each in dict.fromkeys(scored) if each not in self._texts]
        self._run(self._plan._replace(cells=new_cells, lattice_cell=cell), self.drafts, progress)

    def _run(
        self, plan: CombinePass, targets: list[str], progress: Callable[[int], object]
    ) -> None:
        if self._cluster:
            from kaldi_py.rescoring.combination.jobs import combine_on

            utterances = combine_on(self._cluster, plan, self._contents, targets)
        else:
            utterances = list(combine_files(plan, targets, progress))
        places = range(len(plan.systems))
        self.absent = [sorted(u.key for u in utterances if n in u.absent) for n in places]
        decoded = [(key_bytes(u.key), u.words) for u in utterances if u.words is not None]
        self.utterances = len(decoded)
        if not decoded:
            raise KaldiPyError("no lattice of a system with any weight has a complete path")
        spell = cache(self.lang.symbols().symbol_bytes)
        for place, cell in enumerate(plan.cells):
            lines = (b" ".join([key, *map(spell, words[place]), b"\n"]) for key, words in decoded)
            self._texts[cell] = b"".join(lines)
