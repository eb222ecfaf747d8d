"""Where the test data is, and a shell to run tools in."""

import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from recipes.demo import copy_demo

ROOT = Path(__file__).resolve().parents[2]
_SCRATCH = tempfile.TemporaryDirectory()
DEMO = copy_demo(Path(_SCRATCH.name))
GRAPH = DEMO / "exp" / "tri1" / "graph"
DECODE = DEMO / "exp" / "tri1" / "decode_dev"
RECORDED = ROOT / "tests" / "recorded"


def _optional(variable, default):
    """A directory that a variable names, or that lies at its usual place. Empty turns it off."""
    path = os.environ.get(variable, default)
    return Path(path).absolute() if path and Path(path).is_dir() else None


KALDI_BIN = _optional("KALDI_BIN", ROOT / ".kaldi" / "bin")
KALDI_SOURCE = _optional("KALDI_SOURCE", "")
CORPUS = _optional("KALDI_PY_CORPUS", ROOT.parent / "shared" / "data")

needs_corpus = pytest.mark.skipif(CORPUS is None, reason="needs the corpus of real decodes")
needs_kaldi_source = pytest.mark.skipif(KALDI_SOURCE is None, reason="needs Kaldi's source tree")


class Shell:
    """bash with pipefail. $DEMO, $GRAPH, $DECODE, $CORPUS and $KALDI_BIN are set."""

    def __init__(self, directory, path):
        self.directory = directory
        places = {"DEMO": DEMO, "GRAPH": GRAPH, "DECODE": DECODE, "ROOT": ROOT}
        places |= {"CORPUS": CORPUS, "KALDI_BIN": KALDI_BIN}
        self.environment = os.environ | {name: str(place or "") for name, place in places.items()}
        self.environment["PATH"] = os.pathsep.join([*map(str, path), os.environ["PATH"]])
        self.environment["LC_ALL"] = "C"

    def run(self, script, stdin=b""):
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.directory,
            env=self.environment,
            input=stdin,
            capture_output=True,
            timeout=600,
        )
        assert b"Traceback" not in result.stderr, result.stderr.decode(errors="replace")
        return result

    def out(self, script, stdin=b""):
        """The stdout of a script that must succeed."""
        result = self.run(script, stdin)
        assert result.returncode == 0, result.stderr.decode(errors="replace")[-2000:]
        return result.stdout

    def text(self, script, stdin=b""):
        return self.out(script, stdin).decode()

    def error(self, script, stdin=b""):
        """The stderr of a script that must fail, though not by a crash."""
        result = self.run(script, stdin)
        assert result.returncode in (1, 255), (result.returncode, result.stderr[-2000:])
        return result.stderr.decode(errors="replace")


def mask_properties(data):
    """Blank the FST headers' properties word, which records OpenFst's history."""
    return re.sub(rb"(lattice4+\x02\0\0\0\0\0\0\0).{8}", rb"\1", data, flags=re.DOTALL)


def digest(data):
    return hashlib.sha256(data).hexdigest().encode()
