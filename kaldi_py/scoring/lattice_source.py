"""Hypotheses from the lattices of a decode directory."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.native.parallel import usable_cores
from kaldi_py.recipe.decode_dir import lattice_files, require_distinct
from kaldi_py.scoring.decoders import BestPathDecoder, CellDecoder
from kaldi_py.scoring.grid import decode_files, decode_shares, merged_texts
from kaldi_py.scoring.settings import ScoreSettings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.scoring.score import HypothesisSource


def new_decoder(cells: list[Cell], settings: ScoreSettings) -> CellDecoder:
    if settings.decode_mbr:
        from kaldi_py.scoring.mbr_decoder import MbrCellDecoder

        return MbrCellDecoder(cells, settings.beam)
    return BestPathDecoder(cells)


def lattice_source(
    graph: str, decode: str, settings: ScoreSettings, cluster: Cluster | None = None
) -> HypothesisSource:
    """Checks at once that the inputs exist, so that a mistyped path fails before any work."""
    paths = lattice_files(decode)
    words_path = f"{graph}/words.txt"
    if not os.path.isfile(words_path):
        raise KaldiPyError(f"{words_path}: no such file")
    if cluster:
        return lambda cells, progress: _decode_on(cluster, paths, words_path, cells, settings)
    return lambda cells, progress: decode_files(
        paths, lambda: new_decoder(cells, settings), read_symbols(words_path), progress
    )


def _decode_on(
    cluster: Cluster, paths: list[str], words: str, cells: list[Cell], settings: ScoreSettings
) -> Iterator[bytes]:
    from kaldi_py.cluster.parts import Job

    options = (words, cells, settings.decode_mbr, settings.beam)
    parts = cluster.run([Job(_decode_file, (path, *options), [path, words]) for path in paths])
    keys, texts = zip(*parts, strict=True)
    require_distinct(paths, keys)
    return map(b"".join, zip(*texts, strict=True))


def _decode_file(
    path: str, words: str, cells: list[Cell], decode_mbr: bool, beam: float
) -> tuple[list[str], list[bytes]]:
    """All keys, even those that get no hypothesis, and each cell's text."""
    settings = ScoreSettings(decode_mbr=decode_mbr, beam=beam)
    decoders = [new_decoder(cells, settings) for _ in range(usable_cores())]
    shares = decode_shares([path], decoders, read_symbols(words))
    places = sorted(place for share in shares for place in share.places())
    keys = [key.decode(errors="surrogateescape") for _, _, key in places]
    return keys, list(merged_texts(shares, [path], len(cells)))
