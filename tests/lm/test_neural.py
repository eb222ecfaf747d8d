"""Neural scores against a plain loop over sentences."""

import random

import pytest
from support.language_models import fst_bytes
from support.lattices import entry
from support.recipe import make_up

import kaldi_py
from kaldi_py.errors import KaldiPyError
from kaldi_py.lm.neural.written import is_cased, written_form

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from kaldi_py.lm.neural.model import NeuralModel  # noqa: E402

NAME = "distilbert/distilgpt2"
END = 50256
TEXTS = ["AND GOD SAID", "AND GOD SAID LET", "AND GOOD SAID", "AND <UNK> GOD SAID", "", "今天 天气"]
TEXTS += ["MAHERSHALALHASHBAZ SAID", "我 想 喝 COFFEE CUP 了", "I'LL GO"]
SENTENCES = [text.split() for text in TEXTS]
SIZES = {"vocab_size": 50257, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
NEO = {"attention_types": [[["global", "local"], 1]], "num_layers": 2}


@pytest.fixture(scope="module")
def model():
    torch.set_num_threads(1)
    try:
        transformers.AutoConfig.from_pretrained(NAME)
    except OSError:
        pytest.skip(f"needs {NAME}")
    return NeuralModel(NAME)


@pytest.fixture
def folder(model, tmp_path):
    """`folder(kind, **config)` saves a small random network, with distilgpt2's tokenizer."""

    def save(kind, tokenizer=model.tokenizer, **config):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, initializer_range=0.5, **SIZES | config)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
        if tokenizer:
            tokenizer.save_pretrained(tmp_path)
        return str(tmp_path)

    return save


@torch.no_grad()
def plain_scores(network, ids):
    """Of each token after the first."""
    tokens = torch.tensor(ids)
    logits = network(tokens[None, :-1], use_cache=False).logits[0]
    return logits.log_softmax(dim=-1).gather(1, tokens[1:, None])[:, 0].tolist()


def assert_plain_scores(name, sentences=SENTENCES, caches=True):
    model = NeuralModel(name, keep_case=True)
    network = transformers.AutoModelForCausalLM.from_pretrained(name)
    texts = [model.tokenizer.encode(written_form(words, keep_case=True)) for words in sentences]
    expected = [sum(plain_scores(network, [END, *ids, END])) for ids in texts]
    assert model.score_batch(sentences) == pytest.approx(expected, abs=2e-3)
    assert model.tree.caches == caches


def random_sentences(count, shortest, longest):
    rng = random.Random(0)
    words = "AND THE LORD SAID UNTO ZERUBBABEL".split()
    return [rng.choices(words, k=rng.randint(shortest, longest)) for _ in range(count)]


def test_scores_equal_a_plain_loop(model):
    assert_plain_scores(NAME)


@pytest.mark.parametrize(
    "text",
    ["And Moses said to God", "For example, in Paris", "The FBI is in New York", "Yes, I know"],
)
def test_case_and_punctuation_are_restored(text, model):
    """A mark has the probability of all marks, and the end that of all ways to end."""
    ids = [END, *model.tokenizer.encode(text)]
    with torch.no_grad():
        rows = model.network(torch.tensor([ids])).logits[0].log_softmax(dim=-1)
    stops, pauses = (model.tokenizer.convert_tokens_to_ids(list(marks)) for marks in (".?!", ",;:"))
    wanted = [stops + pauses if token in pauses else [token] for token in ids[1:]] + [[*stops, END]]
    expected = sum(row[each].logsumexp(0).item() for row, each in zip(rows, wanted, strict=True))
    words = text.replace(",", "")
    found = model.score_batch([words.upper().split(), words.lower().split()])
    assert found == pytest.approx([expected] * 2, abs=0.01)


def test_a_cased_vocabulary_keeps_its_distinctions(model):
    assert is_cased(["<eps>", "bill", "Bill"]) and not is_cased(["<eps>", "A", "BILL", "我"])
    sentences = [text.split() for text in ("pay the bill", "Pay the bill", "pay the Bill")]
    lower, capitalised, name = NeuralModel(NAME, cased=True).score_batch(sentences)
    assert lower == pytest.approx(capitalised, abs=1e-3) and lower > name + 1


@pytest.mark.parametrize(
    "kind, config, caches",
    [
        ("llama", {"intermediate_size": 16, "num_key_value_heads": 1}, True),
        ("mistral", {"intermediate_size": 16, "num_key_value_heads": 1, "sliding_window": 4}, True),
        ("gpt_neo", NEO | {"window_size": 4}, True),
        ("bloom", {}, True),
        ("mamba", {}, False),
    ],
)
def test_other_architectures(kind, config, caches, folder):
    assert_plain_scores(folder(kind, **config), SENTENCES + random_sentences(10, 1, 12), caches)


def test_a_large_batch_does_not_fill_gpt_neos_attention_window(folder):
    assert_plain_scores(folder("gpt_neo", **NEO, window_size=256), random_sentences(100, 5, 9))


def test_a_masked_model_is_refused(folder):
    with pytest.raises(KaldiPyError, match="not a causal"):
        NeuralModel(folder("bert", intermediate_size=16))


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_a_folder_without_a_tokenizer_is_refused(kind, folder):
    with pytest.raises(KaldiPyError, match="tokenizer"):
        NeuralModel(folder(kind, tokenizer=None, intermediate_size=16))


def test_an_instruction_tuned_model_reads_plain_text(folder):
    marks = {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>"}
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME, **marks)
    assert tokenizer.eos_token_id > END
    assert_plain_scores(folder("gpt2", tokenizer, vocab_size=len(tokenizer)))


def test_the_window_slides_and_memory_is_reused(folder):
    """A full window of 16 keeps its later half."""
    small = NeuralModel(folder("gpt2", n_positions=16), keep_case=True)
    (words,) = random_sentences(1, 60, 60)
    expected, window = 0.0, [END]
    for token in [*small.tokenizer.encode(" ".join(words)), END]:
        expected += plain_scores(small.network, [*window, token])[-1]
        window = [*window, token] if len(window) < 16 else [END, *window[9:], token]
    assert small.score_batch([words]) == pytest.approx([expected], abs=2e-3)
    slots = small.tree.num_slots
    small.score_batch(random_sentences(1, 300, 300))
    assert small.tree.num_slots <= slots + 16


def test_a_context_is_read_first_and_not_scored(model):
    before, words = "Who made heaven and earth".split(), "God made them".split()
    ids = [END, *model.tokenizer.encode("Who made heaven and earth. God made them"), END]
    expected = sum(plain_scores(model.network, ids)[-4:])
    found = NeuralModel(NAME, keep_case=True).score_batch([words], [before])
    assert found == pytest.approx([expected], abs=2e-3)


@pytest.mark.parametrize("device", ["cuda:99", "abacus", "meta"])
def test_a_device_that_is_not_there_is_named(device, model):
    with pytest.raises(KaldiPyError, match=f"device.* {device}: "):
        NeuralModel(NAME, device)


@pytest.mark.parametrize("options", [{}, {"nbest": 5}, {"add": True}], ids=str)
def test_rescoring_prefers_english_and_gives_markers_no_discount(options, model, tmp_path):
    lattice = "0 1 1 9,0,1 | 1 2 2 9,1,1 | 1 2 3 9,0,1 | 2 3 4 9,0,1 | 2 0,0,1 | 3 0,0,"
    words = [b"THANK", b"YOU", b"EWE", b"<UNK>"]
    make_up(tmp_path, b"u THANK YOU\n", [entry("u", lattice)], words)
    (tmp_path / "G").write_bytes(fst_bytes([(0, 0, w, w, 9) for w in range(1, 5)], {0: 0}))
    places = tmp_path / "decode", tmp_path / "G", model, tmp_path / "out"
    result = kaldi_py.rescore(*places, data=tmp_path / "data", weight=1, **options)
    assert (result.before[0].counts.errors, result.after[0].counts.errors) == (1, 0)
    assert result.settings.effort == (None if "nbest" in options else 12)
