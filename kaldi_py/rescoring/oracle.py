"""The error rate of the paths with the fewest word errors in a decode's lattices."""

from __future__ import annotations

from kaldi_py.lattice.io.codec import read_lattice_without_ids
from kaldi_py.lattice.search.oracle import find_oracle
from kaldi_py.lattice.transform.relabel import relabel
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.scoring.current import outcomes_in_memory
from kaldi_py.scoring.measure import Outcome
from kaldi_py.scoring.settings import ScoreSettings


def reference_words(decode: DecodeDir) -> dict[str, list[str]]:
    """Each utterance's reference, as the recipe scores it."""
    lines = map(bytes.split, decode.data().filtered_text(decode.filters()).split(b"\n"))
    rows = ([word.decode(errors="surrogateescape") for word in line] for line in lines if line)
    return {key: words for key, *words in rows}


def oracle_outcomes(decode: DecodeDir, paths: list[str], settings: ScoreSettings) -> list[Outcome]:
    """Those of the lattice files `paths`, filtered and measured as the decode's hypotheses are."""
    symbols, references = decode.symbols(), reference_words(decode)
    ids, aliases = symbols.ids(), symbols.aliases()
    one_id_each = aliases and {word: aliases.get(word, word) for word in symbols.numbers()}
    lines = []
    for _, key, lattice in decode_lattices(paths, read_lattice_without_ids):
        if one_id_each:
            relabel(lattice, one_id_each)
        reference = [ids.get(word, -1) for word in references.get(key, ())]
        if key in references and (path := find_oracle(lattice, reference)):
            lines.append(" ".join([key, *map(symbols.symbol, path.words)]) + "\n")
    text = "".join(lines).encode(errors="surrogateescape")
    one_cell = settings.replace(
        cells=settings.cells[:1], search=False, params_from=None, frozen_cells={}
    )
    return outcomes_in_memory(decode, one_cell, lambda cells, progress: [text])
