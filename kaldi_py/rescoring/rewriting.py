"""New lattice files from old ones, at several values of a parameter, here or on a cluster."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.io.codec import read_lattice, write_lattice
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.native.parallel import ordered_map
from kaldi_py.recipe.lattice_files import decode_lattices
from kaldi_py.table.outputs import Output

if TYPE_CHECKING:
    from kaldi_py.cluster.jobs import Cluster

# Takes an utterance's key and its new lattice at each value.
Emit = Callable[[str, Sequence[Lattice]], None]
# Emits each utterance of a file in order, and returns notes on them that can be pickled.
RewriteFile = Callable[[str, Sequence[float], Emit], Any]


class Rewriter(ABC):
    """Describes a change to lattices, in plain data that a job on another machine can be given."""

    @abstractmethod
    def inputs(self) -> list[str]:
        """The files and folders that it reads, besides the lattices."""

    @abstractmethod
    def load(self) -> RewriteFile:
        """Read those, once in each process."""


class RewrittenFile(NamedTuple):
    """`paths` has the new file for each value."""

    keys: list[str]
    paths: list[str]
    notes: Any


def map_file[Result](
    path: str, work: Callable[[str, Lattice], Result]
) -> Iterator[tuple[str, Lattice, Result]]:
    """Each key and lattice of a file, with the result of `work`, which runs on several threads."""

    def located_work(entry: tuple[str, str, Lattice]) -> tuple[str, Lattice, Result]:
        _, key, lattice = entry
        try:
            return key, lattice, work(key, lattice)
        except KaldiPyError as error:
            raise error.within(path, key) from None

    return ordered_map(located_work, decode_lattices([path], read_lattice))


def rewrite_file(
    rewrite: RewriteFile,
    path: str,
    values: Sequence[float],
    folder: str,
    progress: Callable[[], object] = lambda: None,
) -> RewrittenFile:
    """Write the new files into a folder."""
    keys = []
    paths = [f"{folder}/{value!r}.{os.path.basename(path)}" for value in values]
    with ExitStack() as stack:
        outputs = [stack.enter_context(Output(target, literal=True)) for target in paths]

        def emit(key: str, lattices: Sequence[Lattice]) -> None:
            for output, lattice in zip(outputs, lattices, strict=True):
                output.write(f"{key} ")
                write_lattice(output.sink, lattice, True)
                output.end_entry()
            keys.append(key)
            progress()

        notes = rewrite(path, values, emit)
    return RewrittenFile(keys, paths, notes)


def rewrite_on(
    cluster: Cluster, job: Rewriter, paths: list[str], values: Sequence[float], folder: str
) -> list[RewrittenFile]:
    """What `rewrite_file` gives for each path. The jobs keep their files, in case of a rerun."""
    from kaldi_py.cluster.parts import Job

    inputs = job.inputs()
    parts = cluster.run([Job(_run, (job, path, values), [path, *inputs], True) for path in paths])
    return [
        part._replace(paths=[shutil.copy(path, folder) for path in part.paths]) for part in parts
    ]


def _run(job: Rewriter, path: str, values: Sequence[float], folder: str) -> RewrittenFile:
    return rewrite_file(job.load(), path, values, folder)
