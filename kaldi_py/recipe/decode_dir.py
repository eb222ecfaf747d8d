"""What a Kaldi decode directory holds: its lattice files, and the cell that scoring chose."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.cells import Cell
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import archive_entries, read_table, table_label
from kaldi_py.table.specifier import is_specifier
from kaldi_py.table.text import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source


def _declared_jobs(path: str) -> int | None:
    if not os.path.exists(path):
        return None
    fields = [field for _, row in read_rows(path) for field in row]
    if len(fields) != 1 or not fields[0].isdecimal() or len(fields[0]) > 6 or not int(fields[0]):
        raise KaldiPyError(f"{path}: expected one number, the count of lattice files")
    return int(fields[0])


def lattice_files(decode: str) -> list[str]:
    """The `lat.*.gz` files in the order of Kaldi's scripts, checked against `num_jobs`."""
    if not os.path.isdir(decode):
        raise KaldiPyError(f"{decode}: no such directory")
    names = [n for n in os.listdir(decode) if n.startswith("lat.") and n[4:].endswith(".gz")]
    jobs = _declared_jobs(f"{decode}/num_jobs")
    expected = [f"lat.{job}.gz" for job in range(1, (jobs or 1) + 1)]
    declared = f", though num_jobs says {jobs}" if jobs else ""
    if missing := sorted(set(expected) - set(names)):
        raise KaldiPyError(f"{decode}/{missing[0]}: no such file{declared}")
    if jobs and (surplus := sorted(set(names) - set(expected))):
        raise KaldiPyError(
            f"{decode}/{surplus[0]}: a surplus file, since num_jobs says {jobs}; "
            "remove it if an earlier decode left it"
        )
    return [f"{decode}/{name}" for name in sorted(names)]


def duplicate_error(key: str, path: str, earlier_path: str) -> KaldiPyError:
    also = "" if path == earlier_path else f", also in {earlier_path}"
    return KaldiPyError(f"it occurs twice{also}").within(path, key)


def require_distinct(paths: list[str], keys_by_file: Iterable[Iterable[str]]) -> None:
    """For files that were read apart."""
    file_of_key: dict[str, str] = {}
    for path, keys in zip(paths, keys_by_file, strict=True):
        for key in keys:
            if file_of_key.setdefault(key, path) != path:
                raise duplicate_error(key, path, file_of_key[key])


def decode_lattices(
    paths: list[str], read: Callable[[Source], Lattice]
) -> Iterator[tuple[str, str, Lattice]]:
    """The file, key and lattice of each entry. A key that occurs twice is an error."""
    return once_each(
        (path, *entry) for path in paths for entry in archive_entries(open_file(path), read)
    )


def once_each(entries: Iterator[tuple[str, str, Lattice]]) -> Iterator[tuple[str, str, Lattice]]:
    file_of_key: dict[str, str] = {}
    for path, key, lattice in entries:
        if key in file_of_key:
            raise duplicate_error(key, path, file_of_key[key])
        file_of_key[key] = path
        yield path, key, lattice


def named_lattices(
    names: list[str], read: Callable[[Source], Lattice]
) -> Iterator[tuple[str, str, Lattice]]:
    """The file, key and lattice of each entry of decode directories, archives or specifiers."""
    for name in names:
        if name == "-" or is_specifier(name):
            rspecifier = "ark:-" if name == "-" else name
            label = table_label(rspecifier)
            yield from ((label, *entry) for entry in read_table(rspecifier, read))
            continue
        for path in lattice_files(name) if os.path.isdir(name) else [name]:
            yield from ((path, *entry) for entry in archive_entries(open_file(path), read))


def chosen_cell(decode: str, prefer: str = "wer") -> Cell | None:
    """The cell of `scoring_kaldi/best_wer` or `best_cer`, or else of the best `wer_*` file."""
    measures = sorted(("wer", "cer"), key=lambda measure: measure != prefer)
    for measure in measures:
        path = f"{decode}/scoring_kaldi/best_{measure}"
        if os.path.exists(path):
            fields = [field for _, row in read_rows(path) for field in row]
            cell = Cell.from_file_name(os.path.basename(fields[-1])) if fields else None
            if cell is None:
                raise KaldiPyError(f"{path}: it does not end in the name of a {measure}_* file")
            return cell
    for measure in measures:
        if rates := stored_rates(decode, measure):
            return min(rates, key=rates.__getitem__)
    return None


def stored_rates(decode: str, measure: str = "wer") -> dict[Cell, float]:
    """The rate in each `wer_*` or `cer_*` file, in grid order."""
    rates = {}
    for name in os.listdir(decode):
        if name.startswith(measure) and (cell := Cell.from_file_name(name)):
            for _, fields in read_rows(f"{decode}/{name}"):
                if fields[0] == "%WER" and fields[1:] and fields[1].replace(".", "", 1).isdecimal():
                    rates[cell] = float(fields[1])
    return dict(sorted(rates.items(), key=lambda item: (item[0].penalty, item[0].lm_weight)))


def graph_beside(decode: str) -> str | None:
    """The decode itself if it has a words.txt; else `exp/tri1/graph*`, if there is just one."""
    import glob

    if os.path.isfile(f"{decode}/words.txt"):
        return decode
    system = glob.escape(os.path.normpath(f"{decode}/.."))
    tables = glob.glob(f"{system}/graph*/words.txt")
    return os.path.dirname(tables[0]) if len(tables) == 1 else None
