"""Join the entries KEY-1, KEY-2 and so on into one lattice for KEY."""

from __future__ import annotations

from itertools import groupby

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, ratio
from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.table.reader import read_table, table_label

GROUP = "Kaldi tools: paths"
EXAMPLE = "nbest-to-lattice ark:nbest.lats ark:1.lats"


def run(nbest_rspecifier: str, lattice_wspecifier: str) -> int:
    def utterance_of(entry: tuple[str, Lattice]) -> str:
        utterance = entry[0].rpartition("-")[0]
        if not utterance:
            cause = "an n-best key has the form KEY-RANK"
            raise KaldiPyError(cause).within(table_label(nbest_rspecifier), entry[0])
        return utterance

    entries = read_table(nbest_rspecifier, read_lattice)
    done: set[str] = set()
    num_paths = 0
    with lattice_writer(lattice_wspecifier) as writer:
        for utterance, group in groupby(entries, utterance_of):
            if utterance in done:
                cause = "its entries are not together; sort them by key"
                raise KaldiPyError(cause).within(table_label(nbest_rspecifier), utterance)
            paths = [path for _, path in group]
            writer.write(utterance, join(paths))
            done.add(utterance)
            num_paths += len(paths)
    log.info(
        f"Done joining n-best into lattices for {len(done)} utterances, with on average "
        f"{ratio(num_paths, len(done)):g} N-best paths per utterance."
    )
    return 0 if done else 1
