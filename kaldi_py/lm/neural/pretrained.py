"""Loads a network and its tokenizer, and checks that they can score plain text."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from kaldi_py import log
from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lm.neural.libraries import torch, transformers
from kaldi_py.lm.neural.token_tree import TokenTree

# A longer window would cost more memory and time than it could gain.
LONGEST_WINDOW = 1024
# Packing makes a second copy of the weights, so it is for networks of up to this many.
_MOST_PACKED = 600_000_000
# What ended a document in pre-training. Instruction tuning often names a chat mark instead.
_DOCUMENT_ENDS = ("<|endoftext|>", "<|end_of_text|>", "<eos>", "</s>")
_TURN_STARTS = ("<|im_start|>",)
_LOCAL_ATTENTION = ("sliding_window", "window_size", "attention_chunk_size")


class Pretrained(NamedTuple):
    """The tree's root is the token that begins a text."""

    network: Any
    tokenizer: Any
    tree: TokenTree
    end_token: int


def load_pretrained(name: str, device: str | None) -> Pretrained:
    """`name` is a folder or a name on the Hub. Code that comes with a model is never run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    place = _device(device)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network: Any = transformers.AutoModelForCausalLM.from_pretrained(
            name, trust_remote_code=False, dtype=torch.float32
        )
        network.to(place).eval()
    except Exception as error:  # The libraries raise all kinds.
        raise KaldiPyError(
            f"{name}: no such file, nor a model and tokenizer that load: {first_line(error)}"
        ) from None
    try:
        _require_fitting(tokenizer, network)
        begin, end = _text_marks(tokenizer)
        _require_causal(network, begin)
    except KaldiPyError as error:
        raise error.within(name) from None
    if place.type == "cpu" and network.num_parameters() <= _MOST_PACKED:
        _pack_weights(network)
    context = getattr(network.config, "max_position_embeddings", None) or LONGEST_WINDOW
    window = min(context, LONGEST_WINDOW)
    tree = TokenTree(network, begin, window)
    if not _caches_rightly(network, tree):
        log.warn(f"{name} keeps no keys and values that we can share, so it will be slow")
        tree = TokenTree(network, begin, window, caches=False)
    return Pretrained(network, tokenizer, tree, end)


def first_line(error: Exception) -> str:
    return printable(str(error).strip().partition("\n")[0], 300)


def _device(name: str | None) -> torch.device:
    if name is None and torch.cuda.is_available():
        name = "cuda"
    try:
        name = name or ("mps" if torch.backends.mps.is_available() else "cpu")
        probe = torch.zeros(1, device=name)
        probe.item()
        return probe.device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise KaldiPyError(f"{option('device')} {name}: {first_line(error)}") from None


def _pack_weights(network: Any) -> None:
    """Multiply by oneDNN, with the weights laid out for it once. This is how PyTorch's compiler
    runs linear layers, and on some processors it is over twice as fast as the default."""
    for layer in network.modules():
        if type(layer) in (torch.nn.Linear, transformers.Conv1D):
            weight = layer.weight if type(layer) is torch.nn.Linear else layer.weight.T
            try:
                packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), 128)
                product = partial(_packed_product, packed, layer.bias)
                product(torch.zeros(1, weight.shape[1]))
            except AttributeError, RuntimeError:  # This build of PyTorch has no oneDNN.
                return
            layer.forward = product


@torch.no_grad()
def _packed_product(weight: torch.Tensor, bias: Any, rows: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows.contiguous(), weight, bias, "none", [], "")


def _require_fitting(tokenizer: Any, network: Any) -> None:
    """Transformers makes up an empty tokenizer for a folder that has none."""
    rows = network.get_input_embeddings().weight.shape[0]
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise KaldiPyError("it has no tokenizer; save one there with tokenizer.save_pretrained()")
    if tokenizer.vocab_size > rows:
        raise KaldiPyError(f"its tokenizer has {tokenizer.vocab_size} tokens, the network {rows}")


def _text_marks(tokenizer: Any) -> tuple[int, int]:
    """The tokens that begin and end plain text, as opposed to a turn of a chat."""
    added = tokenizer.get_added_vocab()
    ends = [tokenizer.eos_token_id, tokenizer.sep_token_id]
    if tokenizer.eos_token not in _DOCUMENT_ENDS:
        ends[:0] = map(added.get, _DOCUMENT_ENDS)
    end = next((token for token in ends if token is not None), None)
    if end is None:
        raise KaldiPyError("its tokenizer has no token to end a sentence with")
    begins = [tokenizer.bos_token_id, tokenizer.cls_token_id, end]
    if tokenizer.bos_token in (*_TURN_STARTS, tokenizer.eos_token):
        return end, end
    return next(token for token in begins if token is not None), end


@torch.inference_mode()
def _plain_scores(network: Any, rows: list[list[int]]) -> torch.Tensor:
    ids = torch.tensor(rows, device=network.device)
    return network(input_ids=ids, use_cache=False).logits.log_softmax(dim=-1)


def _require_causal(network: Any, begin: int) -> None:
    """A masked model such as BERT loads too, but it sees the word that it is to predict."""
    first, second = _plain_scores(network, [[begin, 5, 6], [begin, 7, 8]])[:, 0]
    if not torch.allclose(first, second, atol=1e-3):
        raise KaldiPyError("it is not a causal (left-to-right) language model")


def _caches_rightly(network: Any, tree: TokenTree) -> bool:
    """Whether padded rows, read in parts, get the scores of a text read whole.

    Recurrent networks fail this. The text outruns the network's attention window, if it has one.
    """
    spans = [getattr(network.config, name, None) for name in _LOCAL_ATTENTION]
    longest = max((span for span in spans if span and span < tree.window), default=0)
    text = [tree.root.id, *(5 + place * place % 7 for place in range(longest + 12))][: tree.window]
    depths = [2, len(text) // 2, len(text) - 2, len(text) - 1]
    tokens = [tree.after(tree.root, text[1 : depth + 1]) for depth in depths]
    try:
        tree.predict({token: {5} for token in tokens[:1]})
        tree.predict({tokens[1]: {5}, tree.after(tokens[0], [4, 4, 4]): {5}})
        tree.predict({token: {6} for token in tokens})
    except Exception:  # A network that wants another kind of cache fails in any way.
        return False
    expected = _plain_scores(network, [text])[0, depths, 6].tolist()
    return all(abs(t.scores[6] - score) < 2e-3 for t, score in zip(tokens, expected, strict=True))
