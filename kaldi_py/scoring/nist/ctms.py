"""Each cell's CTM, from one pass over a decode's lattices."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.per_word import sort_lines
from kaldi_py.native.parallel import ordered_map, usable_cores
from kaldi_py.recipe.filters import find_filter, run_filter
from kaldi_py.recipe.lang_dir import LangDir
from kaldi_py.recipe.lattice_files import require_distinct
from kaldi_py.recipe.timing import timing_of
from kaldi_py.scoring.grid import share_out
from kaldi_py.scoring.nist.ctm_decoder import CtmDecoder
from kaldi_py.table.text import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.lang.symbols import SymbolTable
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.decode_dir import DecodeDir
    from kaldi_py.recipe.timing import Timing
    from kaldi_py.scoring.nist.data import Places
    from kaldi_py.scoring.nist.settings import NistSettings

    # A lattice's file, position and key, its lines in each cell, and its flaw.
    Row = tuple[int, int, bytes, list[bytes], str]

CTM_FILTER = "ctm_filter"
# tedlium's script stops aligning a lattice that has grown this many times, and decodes that part.
_MAX_EXPAND = 10


class _Spellings(dict[int, bytes]):
    """Each word id's spelling, which is empty for a word to drop."""

    def __init__(self, symbols: SymbolTable, ignore: list[str]) -> None:
        self._symbols = symbols
        self._dropped = {word.lower() for word in ignore}
        self._patterns = [word.lower().replace("[", "[[]") for word in ignore if "*" in word]

    def __missing__(self, word: int) -> bytes:
        spelling = self._symbols.symbol_bytes(word)
        folded = spelling.decode(errors="surrogateescape").lower()
        is_dropped = folded in self._dropped
        if self._patterns:
            from fnmatch import fnmatchcase

            is_dropped |= any(fnmatchcase(folded, pattern) for pattern in self._patterns)
        self[word] = b"" if is_dropped else spelling
        return self[word]


def _unknown_words(langs: list[LangDir]) -> list[str]:
    paths = filter(None, (lang.file("oov.txt") for lang in langs))
    return ["<unk>", *(row[0] for path in paths for _, row in read_rows(path))]


def _decode_files(
    paths: list[str],
    cells: list[Cell],
    mbr_beam: float | None,
    lang: LangDir,
    timing: Timing,
    ignore: list[str],
    places: Places,
    data: str,
    progress: Callable[[int], object] = lambda count: None,
) -> list[Row]:
    def place_of(key: bytes) -> tuple[bytes, float]:
        if key not in places:
            raise KaldiPyError(f"its recording is unknown, as {data}/segments does not list it")
        return places[key]

    aligner = timing.aligner(0 if mbr_beam is None else _MAX_EXPAND)
    options = aligner, timing.frame_shift, _Spellings(lang.symbols(), ignore), place_of
    decoders = [CtmDecoder(cells, mbr_beam, *options) for _ in range(usable_cores())]
    share_out(paths, decoders, progress)
    return sorted(row for decoder in decoders for row in decoder.rows)


class CtmSource:
    """Makes CTMs as a recipe scores them: without the dropped words, and after its filter.

    After a pass, `missing` lists the utterances that have no lattice, and `flaws` says of each
    lattice whose times cannot be trusted why that is.
    """

    def __init__(
        self,
        decode: DecodeDir,
        places: Places,
        mbr_beam: float | None,
        nist: NistSettings,
        cluster: Cluster | None = None,
    ) -> None:
        self._decode, self._places, self._cluster = decode, places, cluster
        self.mbr_beam = mbr_beam
        self.timing = timing_of(decode, nist.frame_shift)
        self._ignore = [*_unknown_words(decode.lang_dirs()), *nist.ignore]
        self._root = decode.filters().root
        self.filter = ctm_filter(decode)
        self.missing: list[str] = []
        self.flaws: dict[str, str] = {}

    def _rows_by_file(
        self, paths: list[str], cells: list[Cell], progress: Callable[[int], object]
    ) -> list[list[Row]]:
        lang, data = self._decode.lang(), self._decode.data().path
        options = cells, self.mbr_beam, lang, self.timing, self._ignore, self._places, data
        if self._cluster:
            from kaldi_py.cluster.parts import Job

            inputs = [lang.words_path, self.timing.model, self.timing.boundaries]
            jobs = [Job(_decode_files, ([path], *options), [path, *inputs]) for path in paths]
            return list(self._cluster.run(jobs))
        files: list[list[Row]] = [[] for _ in paths]
        for row in _decode_files(paths, *options, progress):
            files[row[0]].append(row)
        return files

    def ctms(
        self, cells: Sequence[Cell], progress: Callable[[int], object] = lambda count: None
    ) -> Iterator[bytes]:
        """Decode now, and put each cell's text together when it is asked for."""
        paths = sorted(self._decode.lattice_files())  # As the recipes' lat.*.gz lists them.
        files = self._rows_by_file(paths, list(cells), progress)
        require_distinct(paths, [[os.fsdecode(row[2]) for row in rows] for rows in files])
        rows = [row for rows in files for row in rows]
        decoded = {row[2] for row in rows}
        self.missing = [os.fsdecode(key) for key in self._places if key not in decoded]
        self.flaws |= {os.fsdecode(key): flaw for _, _, key, _, flaw in rows if flaw}
        if not rows:
            raise KaldiPyError(f"{self._decode.path}: its archives hold no lattices")
        columns = zip(*(row[3] for row in rows), strict=True)
        return ordered_map(self._finished, columns, 0 if self.filter else 1)

    def _finished(self, lines: Iterable[bytes]) -> bytes:
        text = b"".join(lines)
        if self.mbr_beam is not None:
            text = sort_lines(text, "ctm", self._decode.path, ties_by_text=True)
        return run_filter(self.filter, text, self._root)


def ctm_filter(decode: DecodeDir) -> str | None:
    """Find the recipe's program for rewriting CTMs."""
    root = decode.filters().root
    return find_filter(CTM_FILTER, root=root) if root else None
