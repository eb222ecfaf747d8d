"""Results replace only what we made, and single outputs only their own kind."""

import json
import os
import tempfile

import pytest
from support.recipe import PLACES, lay_out, results

from kaldi_py import KaldiPyError
from kaldi_py.recipe.outputs import OutputKind, write_output
from kaldi_py.recipe.publishing import Publication
from kaldi_py.recipe.record import RECORD, read_record

TEXT = OutputKind("a transcript", rb"\S+ ")
PAGE = OutputKind("a page", rb"<!-- ours -->", signed=True)


def publish(directory, **files):
    with Publication(str(directory), create=True) as publication:
        step = publication.step("things", "make")
        for name, content in files.items():
            step.write(name, content)


def content(directory):
    return {path.name: path.read_text() for path in directory.iterdir() if path.name != RECORD}


def test_earlier_files_go_but_not_the_users(tmp_path):
    publish(tmp_path, a="1", b="1", c="1")
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "c").write_text("edited")
    publish(tmp_path, a="2")
    assert content(tmp_path) == {"a": "2", "c": "edited", "notes": "mine"}


@pytest.mark.parametrize("name", ["a", "notes"])
def test_a_file_that_is_not_as_we_left_it_is_refused(name, tmp_path):
    publish(tmp_path, a="1", b="1")
    (tmp_path / name).write_text("mine")
    before = content(tmp_path)
    with pytest.raises(KaldiPyError, match=f"{name} exists"):
        publish(tmp_path, b="2", **{name: "2"})
    assert content(tmp_path) == before


def test_a_failure_leaves_no_new_directory(tmp_path):
    with pytest.raises(TypeError):
        publish(tmp_path / "new/deeper", a="1", b=None)
    assert not os.listdir(tmp_path)


def test_a_record_cannot_name_a_file_outside(tmp_path):
    publish(tmp_path / "out", a="1")
    stored = json.loads((tmp_path / "out" / RECORD).read_text())
    stored["steps"]["things"]["files"]["../victim"] = None
    (tmp_path / "out" / RECORD).write_text(json.dumps(stored))
    with pytest.raises(KaldiPyError, match="damaged"):
        read_record(tmp_path / "out")


def test_results_on_another_file_system(ours, tmp_path):
    lay_out(tmp_path)
    ours.out(f"kaldi-py score {PLACES}")
    expected = results(tmp_path)["scoring_kaldi/wer_details/per_utt"]
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as far:
        if os.stat(far).st_dev == os.stat(tmp_path).st_dev:
            pytest.skip("needs a second file system")
        ours.out(f"rm -r decode/scoring_kaldi; ln -s {far} decode/scoring_kaldi")
        ours.out(f"kaldi-py score {PLACES}; kaldi-py score {PLACES}")
        assert (tmp_path / "decode/scoring_kaldi/wer_details/per_utt").read_bytes() == expected
        assert not [name for name in os.listdir(far) if name.startswith(".")]


@pytest.mark.parametrize("kind, ours", [(TEXT, "u1 a\n"), (PAGE, "<!-- ours -->")])
@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_an_output_replaces_only_our_own(kind, ours, name, tmp_path):
    path = str(tmp_path / name)
    write_output(path, ours, kind)
    write_output(path, ours * 2, kind)
    (tmp_path / "utt2spk").touch()
    (tmp_path / name).write_text("u1 a corrected reference\n")
    with pytest.raises(KaldiPyError, match="exists and is not"):
        write_output(path, ours, kind)
    assert (tmp_path / name).read_text() == "u1 a corrected reference\n"
