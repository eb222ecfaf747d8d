"""Give each arc the same label on both sides: its word, or its transition-id.

The output has an arc per frame, or per word.
"""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.lattice.io.codec import read_lattice_as_stored, read_lattice_without_ids
from kaldi_py.lattice.transform.relabel import project_on_ids, project_on_words

GROUP = "Kaldi tools: copying and weights"
EXAMPLE = "lattice-project ark:lat.1.gz ark:words.lats"
OPTIONS = {"project-output": "Keep the words; false keeps the transition-ids"}


def run(lattice_rspecifier: str, lattice_wspecifier: str, *, project_output: bool = True) -> int:
    read = read_lattice_without_ids if project_output else read_lattice_as_stored
    project = project_on_words if project_output else project_on_ids
    driver = lattice_driver(lattice_rspecifier, read)
    driver.write(project, lattice_writer(lattice_wspecifier, compact=False), not project_output)
    return driver.finish(f"Done projecting {driver.done} lattices.")
