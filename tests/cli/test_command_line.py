"""Kaldi's option syntax, and the three ways of calling a tool."""

import py_compile
import re
import sys

import pytest
from support import KALDI_BIN, ROOT, Shell
from support.lattices import entry

from kaldi_py.cli import catalog, quick_imports

A = entry("u", "A").encode()
TOOLS = catalog.names("tools")


def test_option_syntax(same_as_kaldi, tmp_path):
    (tmp_path / "in").write_bytes(A)
    (tmp_path / "conf").write_text("# comment\n--lm-scale=3 # too\n\n--acoustic_scale= 0.3\n")
    same_as_kaldi(
        "lattice-scale --Acoustic_Scale=.7 --write-compact=F --config=conf -- ark:in ark,t:- 2>e"
        "; head -n 1 e; lattice-scale --config=conf --print-args=0 ark:in ark,t:-"
        """; lattice-copy "ark:cat 'in'|" 'ark:|cat >"é" #'"'" 2>&1 | sed -n 1p"""
    )


@pytest.mark.parametrize(
    "options, status",
    [
        ("--lm-scale 2", 255),
        ("--lm-scale=1/10", 255),
        ("--lm-scale=1e39", 255),
        ("--write-compact=yes", 255),
        ("--write-compact=", 255),
        ("--verbose=1.0", 255),
        ("--lm=2", 255),
        ("--config=absent", 255),
        ("ark:- --lm-scale=2", 1),
    ],
)
def test_bad_options(options, status, ours):
    assert ours.run(f"lattice-scale {options} ark:- ark:-", A).returncode == status


@pytest.mark.parametrize("tool", [tool for tool in TOOLS if tool != "fstproject"])
def test_every_option_of_kaldis_is_known(tool, ours, recorded):
    def options(shell):
        text = shell.run(f"{tool} --help").stderr
        return sorted(set(re.findall(rb"^  --([\w.-]+) ", text, re.MULTILINE)))

    theirs = recorded(lambda: b" ".join(options(Shell(ours.directory, [KALDI_BIN]))))
    assert theirs and set(theirs.replace(b"_", b"-").split()) <= set(options(ours))


def test_help_lists_everything_with_an_example(ours):
    listed = ours.text("kaldi-py --help")
    for name in catalog.names("commands"):
        assert f"\n  {name} " in listed
        assert f"kaldi-py {name}" in ours.text(f"kaldi-py {name} --help").partition("example:")[2]
    assert all(f"\n  {name} " in listed for name in TOOLS)


@pytest.mark.parametrize("typed, meant", [("scroe", "score"), ("best-path", "lattice-best-path")])
def test_a_mistyped_name_gets_a_suggestion(typed, meant, ours):
    assert f"did you mean '{meant}'" in ours.error(f"kaldi-py {typed}")


def test_three_ways(ours, tmp_path):
    (tmp_path / "words").write_text("<eps> 0\n你 1\nb 2\n好 3\n")
    module = "python -m kaldi_py.lattice"
    for call in ("lattice-best-path", "kaldi-py lattice-best-path", f"{module} best-path"):
        assert ours.text(f"{call} --word-symbol-table=words ark:- ark,t:-", A) == "u 1 3 \n"
    assert ours.text("lattice-best-path ark:-", A) == ""
    assert ours.text(f"{module} best-path ark:-", A) == "u 1 3 \n"
    assert ours.text(f"{module} best-path --word-symbol-table=words ark:-", A) == "u 你 好 \n"
    assert "1\t2\t好\t0,0,1_1\n" in ours.text(f"{module} copy --word-symbol-table=words ark:-", A)


def test_link_replaces_only_its_own_links(ours, tmp_path):
    ours.out("mkdir bin; echo real > bin/compute-wer; ln -s /gone/kaldi-py bin/lattice-copy")
    ours.out("ln -s /gone/other bin/align-text")
    assert "align-text, compute-wer;" in ours.error("kaldi-py link bin")
    assert (tmp_path / "bin/compute-wer").read_text() == "real\n"
    assert str((tmp_path / "bin/align-text").readlink()) == "/gone/other"
    assert ours.out("bin/lattice-copy ark:- ark,t:-", A).startswith(b"u \n")


def test_linked_tools_start_without_site_or_os(ours):
    imported = ours.text("PYTHONPROFILEIMPORTTIME=1 lattice-scale ark:- ark:out 2>&1", A).split()
    assert "kaldi_py.table.reader" in imported
    assert not {"site", "os", "re"} & set(imported)


def test_a_launcher_outlives_a_move_of_the_package(ours, tmp_path):
    ours.out("kaldi-py link bin")
    launcher = tmp_path / "bin/.kaldi-py/kaldi-py"
    script = launcher.read_text()
    launcher.write_text(script.replace("'/", "'/gone/"))
    assert launcher.read_text() != script
    assert ours.out("bin/lattice-copy ark:- ark,t:-", A).startswith(b"u \n")


def test_an_edited_module_is_not_run_from_its_old_bytecode(tmp_path):
    source = tmp_path / "edited.py"
    loader = quick_imports._BytecodeLoader("edited", str(source))
    source.write_text("'old'")
    py_compile.compile(source)
    assert loader.get_code("edited").co_consts[0] == "old"
    source.write_text("'newer'")
    assert loader.get_code("edited").co_consts[0] == "newer"


@pytest.mark.parametrize("tool", TOOLS)
def test_tools_import_nothing_slow(tool, ours):
    # Without site, whose .pth files may import the very modules that are looked for.
    script = f"""
import sys
sys.path[:] = {[str(ROOT), *sys.path]}
from kaldi_py.cli import catalog
from kaldi_py.cli import main
from kaldi_py.cli import tool
catalog.load("tools", "{tool}")
print(*sys.modules)
"""
    loaded = set(ours.text("python -S -", script.encode()).split())
    assert not loaded & {"numpy", "tqdm", "typing", "re", "enum", "collections", "threading"}


@pytest.mark.parametrize(
    "module", ["tools.lattice_scale", "tools.lattice_align_words", "sctk.hubscr"]
)
def test_what_a_recipe_starts_for_every_cell_does_without_os_and_io(module, ours):
    script = f"""
import sys
sys.path[:] = {[str(ROOT), *sys.path]}
import kaldi_py.cli.main, kaldi_py.cli.{module}
print(*sys.modules)
"""
    assert not {"os", "io"} & set(ours.text("python -S -", script.encode()).split())
