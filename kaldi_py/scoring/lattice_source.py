"""Hypotheses from the lattices of a decode directory."""

from __future__ import annotations

from kaldi_py.native.parallel import usable_cores
from kaldi_py.recipe.lattice_files import require_distinct
from kaldi_py.scoring.decoders import BestPathDecoder, CellDecoder
from kaldi_py.scoring.grid import decode_files, decode_shares, merged_texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from kaldi_py.cluster.jobs import Cluster
    from kaldi_py.recipe.cells import Cell
    from kaldi_py.recipe.lang_dir import LangDir

    # Given cells and a progress callback: each cell's unfiltered hypotheses, as Kaldi text.
    HypothesisSource = Callable[[list[Cell], Callable[[int], object]], Iterable[bytes]]


def new_decoder(cells: list[Cell], mbr_beam: float | None) -> CellDecoder:
    if mbr_beam is None:
        return BestPathDecoder(cells)
    from kaldi_py.scoring.mbr_decoder import MbrCellDecoder

    return MbrCellDecoder(cells, mbr_beam)


def lattice_source(
    paths: list[str], lang: LangDir, mbr_beam: float | None = None, cluster: Cluster | None = None
) -> HypothesisSource:
    """The best paths of lattice files, or with an `mbr_beam` their words of least risk."""
    if cluster:
        return lambda cells, progress: _decode_on(cluster, paths, lang, cells, mbr_beam)
    return lambda cells, progress: decode_files(
        paths, lambda: new_decoder(cells, mbr_beam), lang.symbols(), progress
    )


def _decode_on(
    cluster: Cluster, paths: list[str], lang: LangDir, cells: list[Cell], mbr_beam: float | None
) -> Iterator[bytes]:
    from kaldi_py.cluster.parts import Job

    options = (lang, cells, mbr_beam)
    jobs = [Job(_decode_file, (path, *options), [path, lang.words_path]) for path in paths]
    keys, texts = zip(*cluster.run(jobs), strict=True)
    require_distinct(paths, keys)
    return map(b"".join, zip(*texts, strict=True))


def _decode_file(
    path: str, lang: LangDir, cells: list[Cell], mbr_beam: float | None
) -> tuple[list[str], list[bytes]]:
    """All keys, even those that get no hypothesis, and each cell's text."""
    decoders = [new_decoder(cells, mbr_beam) for _ in range(usable_cores())]
    shares = decode_shares([path], decoders, lang.symbols())
    places = sorted(place for share in shares for place in share.places())
    keys = [key.decode(errors="surrogateescape") for _, _, key in places]
    return keys, list(merged_texts(shares, [path], len(cells)))
