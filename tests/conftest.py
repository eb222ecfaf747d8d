import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support import CORPUS, KALDI_BIN, RECORDED, Shell, digest, mask_properties

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="store the reference Kaldi's outputs")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def _fail_if_skipped(report, config):
    """Where every judge is installed, a skip means that a test has silently stopped running."""
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"unexpected skip: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


@pytest.fixture(scope="session")
def tools_dir(tmp_path_factory):
    """Our tools under their Kaldi names, and kaldi-py itself."""
    directory = tmp_path_factory.mktemp("bin")
    program = Path(sys.executable).with_name("kaldi-py")
    subprocess.run([program, "link", directory], check=True, capture_output=True)
    (directory / "kaldi-py").symlink_to(program)
    return directory


@pytest.fixture
def ours(tools_dir, tmp_path):
    """Runs bash in the test's directory with our tools first on the PATH."""
    return Shell(tmp_path, [tools_dir, os.path.dirname(sys.executable)])


@pytest.fixture
def live_kaldi(tmp_path):
    """Runs bash in the test's directory with the real Kaldi; skips the test without one."""
    if KALDI_BIN is None:
        pytest.skip("needs the reference Kaldi")
    return Shell(tmp_path, [KALDI_BIN])


@pytest.fixture
def recorded(request):
    """`recorded(produce, available)`: the bytes `produce()` gives, or gave under --record."""
    calls = []

    def judge(produce, available=KALDI_BIN is not None):
        name = re.sub(r"[^\w.=-]+", "_", request.node.name).strip("_").removeprefix("test_")
        path = RECORDED / request.path.stem.removeprefix("test_") / f"{name}.{len(calls)}.gz"
        calls.append(path)
        if available and request.config.getoption("--record"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(produce(), mtime=0))
        elif available:
            assert path.exists(), "run pytest --record, so that this test passes without Kaldi"
            live = produce()
            same = live == gzip.decompress(path.read_bytes())
            assert same, f"the judge's output differs from {path}; run pytest --record"
        return gzip.decompress(path.read_bytes())

    return judge


@pytest.fixture
def kaldi(recorded, tmp_path):
    """`kaldi(script)`: the real Kaldi's stdout, live if it is installed and else as recorded."""
    return lambda script: recorded(lambda: Shell(tmp_path, [KALDI_BIN]).out(script))


@pytest.fixture
def same_as_kaldi(ours, recorded, tmp_path):
    """Asserts that a script prints the same bytes on both sets of tools. Records only a digest."""

    def comparable(output):
        return mask_properties(output.replace(bytes(CORPUS), b"$CORPUS") if CORPUS else output)

    def check(script):
        mine = comparable(ours.out(script))
        assert mine, "the script printed nothing, so there is nothing to compare"

        def theirs():
            output = comparable(Shell(tmp_path, [KALDI_BIN]).out(script))
            for line, other in zip(mine.split(b"\n"), output.split(b"\n"), strict=False):
                assert line == other
            return digest(output)

        assert digest(mine) == recorded(theirs)

    return check
