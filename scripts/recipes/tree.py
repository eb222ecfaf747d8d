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


def _path_without_kaldi() -> list[str]:
    folders = os.environ["PATH"].split(os.pathsep)
    return [folder for folder in folders if not shutil.which("lattice-copy", path=folder)]


class Tree:
    def __init__(self, root: Path, source: Path, sctk: Path) -> None:
        self.root, self.source = root, source
        for folder in ("src/bin", "tools/sctk", "python"):
            (root / folder).mkdir(parents=True)
        (root / "tools/config").symlink_to(source / "tools/config")
        (root / "tools/env.sh").touch()
        (root / "tools/sctk/bin").symlink_to(sctk)
        for name in ("python", "python3"):
            (root / "python" / name).symlink_to(sys.executable)
        self.path = [str(root / "python"), *_path_without_kaldi(), str(sctk)]

    def build(self, kaldi_bin: Path) -> None:
        """Put the real binaries where path.sh looks first."""
        for name in binaries(self.source):
            if (kaldi_bin / name).exists():
                (self.root / "src/bin" / name).symlink_to(kaldi_bin / name)
        self.path.insert(0, str(self.root / "src/bin"))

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
        return subprocess.run(
            ["bash", "-c", f". ./path.sh; set -e; {command}"],
            cwd=recipe,
            env=os.environ | {"PATH": os.pathsep.join(self.path), "HOME": str(self.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )


def result_files(recipe: Path, check: Check) -> dict[str, bytes]:
    """All in `exp` but logs and lattices, whose states two programs may number differently."""
    results = {}
    for path in sorted((recipe / "exp").rglob("*")):
        is_log = path.suffix == ".log"
        if path.is_dir() or path.match("lat*.gz") or is_log and path.name not in check.result_logs:
            continue
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
        volatile = _LOG_COMMENTS if is_log else _TIME_STAMPS
        results[path.relative_to(recipe).as_posix()] = volatile.sub(b"", content)
    return results
