"""Finding the words, the model and the frame shift that belong to a decode."""

import shutil

import pytest
from support import DEMO
from support.recipe import DEV, GRAPH_DIR

from kaldi_py import KaldiPyError
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.timing import timing_of


@pytest.fixture(autouse=True)
def recipe(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_the_decoders_log_chooses_among_graphs(ours):
    ours.out(f"cp -r {GRAPH_DIR} exp/tri1/graph_same")
    assert DecodeDir(DEV).lang().path == GRAPH_DIR
    ours.out(
        f"mkdir exp/tri1/phone_graph; cp {GRAPH_DIR}/phones.txt exp/tri1/phone_graph/words.txt"
    )
    with pytest.raises(KaldiPyError, match="phone_graph/words.txt.*graph="):
        DecodeDir(DEV).lang()
    command = "gmm-latgen-faster --word-symbol-table=exp/tri1/phone_graph/words.txt final.mdl"
    ours.out(f"mkdir {DEV}/log; echo '# {command}' > {DEV}/log/decode.1.log")
    assert DecodeDir(DEV).lang().path == "exp/tri1/phone_graph"


def test_scoring_tells_later_commands_the_words_and_the_data(ours):
    ours.out("mv exp/tri2/decode_test exp/tri2/mine")
    decode = DecodeDir("exp/tri2/mine")
    assert (decode.find_lang(), decode.find_data()) == (None, None)
    ours.out(f"kaldi-py score data/test {GRAPH_DIR} exp/tri2/mine")
    decode = DecodeDir("exp/tri2/mine")
    assert (decode.lang().path, decode.data().path) == (GRAPH_DIR, "data/test")


def test_a_folder_of_training_lattices_has_its_own_model(ours):
    ours.out(f"cp -r {DEV} exp/tri1_lats; cp exp/tri1/final.mdl exp/tri1_lats")
    assert timing_of(DecodeDir("exp/tri1_lats", graph=GRAPH_DIR)).model == "exp/tri1_lats/final.mdl"


@pytest.mark.parametrize(
    "name, content, shift",
    [
        ("frame_subsampling_factor", "3", 0.03),
        ("init/info.txt", "model_left_context 9\nframe_subsampling_factor 3", 0.03),
        ("init/info.txt", "model_left_context 9", 0.01),
        ("frame_shift", "0.04", 0.04),
    ],
)
def test_the_frame_shift(name, content, shift, tmp_path):
    (tmp_path / "exp/tri1/init").mkdir()
    (tmp_path / "exp/tri1" / name).write_text(content)
    assert timing_of(DecodeDir(DEV)).frame_shift == pytest.approx(shift)


def test_score_finds_the_graph_or_takes_it_by_name(ours):
    ours.out("cp -r $DEMO/. .")
    assert "[ 221 / 1071" in ours.text("kaldi-py score data/dev exp/tri1/decode_dev")
    assert "--graph" in ours.error("kaldi-py score data/test exp/tri2/decode_test")
    named = "kaldi-py score data/test --graph exp/tri1/graph exp/tri2/decode_test"
    assert "%WER 19.41" in ours.text(named)
    assert "%WER" in ours.text(
        "kaldi-py score data/dev exp/tri1/graph --search exp/tri1/decode_dev"
    )
