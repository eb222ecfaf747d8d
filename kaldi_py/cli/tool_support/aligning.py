"""What the three alignment tools share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.align.aligner import LatticeAligner

ALIGN_OPTIONS = {
    "max-expand": "If positive, give up on a lattice at 1000 states plus this many times its own",
    "output-error-lats": "Also write lattices that aligned only in part",
    "partial-word-label": "Label for an unfinished word at the end of a path",
    "reorder": "Whether self-loops follow their state's other transition, as mkgraph.sh has it",
    "test": "Changes nothing: each word's phones are always checked",
}


def align_table(
    aligner: LatticeAligner,
    rspecifier: str,
    wspecifier: str,
    write_partial: bool,
    pass_failures: bool = False,
) -> int:
    """Align a table and return the exit status. `pass_failures` keeps what aligns to nothing."""
    driver = lattice_driver(rspecifier)
    failed = 0
    with lattice_writer(wspecifier) as writer:
        for key, (original, result) in driver.map(lambda one: (one, aligner.align(one)), True):
            outcome = "nothing"
            if result.lattice.start >= 0 and (write_partial or not result.flaws):
                outcome = "a partial lattice"
                writer.write(key, result.lattice)
            elif result.lattice.start < 0 and pass_failures and original.num_states:
                outcome = "it unaligned"
                writer.write(key, original)
            if result.flaws:
                log.warn(f"Lattice {key} did not align: {result.reason} (writing {outcome})")
                failed += 1
    log.info(f"Successfully aligned {driver.done - failed} lattices; {failed} had errors.")
    return 0 if driver.done > 2 * failed else 1
