"""Neural scores against a plain loop over sentences."""

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from support.language_models import fst_bytes  # noqa: E402
from support.lattices import entry  # noqa: E402
from support.recipe import make_up  # noqa: E402

from kaldi_py.errors import KaldiPyError  # noqa: E402
from kaldi_py.lm.neural import NeuralModel  # noqa: E402
from kaldi_py.lm.written import written_form  # noqa: E402
from kaldi_py.rescoring.rescore import rescore_decode  # noqa: E402
from kaldi_py.rescoring.rescore_files import Rescoring  # noqa: E402

NAME = "distilbert/distilgpt2"
TEXTS = ["AND GOD SAID", "AND GOD SAID LET", "AND GOOD SAID", "AND <UNK> GOD SAID", "", "今天 天气"]
SENTENCES = [text.split() for text in TEXTS]
SIZES = {"vocab_size": 50257, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def model():
    torch.set_num_threads(1)
    try:
        transformers.AutoConfig.from_pretrained(NAME)
    except OSError:
        pytest.skip(f"needs {NAME}")
    return NeuralModel(NAME)


def plain_score(model, words):
    end = model.tokenizer.eos_token_id
    tokens = torch.tensor([[end, *model.tokenizer.encode(written_form(words)), end]])
    tokens = tokens.to(model.device)
    with torch.no_grad():
        return -model.network(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)


def assert_plain_scores(model):
    expected = [plain_score(model, words) for words in SENTENCES]
    assert model.score_batch(SENTENCES) == pytest.approx(expected, abs=1e-3)


def saved(model, config, folder):
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    return str(folder)


def test_scores_equal_a_plain_loop(model):
    assert model.reads_trees
    assert_plain_scores(model)


@pytest.mark.parametrize(
    "kind, extra, reads_trees",
    [("llama", {"intermediate_size": 16}, True), ("bloom", {}, False)],
)
def test_other_architectures_from_a_folder(kind, extra, reads_trees, model, tmp_path):
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.5, **SIZES, **extra)
    other = NeuralModel(saved(model, config, tmp_path))
    assert other.reads_trees == reads_trees
    assert_plain_scores(other)


def test_a_masked_model_is_refused(model, tmp_path):
    config = transformers.BertConfig(initializer_range=0.5, intermediate_size=16, **SIZES)
    with pytest.raises(KaldiPyError, match="not a causal"):
        NeuralModel(saved(model, config, tmp_path))


def test_an_overlong_sentence_is_refused(model):
    with pytest.raises(KaldiPyError, match="at most 1023 tokens"):
        model.score_batch([["AND"] * 1100])


def test_rescoring_prefers_english_and_gives_markers_no_discount(model, tmp_path):
    lattice = "0 1 1 9,0,1 | 1 2 2 9,1,1 | 1 2 3 9,0,1 | 2 3 4 9,0,1 | 2 0,0,1 | 3 0,0,"
    words = [b"THANK", b"YOU", b"EWE", b"<UNK>"]
    make_up(tmp_path, b"u THANK YOU\n", [entry("u", lattice)], words)
    (tmp_path / "G").write_bytes(fst_bytes([(0, 0, w, w, 9) for w in range(1, 5)], {0: 0}))
    job = Rescoring(f"{tmp_path}/graph/words.txt", f"{tmp_path}/G", model)
    places = f"{tmp_path}/decode", f"{tmp_path}/out"
    result = rescore_decode(*places, job, data=f"{tmp_path}/data", weight=1.0)
    assert (result.before[0].counts.errors, result.after[0].counts.errors) == (1, 0)
