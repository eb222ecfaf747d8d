"""Hugging Face causal language models.

The hypotheses of an utterance mostly begin alike, so their tokens are merged into a prefix tree.
The model reads a whole tree in one pass, under a mask that shows each token only its ancestors.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.extras import MissingExtra
from kaldi_py.lm.sentences import SentenceModel
from kaldi_py.lm.written import is_marker, written_form

try:
    import torch
    import transformers
except ImportError:
    raise MissingExtra.for_feature("a neural model", "neural") from None

# Attention is quadratic in a tree's size, and the logits take a vocabulary's worth per token.
_CPU_TOKENS, _GPU_TOKENS = 384, 2048

Tokens = tuple[int, ...]


class _Tree:
    """A node is a token that the model reads. A sentence's last token is only predicted."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}
        self.depths: list[int] = []
        self.paths: dict[Tokens, list[int]] = {}

    def add(self, sentence: Tokens) -> None:
        path = self.paths[sentence] = []
        node = -1
        for depth, token in enumerate(sentence[:-1]):
            node = self.nodes.setdefault((node, token), len(self.nodes))
            if node == len(self.depths):
                self.depths.append(depth)
            path.append(node)

    def ancestry(self) -> torch.Tensor:
        visible = torch.eye(len(self.nodes), dtype=torch.bool)
        for (parent, _), node in self.nodes.items():
            if parent >= 0:
                visible[node] |= visible[parent]
        return visible


def _trees(sentences: list[Tokens], size: int) -> Iterator[_Tree]:
    tree = _Tree()
    for sentence in sorted(sentences):
        if len(tree.nodes) >= size:
            yield tree
            tree = _Tree()
        tree.add(sentence)
    if tree.paths:
        yield tree


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _first_given(*tokens: int | None) -> int:
    for token in tokens:
        if token is not None:
            return token
    raise KaldiPyError("its tokenizer has no token to end a sentence with")


class NeuralModel(SentenceModel):
    """`name` is a folder or a name on the Hub. Code that comes with a model is never run."""

    def __init__(self, name: str, device: str | None = None, keep_case: bool = False) -> None:
        self.name, self.keep_case = name, keep_case
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.device = torch.device(device or best_device())
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self.network: Any = transformers.AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32
            )
            self.network.to(self.device).eval()
            marks = self.tokenizer
            self._end = _first_given(marks.eos_token_id, marks.sep_token_id)
            self._begin = _first_given(marks.bos_token_id, marks.cls_token_id, self._end)
        except Exception as error:  # The libraries raise all kinds.
            cause = printable(str(error).strip().partition("\n")[0], 300)
            raise KaldiPyError(f"{name}: no such file, nor a model that loads: {cause}") from None
        config = self.network.config
        self._longest = getattr(config, "max_position_embeddings", None) or 1 << 30
        # A mask of our own replaces the model's sliding window.
        self._longest_in_tree = getattr(config, "sliding_window", None) or self._longest
        self._pass_tokens = _CPU_TOKENS if self.device.type == "cpu" else _GPU_TOKENS
        self._require_causal()
        self.reads_trees = self._reads_trees()

    def ignores(self, word: str) -> bool:
        return is_marker(word)

    def lacks(self, word: str) -> bool:
        unknown = self.tokenizer.unk_token_id
        return unknown is not None and unknown in self.tokenize([[word]])[0][1:-1]

    def tokenize(self, sentences: Sequence[Sequence[str]]) -> list[Tokens]:
        texts = [written_form(words, self.keep_case) for words in sentences]
        encoded = self.tokenizer(texts, add_special_tokens=False)["input_ids"] if texts else []
        for text, tokens in zip(texts, encoded, strict=True):
            if len(tokens) >= self._longest:
                raise KaldiPyError(
                    f"{self.name} reads at most {self._longest - 1} tokens, but the hypothesis "
                    f"'{printable(text, 60)}' has {len(tokens)}; decode in shorter segments"
                )
        return [(self._begin, *tokens, self._end) for tokens in encoded]

    def score_batch(self, sentences: Sequence[Sequence[str]]) -> list[float]:
        """Natural-log probabilities, with the end of the sentence."""
        tokenized = self.tokenize(sentences)
        distinct = list(set(tokenized))
        if self.reads_trees and all(len(tokens) <= self._longest_in_tree for tokens in distinct):
            passes = map(self._score_tree, _trees(distinct, self._pass_tokens))
        else:
            distinct.sort(key=lambda tokens: (len(tokens), tokens))
            rows = max(1, self._pass_tokens // max(map(len, distinct), default=1))
            batches = (distinct[row : row + rows] for row in range(0, len(distinct), rows))
            passes = map(self._score_rows, batches)
        scores = {tokens: score for scored in passes for tokens, score in scored.items()}
        return [scores[tokens] for tokens in tokenized]

    def _tensor(self, values: list[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self.device)

    @torch.inference_mode()
    def _logits(self, rows: list[Any], **inputs: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=self._tensor(rows), use_cache=False, **inputs).logits

    def _sum_paths(self, logits: torch.Tensor, paths: dict[Tokens, Any]) -> dict[Tokens, float]:
        """A sentence's path lists the rows of `logits` that predict its tokens."""
        rows = self._tensor([row for path in paths.values() for row in path])
        predicted = self._tensor([token for tokens in paths for token in tokens[1:]])
        steps = logits.log_softmax(dim=-1)[rows, predicted].cpu().double()
        parts = steps.split([len(path) for path in paths.values()])
        return {tokens: float(part.sum()) for tokens, part in zip(paths, parts, strict=True)}

    def _score_tree(self, tree: _Tree) -> dict[Tokens, float]:
        mask = torch.where(tree.ancestry(), 0.0, torch.finfo(torch.float32).min)
        logits = self._logits(
            [[token for _, token in tree.nodes]],
            position_ids=self._tensor([tree.depths]),
            attention_mask=mask[None, None].to(self.device),
        )
        return self._sum_paths(logits[0], tree.paths)

    def _score_rows(self, batch: list[Tokens]) -> dict[Tokens, float]:
        """A row per sentence. Padding at the end cannot affect what comes before it."""
        width = max(map(len, batch)) - 1
        logits = self._logits([(tokens + (self._end,) * width)[:width] for tokens in batch])
        paths = {
            tokens: range(row * width, row * width + len(tokens) - 1)
            for row, tokens in enumerate(batch)
        }
        return self._sum_paths(logits.flatten(0, 1), paths)

    def _require_causal(self) -> None:
        """A masked model such as BERT loads too, but it sees the word that it is to predict."""
        first, second = self._logits([[self._begin, 5, 6], [self._begin, 7, 8]])[:, 0]
        if not torch.allclose(first, second, atol=1e-3):
            raise KaldiPyError(f"{self.name} is not a causal (left-to-right) language model")

    def _reads_trees(self) -> bool:
        """Recurrent and ALiBi models reject or misread a tree's mask and positions."""
        probe: list[Tokens] = [(self._begin, 5 + n, 9, 6 + n, 7, self._end) for n in range(3)]
        expected = self._score_rows(probe)
        try:
            found = self._score_tree(next(_trees(probe, self._pass_tokens)))
        except (RuntimeError, ValueError, TypeError, IndexError):
            return False
        return all(abs(found[tokens] - expected[tokens]) < 1e-3 for tokens in probe)
