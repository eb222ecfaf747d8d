"""What was said just before each utterance of a recording."""

from __future__ import annotations

from itertools import pairwise

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lm.replacement import best_sentences
from kaldi_py.recipe.data_dir import read_segments
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.rescoring.rewriting import map_file


def previous_words(
    decode: DecodeDir, segments: str | None, weighting: Weighting
) -> dict[str, list[str]]:
    """By utterance, the first pass's words for the one before it.

    Rescored words would be little better, and would keep utterances from being rescored at once.
    """
    if segments is None and (data := decode.find_data()):
        segments = data.file("segments")
    if segments is None:
        raise KaldiPyError(
            f"{option('context')} needs to know each utterance's recording; "
            f"give {option('segments')}, or {option('data')} with a segments file"
        )
    places, symbols = read_segments(segments), decode.symbols()
    said = {
        key: list(map(symbols.symbol, best.words(0))) if len(best) else []
        for path in decode.lattice_files()
        for key, _, best in map_file(path, lambda _, lattice: best_sentences(lattice, 1, weighting))
    }
    if places.keys().isdisjoint(said):
        raise KaldiPyError(f"{segments} has none of the utterances of {decode.path}")
    order = sorted(places, key=lambda key: (places[key].recording, places[key].start))
    return {
        key: said[before]
        for before, key in pairwise(order)
        if before in said and key in said and places[before].recording == places[key].recording
    }
