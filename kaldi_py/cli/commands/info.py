"""Describe and validate lattices: their number, size, depth, outliers and faults.

The status is 1 if an archive is damaged or holds no lattice, a key occurs twice, or a lattice is
empty or has no complete path, a cycle, a NaN cost, inconsistent times or an unknown word.
"""

from __future__ import annotations

import argparse

from kaldi_py.cli.arguments.lattices import add_lattices_argument
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.search.health import Health, examine
from kaldi_py.recipe.lattice_files import duplicate_error, named_lattices
from kaldi_py.table.outputs import print_text

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py info exp/tri1/decode_dev --words exp/tri1/graph/words.txt"

_OUTLIER_FACTOR = 10
_MOST_OUTLIERS = 5
_MOST_FAULTS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_lattices_argument(parser)
    parser.add_argument("--words", help="words.txt, to check that it has every word")


def _size_table(sound: dict[str, Health]) -> list[str]:
    frames = sum(health.frames for health in sound.values())
    crossings = sum(health.depth * health.frames for health in sound.values())
    titles = ("overall", "least", "median", "90%", "most")
    lines = [" " * 6 + "".join(f"{title:>12}" for title in titles)]
    for name in ("states", "arcs", "frames", "depth") if frames else ("states", "arcs"):
        values = sorted(getattr(health, name) for health in sound.values())
        overall, digits = (crossings / frames, 1) if name == "depth" else (sum(values), 0)
        marks = [values[round(share * (len(values) - 1))] for share in (0, 0.5, 0.9, 1)]
        lines.append(f"{name:6}" + "".join(f"{value:12,.{digits}f}" for value in [overall, *marks]))
    return lines


def _outliers(sound: dict[str, Health], name: str) -> list[str]:
    ranked = sorted(((getattr(health, name), key) for key, health in sound.items()), reverse=True)
    fence = _OUTLIER_FACTOR * ranked[len(ranked) // 2][0]
    outliers = [(value, key) for value, key in ranked if value > fence > 0]
    if not outliers:
        return []
    heading = f"Outliers in {name}, over {_OUTLIER_FACTOR} times the median: {len(outliers):,}"
    worst = [f"{value:10,.0f}  {printable(key)}" for value, key in outliers[:_MOST_OUTLIERS]]
    return ["", heading, *worst]


def _description(sound: dict[str, Health]) -> list[str]:
    lines = ["", *_size_table(sound), *_outliers(sound, "depth"), *_outliers(sound, "frames")]
    if untrimmed := [key for key, health in sound.items() if health.dead_states]:
        example = printable(untrimmed[0])
        lines += ["", f"Lattices with dead ends, which do no harm: {len(untrimmed):,} ({example})"]
    return lines


def run(arguments: argparse.Namespace) -> int:
    words = read_symbols(arguments.words) if arguments.words else None
    sound: dict[str, Health] = {}
    file_of_key: dict[str, str] = {}
    faults = []
    for path, key, lattice in named_lattices(arguments.lattices, read_lattice):
        if key in file_of_key:
            faults.append(duplicate_error(key, path, file_of_key[key]))
            continue
        file_of_key[key] = path
        health = examine(lattice, words)
        if health.fault:
            faults.append(KaldiPyError(health.fault).within(path, key))
        else:
            sound[key] = health
    if not file_of_key:
        raise KaldiPyError(f"{' '.join(arguments.lattices)}: there are no lattices")
    lines = [f"Utterances: {len(file_of_key):,}", *(_description(sound) if sound else [])]
    lines += ["", f"Faults: {len(faults) or 'none'}"]
    lines += [f"  {fault}" for fault in faults[:_MOST_FAULTS]]
    lines += [f"  and {len(faults) - _MOST_FAULTS:,} more"] * (len(faults) > _MOST_FAULTS)
    print_text("\n".join(lines) + "\n")
    return 1 if faults else 0
