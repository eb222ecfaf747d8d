"""Compose lattices with one FST, or each with its own FST or lattice."""

from __future__ import annotations

from kaldi_py.cli.tool_support.lattice_io import lattice_driver, lattice_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.fst.format import load_fst, read_fst
from kaldi_py.lattice.combine.compose import Transducer, compose
from kaldi_py.lattice.io import codec
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.table.driver import Skip
from kaldi_py.table.specifier import is_specifier

GROUP = "Kaldi tools: language models"
EXAMPLE = "lattice-compose --phi-label=7466 ark:no_lm.lats data/lang/G.fst ark:rescored.lats"
OPTIONS = {
    "phi-label": "Label of the back-off arcs, taken only for a word that a state lacks",
    "rho-label": "Label of the arcs that read any word that a state lacks",
    "compose-with-fst": "true: a second table holds FSTs; false or auto: it holds lattices",
    "num-states-cache": "Has no effect: nothing is cached",
}


def run(
    lattice_rspecifier: str,
    fst_rxfilename_or_rspecifier: str,
    lattice_wspecifier: str,
    *,
    write_compact: bool = True,
    phi_label: int = -1,
    rho_label: int = -1,
    compose_with_fst: str = "auto",
    num_states_cache: int = 50000,
) -> int:
    second, with_fst = fst_rxfilename_or_rspecifier, compose_with_fst.lower()
    labels = phi_label, rho_label
    if min(labels) != -1 or 0 in labels:
        raise KaldiPyError("give at most one of --phi-label and --rho-label, and above 0")
    if with_fst not in ("auto", "true", "false"):
        raise KaldiPyError(f"--compose-with-fst must be auto, true or false, not '{with_fst}'")
    if with_fst == "false" and not is_specifier(second):
        raise KaldiPyError("--compose-with-fst=false needs a table of lattices, not a file")
    shared = None if is_specifier(second) else Transducer(load_fst(second), *labels)

    def work(lattice: Lattice, transducer: Transducer | None = shared) -> Lattice:
        if transducer is None:
            raise Skip("No output for utterance {key}: the second table lacks it")
        result = compose(lattice, transducer)
        if result.start < 0:
            raise Skip("Empty lattice for utterance {key} (incompatible LM?)")
        return result

    # An input with an arc per frame keeps that form, and so each frame's own cost.
    read = codec.read_lattice if write_compact else codec.read_lattice_as_stored
    driver = lattice_driver(lattice_rspecifier, read)
    if shared is None:
        read_operand = read_fst if with_fst == "true" else codec.read_lattice_as_stored
        driver.join(second, lambda source: Transducer(read_operand(source), *labels))
    driver.write(work, lattice_writer(lattice_wspecifier, write_compact), threaded=True)
    return driver.finish(f"Done {driver.done} lattices; failed for {driver.skipped}")
