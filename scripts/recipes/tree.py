"""A scratch Kaldi tree, built or not, in which a recipe's scripts run as they are."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from recipes.checks import Check
from recipes.demo import lay_out_demo
from recipes.scan import binaries

_TIME_STAMPS = re.compile(rb'creation_date="[^"]*"|Creation date:.*')
_LOG_COMMENTS = re.compile(rb"^#.*\n", re.MULTILINE)
# What sclite leaves for gnuplot, which we do not write.
_PLOTS = re.compile(r"\.(det|s?b?hist)\.(plt|dat)")


def _path_without_judges() -> list[str]:
    def has_judge(folder: str) -> bool:
        return any(shutil.which(name, path=folder) for name in ("lattice-copy", "sclite"))

    return [folder for folder in os.environ["PATH"].split(os.pathsep) if not has_judge(folder)]


class Tree:
    """At first it has no programs, neither Kaldi's nor SCTK's."""

    def __init__(self, root: Path, source: Path) -> None:
        self.root, self.source = root, source
        for folder in ("src/bin", "tools/sctk", "python"):
            (root / folder).mkdir(parents=True)
        (root / "tools/config").symlink_to(source / "tools/config")
        (root / "tools/env.sh").touch()
        for name in ("python", "python3"):
            (root / "python" / name).symlink_to(sys.executable)
        self.path = [str(root / "python"), *_path_without_judges(), str(root / "tools/sctk/bin")]

    def build(self, kaldi_bin: Path) -> None:
        """Put the real binaries where path.sh looks first."""
        for name in binaries(self.source):
            if (kaldi_bin / name).exists():
                (self.root / "src/bin" / name).symlink_to(kaldi_bin / name)
        self.path.insert(0, str(self.root / "src/bin"))

    def install_sctk(self, sctk: Path) -> None:
        (self.root / "tools/sctk/bin").symlink_to(sctk)

    def link_ours(self) -> set[str]:
        """Make the tree ready as a user would, and return the programs that it then has."""
        program = Path(sys.executable).with_name("kaldi-py")
        subprocess.run(
            [program, "link", "--kaldi-root", self.root], check=True, capture_output=True
        )
        self.path.insert(0, str(self.root / "src/bin"))
        return {path.name for path in self.root.glob("*/**/*bin/*")}

    def lay_out(self, name: str) -> Path:
        """A fresh copy of a recipe, with the demo for its data."""
        original, recipe = self.source / "egs" / name, self.root / "egs" / name
        shutil.rmtree(self.root / "egs", ignore_errors=True)
        recipe.mkdir(parents=True)
        for entry in original.iterdir():
            if entry.name in ("steps", "utils", "local", "conf"):
                (recipe / entry.name).symlink_to(entry.resolve())
        # These two are for each site to edit, and some recipes' own stop at a missing corpus.
        shutil.copyfile(self.source / "egs/wsj/s5/path.sh", recipe / "path.sh")
        (recipe / "cmd.sh").write_text("export train_cmd=run.pl decode_cmd=run.pl\n")
        lay_out_demo(recipe)
        return recipe

    def run(self, command: str, recipe: Path) -> subprocess.CompletedProcess[str]:
        """As a recipe's run.sh would, after its path.sh."""
        # An empty KALDI_PY_SCTK keeps the stand-ins from turning to an SCTK that is installed.
        places = {"PATH": os.pathsep.join(self.path), "HOME": str(self.root), "KALDI_PY_SCTK": ""}
        return subprocess.run(
            ["bash", "-c", f". ./path.sh; set -e; {command}"],
            cwd=recipe,
            env=os.environ | places,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )


def result_files(recipe: Path, check: Check) -> dict[str, bytes]:
    """All in `exp` but logs, plots and lattices, whose states may be numbered otherwise."""
    results = {}
    for path in sorted((recipe / "exp").rglob("*")):
        is_log = path.suffix == ".log"
        if path.is_dir() or path.match("lat*.gz") or is_log and path.name not in check.result_logs:
            continue
        if _PLOTS.search(path.name):
            continue
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
        volatile = _LOG_COMMENTS if is_log else _TIME_STAMPS
        results[path.relative_to(recipe).as_posix()] = volatile.sub(b"", content)
    return results
