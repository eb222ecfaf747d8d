"""Compose lattices with one FST, or each with its own FST or lattice."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import lattice_writer
from kaldi_py.errors import KaldiPyError
from kaldi_py.fst.format import load_fst, read_fst
from kaldi_py.lattice.combine.compose import Transducer, compose
from kaldi_py.lattice.io import codec
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.native.parallel import ordered_map
from kaldi_py.table.reader import TableLookup, read_table, table_label
from kaldi_py.table.specifier import is_specifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

GROUP = "Kaldi tools: language models"
EXAMPLE = "lattice-compose --phi-label=7466 ark:no_lm.lats data/lang/G.fst ark:rescored.lats"
OPTIONS = {
    "phi-label": "Label of the back-off arcs, taken only for a word that a state lacks",
    "rho-label": "Label of the arcs that read any word that a state lacks",
    "compose-with-fst": "true: a second table holds FSTs; false or auto: it holds lattices",
    "num-states-cache": "Has no effect: nothing is cached",
}


def _compose_table(
    rspecifier: str, wspecifier: str, compact: bool, partner: Callable[[str], Transducer | None]
) -> int:
    def work(entry: tuple[str, Lattice, Transducer | None]) -> tuple[str, Lattice | None]:
        key, lattice, other = entry
        try:
            return key, None if other is None else compose(lattice, other)
        except KaldiPyError as error:
            raise error.within(table_label(rspecifier), key) from None

    done = failed = 0
    lattices = read_table(rspecifier, codec.read_lattice)
    with lattice_writer(wspecifier, compact) as writer:
        for key, result in ordered_map(work, ((k, lat, partner(k)) for k, lat in lattices)):
            if result is None:
                log.warn(f"No output for utterance {key}: the second table lacks it")
                failed += 1
            elif result.start < 0:
                log.warn(f"Empty lattice for utterance {key} (incompatible LM?)")
                failed += 1
            else:
                writer.write(key, result)
                done += 1
    log.info(f"Done {done} lattices; failed for {failed}")
    return 0 if done else 1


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
    tables = lattice_rspecifier, lattice_wspecifier, write_compact
    if not is_specifier(second):
        if with_fst == "false":
            raise KaldiPyError("--compose-with-fst=false needs a table of lattices, not a file")
        transducer = Transducer(load_fst(second), *labels)
        return _compose_table(*tables, lambda key: transducer)
    read = read_fst if with_fst == "true" else codec.read_lattice_as_stored
    with TableLookup(second, read) as operands:
        return _compose_table(
            *tables, lambda key: (operand := operands.get(key)) and Transducer(operand, *labels)
        )
