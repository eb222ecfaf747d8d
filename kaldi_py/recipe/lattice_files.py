"""Reading the lattices of decode directories and archives, each key once."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.record import LATTICES, is_job_lattices, read_record
from kaldi_py.table.inputs import open_file
from kaldi_py.table.reader import archive_entries, read_table, table_label
from kaldi_py.table.specifier import is_specifier
from kaldi_py.table.text import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from kaldi_py.lattice.lattice import Lattice
    from kaldi_py.native.source import Source
    from kaldi_py.recipe.record import Step


def _declared_jobs(path: str) -> int | None:
    if not os.path.exists(path):
        return None
    fields = [field for _, row in read_rows(path) for field in row]
    if len(fields) != 1 or not fields[0].isdecimal() or len(fields[0]) > 6 or not int(fields[0]):
        raise KaldiPyError(f"{path}: expected one number, the count of lattice files")
    return int(fields[0])


def is_lattice_file(name: str) -> bool:
    """Whether Kaldi's scripts would read a file of this name: `lat.*.gz`."""
    return name.startswith("lat.") and name[4:].endswith(".gz")


def require_finished(decode: str, record: dict[str, Step]) -> None:
    step = record.get(LATTICES)
    if step and not step.finished:
        raise KaldiPyError(
            f"{decode}: kaldi-py {step.command} was stopped while writing it; run that again"
        )


def lattice_files(decode: str) -> list[str]:
    """The `lat.*.gz` files in the order of Kaldi's scripts, checked against `num_jobs`."""
    if not os.path.isdir(decode):
        raise KaldiPyError(f"{decode}: no such directory")
    record = read_record(decode)
    require_finished(decode, record)
    names = list(filter(is_lattice_file, os.listdir(decode)))
    if LATTICES in record and any(map(is_job_lattices, record[LATTICES].files)):
        # Where we wrote the lattices, a file such as lat.1.backup.gz is the user's own.
        names = [name for name in names if is_job_lattices(name) or name in record[LATTICES].files]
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
