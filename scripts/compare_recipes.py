#!/usr/bin/env python3
"""Run Kaldi's scoring scripts on Kaldi and SCTK, and on our tools alone, and compare the results.

Each runs unchanged on the demo's decodes. The output is Markdown, which benchmarks/recipes.md
holds. The status is 1 if a script that works on Kaldi's binaries fails on ours or leaves other
files.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from recipes import scan
from recipes.checks import Check, all_checks
from recipes.tree import Tree, result_files

ROOT = Path(__file__).resolve().parent.parent
SAME = "Same files"
NOT_RUN = "Does not run on the demo, even with Kaldi"
HEADING = """\
# Kaldi's scoring scripts on kaldi_py alone

`scripts/compare_recipes.py` wrote this table, by the [method](../docs/recipes.md#what-is-checked)
in the manual. The number of files compared is in brackets. The last column has the programs of
Kaldi and SCTK that a script names on any branch, taken or not, and that kaldi_py lacks.
"""


def attempt(check: Check, tree: Tree, verbose: bool) -> dict[str, bytes] | None:
    """The files that the check makes or changes, or None if it fails or scores nothing."""
    recipe = tree.lay_out(check.recipe)
    before = result_files(recipe, check)
    run = tree.run(check.command, recipe)
    after = result_files(recipe, check)
    results = {name: content for name, content in after.items() if before.get(name) != content}
    if not run.returncode and re.search(check.evidence.encode(), b"".join(results.values())):
        return results
    if verbose:
        print(f"{recipe}: status {run.returncode}\n{run.stdout[-2000:]}", file=sys.stderr)
    return None


def compare(check: Check, kaldi: Tree, ours: Tree, verbose: bool) -> tuple[str, int]:
    """The verdict, and how many files it rests on."""
    expected = attempt(check, kaldi, verbose)
    if expected is None:
        return NOT_RUN, 0
    found = attempt(check, ours, verbose)
    if found is None:
        return "FAILS on ours", 0
    names = sorted(expected.keys() | found.keys())
    if different := [name for name in names if expected.get(name) != found.get(name)]:
        return f"DIFFERS in {len(different)}, first `{different[0]}`", len(names)
    return SAME, len(names)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="Kaldi's source tree, which need not be built")
    parser.add_argument("pattern", nargs="?", default="", help="only checks whose name matches")
    default_bin = os.environ.get("KALDI_BIN") or ROOT / ".kaldi/bin"
    parser.add_argument("--kaldi-bin", type=Path, default=default_bin, help="the real binaries")
    parser.add_argument("--sctk", type=Path, default="/usr/lib/sctk/bin", help="holds sclite")
    parser.add_argument("--scan", action="store_true", help="only list what each script calls")
    parser.add_argument("--keep", type=Path, help="work in this new directory, and show failures")
    arguments = parser.parse_intermixed_args()
    if not (arguments.source / "egs/wsj/s5/steps").is_dir():
        parser.error(f"{arguments.source} is not a Kaldi source tree")
    if not (arguments.scan or shutil.which("lattice-copy", path=arguments.kaldi_bin)):
        parser.error(f"no Kaldi in {arguments.kaldi_bin}; give --kaldi-bin")
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    return arguments


def report(checks: list[Check], arguments: argparse.Namespace, scratch: Path) -> bool:
    """Print a row for each check. False if one shows a difference."""
    source = arguments.source.resolve()
    kaldi, ours = Tree(scratch / "kaldi", source), Tree(scratch / "ours", source)
    kaldi.build(arguments.kaldi_bin.resolve())
    kaldi.install_sctk(arguments.sctk.resolve())
    known, provided = scan.binaries(source) | scan.SCTK_PROGRAMS, ours.link_ours()
    agreed = True
    print(HEADING)
    print(f"| Script or recipe | {'Calls' if arguments.scan else 'Result'} | Still needs |")
    print("|---|---|---|")
    for check in checks:
        called = scan.called_binaries(check.command, source / "egs" / check.recipe, known)
        if arguments.scan:
            shown = " ".join(sorted(called))
        else:
            verdict, count = compare(check, kaldi, ours, verbose=bool(arguments.keep))
            agreed &= verdict in (SAME, NOT_RUN)
            shown = f"{verdict} ({count}){check.note}" if verdict == SAME else verdict
        needs = ", ".join(sorted(called - provided)) or "Nothing"
        print(f"| {check.name} | {shown} | {needs} |", flush=True)
    return agreed


def main() -> int:
    arguments = parse_arguments()
    checks = [c for c in all_checks(arguments.source) if re.search(arguments.pattern, c.name)]
    if not checks:
        sys.exit(f"no check matches '{arguments.pattern}'")
    with tempfile.TemporaryDirectory() as temporary:
        return 0 if report(checks, arguments, Path(arguments.keep or temporary).resolve()) else 1


if __name__ == "__main__":
    sys.exit(main())
