"""Copy lattices, or some of them, changing the format if asked."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_reader, lattice_writer
from kaldi_py.errors import KaldiPyError

GROUP = "Kaldi tools: copying and weights"
EXAMPLE = "lattice-copy ark:lat.1.gz ark,t:-"
OPTIONS = {
    "include": "Copy only the utterances that start a line of this file",
    "exclude": "Leave out the utterances that start a line of this file",
    "ignore-missing": "Succeed even if nothing is copied",
}


def _listed_keys(name: str) -> set[str]:
    from kaldi_py.table.text import read_rows

    return {fields[0] for _, fields in read_rows(name, literal=False)}


def run(
    lattice_rspecifier: str,
    lattice_wspecifier: str,
    *,
    write_compact: bool = True,
    include: str = "",
    exclude: str = "",
    ignore_missing: bool = False,
) -> int:
    if include and exclude:
        raise KaldiPyError("give --include or --exclude, not both")
    listed = _listed_keys(include or exclude) if include or exclude else set()
    driver = lattice_driver(lattice_rspecifier, lattice_reader(write_compact))
    written = 0
    with lattice_writer(lattice_wspecifier, write_compact) as writer:
        for key, lattice in driver.map(lambda lattice: lattice):
            if (key in listed) == bool(include):
                writer.write(key, lattice)
                written += 1
    if include or exclude:
        log.info(f"Wrote {written} out of {driver.done} utterances.")
    else:
        log.info(f"Done copying {written} lattices.")
    return 0 if written or ignore_missing else 1
