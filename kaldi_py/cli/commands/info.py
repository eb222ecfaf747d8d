"""Describe and validate lattices: their number, size, depth, outliers and faults.

The status is 1 if an archive is damaged or holds no lattice, a key occurs twice, or a lattice is
empty or has no complete path, a cycle, a NaN cost, inconsistent times or an unknown word.
"""

from __future__ import annotations

import argparse

from kaldi_py.cli.arguments import lattices as given
from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option
from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.search.health import Health, examine
from kaldi_py.recipe.lattice_files import duplicate_error
from kaldi_py.recipe.outputs import OutputKind, write_output

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py info exp/tri1/decode_dev"

_OUTLIER_FACTOR = 10
_MOST_OUTLIERS = 5
_MOST_FAULTS = 20
_DESCRIPTION = OutputKind("a description of lattices", rb"Utterances: .*\nFaults: ", signed=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lattices", nargs="+", help=given.LATTICES_HELP)
    add_output_option(parser)
    add_decode_options(parser, without=("lmwt", "wip", "params_from", *given.NO_MBR))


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
    sound: dict[str, Health] = {}
    file_of_key: dict[str, str] = {}
    faults = []
    sources = [given.lattice_source(name, arguments) for name in arguments.lattices]
    entries = ((s.find_lang(), *entry) for s in sources for entry in s.entries(read_lattice))
    for lang, path, key, lattice in entries:
        if key in file_of_key:
            faults.append(duplicate_error(key, path, file_of_key[key]))
            continue
        file_of_key[key] = path
        health = examine(lattice, lang and lang.symbols())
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
    write_output(arguments.output, "\n".join(lines) + "\n", _DESCRIPTION)
    return 1 if faults else 0
