"""What the three alignment tools share."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer, map_lattices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.lattice.align.aligner import LatticeAligner
    from kaldi_py.lattice.lattice import Lattice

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
    """Returns the exit status. With `pass_failures`, an empty result gives way to its input."""

    def align(lattice: Lattice) -> tuple[Lattice, Lattice, str]:
        result = aligner.align(lattice)
        return lattice, result.lattice, result.reason

    results = map_lattices(rspecifier, align, threaded=True)
    done = failed = 0
    with lattice_writer(wspecifier) as writer:
        for key, (original, aligned, problem) in results:
            if aligned.start >= 0 and not problem:
                writer.write(key, aligned)
                done += 1
                continue
            failed += 1
            outcome = "nothing"
            if aligned.start >= 0 and write_partial:
                outcome = "a partial lattice"
                writer.write(key, aligned)
            elif aligned.start < 0 and pass_failures and original.num_states:
                outcome = "it unaligned"
                writer.write(key, original)
            log.warn(f"Lattice {key} did not align: {problem} (writing {outcome})")
    log.info(f"Successfully aligned {done} lattices; {failed} had errors.")
    return 0 if done > failed else 1
