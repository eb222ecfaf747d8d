"""Find each lattice's path with the fewest word errors against a reference of word ids."""

from __future__ import annotations

from kaldi_py import log
from kaldi_py.cli.tool_support.lattice_io import (
    lattice_driver,
    lattice_writer,
    words_logger,
    words_writer,
)
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.forms import to_compact, to_frames
from kaldi_py.lattice.io.codec import read_lattice, read_lattice_without_ids
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.oracle import Oracle, find_oracle
from kaldi_py.table.int_vector import IntVector, read_int_vector, write_int
from kaldi_py.table.writer import TableWriter

GROUP = "Kaldi tools: health"
EXAMPLE = "lattice-oracle ark:lat.1.gz 'ark:sym2int.pl -f 2- words.txt text|' ark,t:oracle.int"
OPTIONS = {
    "wildcard-symbols": "Word ids to ignore on both sides, separated by colons",
    "wildcard-symbols-list": "File of words to ignore, one per line; needs --word-symbol-table",
    "write-lattices": "Table for the oracle paths as lattices, with their costs and alignments",
}


def _wildcards(numbers: str, words_path: str, symbols_path: str) -> set[int]:
    if not words_path:
        fields = numbers.split(":") if numbers else []
        if not all(field.isdecimal() and len(field) < 10 for field in fields):
            raise KaldiPyError(f"--wildcard-symbols takes ids such as 3:4, not '{numbers}'")
        return set(map(int, fields))
    if numbers or not symbols_path:
        raise KaldiPyError(
            "--wildcard-symbols-list needs --word-symbol-table, and excludes --wildcard-symbols"
        )
    from kaldi_py.lang.symbols import read_symbols
    from kaldi_py.table.text import read_rows

    ids = read_symbols(symbols_path).ids()
    words = {" ".join(fields): line for line, fields in read_rows(words_path, literal=False)}
    for word, line in words.items():
        if word not in ids:
            cause = f"'{printable(word)}' is not in {symbols_path}"
            raise KaldiPyError(f"{words_path}: line {line}: {cause}")
    return {ids[word] for word in words}


def _summary(words: int, insertions: int, deletions: int, substitutions: int) -> str:
    """Format the counts as Kaldi does, since recipes read this line by field number."""
    errors = insertions + deletions + substitutions
    rate = f"{100 * errors / words:g}" if words else "inf" if errors else "-nan"
    return (
        f"%WER {rate} [ {errors} / {words}, {insertions} insertions, {deletions} deletions, "
        f"{substitutions}"
    )


def _cheapest_path(lattice: Lattice, words: list[int], wildcards: set[int]) -> Lattice:
    from kaldi_py.lattice.search.word_match import match_words

    # Kaldi's trip through the frame form moves the ids of final weights onto arcs.
    return match_words(to_compact(to_frames(lattice)), words, wildcards)[1].linear(0)


def run(
    lattice_rspecifier: str,
    reference_rspecifier: str,
    words_wspecifier: str,
    errors_wspecifier: str = "",
    *,
    word_symbol_table: str = "",
    wildcard_symbols: str = "",
    wildcard_symbols_list: str = "",
    write_lattices: str = "",
) -> int:
    def search(
        lattice: Lattice, reference: IntVector | None
    ) -> tuple[Lattice, bool, Oracle | None]:
        oracle = None if reference is None else find_oracle(lattice, reference, wildcards)
        return lattice, reference is not None, oracle

    wildcards = _wildcards(wildcard_symbols, wildcard_symbols_list, word_symbol_table)
    log_words = words_logger(word_symbol_table)
    read = read_lattice if write_lattices else read_lattice_without_ids
    driver = lattice_driver(lattice_rspecifier, read)
    references = driver.join(reference_rspecifier, read_int_vector)
    unreferenced = pathless = 0
    totals = [0, 0, 0, 0]
    with (
        words_writer(words_wspecifier) as transcripts,
        TableWriter(errors_wspecifier, write_int) as error_counts,
        lattice_writer(write_lattices) as paths,
    ):
        for key, (lattice, has_reference, oracle) in driver.map(search):
            log.write(f"Lattice {key} read.\n")
            if not has_reference:
                log.warn(f"No reference present for utterance {key}")
                unreferenced += 1
                continue
            if oracle is None:
                log.warn(f"Best-path failed for key {key}: the lattice has no complete path")
                pathless += 1
                continue
            words = IntVector(oracle.words)
            counts = (
                len(oracle.reference),
                oracle.insertions,
                oracle.deletions,
                oracle.substitutions,
            )
            totals = [total + count for total, count in zip(totals, counts, strict=True)]
            log.info(f"{_summary(*counts)} sub ]")
            log.info(f"For utterance {key}, best cost {oracle.errors}")
            if word_symbol_table:
                log_words(f"{key} (oracle)", words)
                log_words(f"{key} (reference)", IntVector(oracle.reference))
            transcripts.write(key, words)
            error_counts.write(key, oracle.errors)
            if paths:
                paths.write(key, _cheapest_path(lattice, oracle.words, wildcards))
        if unreferenced == driver.done > 0:
            raise KaldiPyError(f"no lattice has a reference in {references}, e.g. not {key}")
    log.info(f"Overall {_summary(*totals)} substitutions ]")
    scored = driver.done - unreferenced
    log.info(f"Scored {scored} lattices, {unreferenced + pathless} not present in ref.")
    return 0
