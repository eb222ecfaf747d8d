"""Runs a causal network over a tree of tokens, so that a shared prefix is read once.

Each token's keys and values lie in one slot of a pool, for as long as anything refers to the
token. A pass has a row for each new token, which attends to the slots of its ancestors.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from kaldi_py.lm.neural.libraries import torch, transformers

# A pass holds a vocabulary of logits for each row, and a layer's keys and values for each place.
_CPU_ROWS, _GPU_ROWS, _PLACES_PER_ROW = 160, 1024, 64
# Padding reads the first slot, which holds zeros, and writes to the second.
_BLANK, _SCRATCH = 0, 1


class Token:
    """A token after its ancestors. `scores` has the log-probabilities of some that may follow."""

    __slots__ = ("__weakref__", "depth", "free_slots", "id", "parent", "scores", "slot")

    def __init__(self, token: int, parent: Token | None, free_slots: list[int]) -> None:
        self.id, self.parent, self.free_slots = token, parent, free_slots
        self.depth: int = parent.depth + 1 if parent else 0
        self.slot = _BLANK
        self.scores: dict[int, float] = {}

    def __del__(self) -> None:
        if self.slot:
            self.free_slots.append(self.slot)

    def lineage(self) -> list[Token]:
        """From the root down to this token."""
        tokens = [self]
        while parent := tokens[-1].parent:
            tokens.append(parent)
        return tokens[::-1]


class _Pool:
    """The keys and values of every layer, by slot. Each tensor is made on first use."""

    def __init__(self) -> None:
        self.free: list[int] = []
        self.size = _SCRATCH + 1
        self.tensors: dict[tuple[int, str], torch.Tensor] = {}

    def take_slot(self) -> int:
        if self.free:
            return self.free.pop()
        self.size += 1
        return self.size - 1

    def store(self, name: tuple[int, str], slots: torch.Tensor, states: torch.Tensor) -> None:
        """`states` is indexed by row, head and place, as attention has them."""
        states = states.transpose(1, 2).flatten(0, 1)
        held = self.tensors.get(name, states.new_zeros(1, *states.shape[1:]))
        if len(held) < self.size:
            grown = states.new_empty(self.size * 3 // 2, *states.shape[1:])
            grown[: len(held)] = held
            held = self.tensors[name] = grown
        held[slots.flatten()] = states

    def fetch(self, name: tuple[int, str], slots: torch.Tensor) -> torch.Tensor:
        found = self.tensors[name].index_select(0, slots.flatten())
        return found.unflatten(0, tuple(slots.shape)).transpose(1, 2)


class _PoolCache(transformers.DynamicCache):
    """Shows the network one pass's rows of the pool. The first `past` places are read already."""

    def __init__(self, pool: _Pool, slots: torch.Tensor, past: int) -> None:
        super().__init__()
        self._pool, self._slots, self._past = pool, slots, past

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self._past

    def get_mask_sizes(self, *query: Any, **layer: Any) -> tuple[int, int]:
        return self._slots.shape[1], 0

    def update(
        self, key_states: Any, value_states: Any, layer_idx: int, *more: Any, **options: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        keys, values = (layer_idx, "keys"), (layer_idx, "values")
        self._pool.store(keys, self._slots[:, self._past :], key_states)
        self._pool.store(values, self._slots[:, self._past :], value_states)
        return self._pool.fetch(keys, self._slots), self._pool.fetch(values, self._slots)


class TokenTree:
    """No token has `window` ancestors: the window slides on by half instead.

    Unless `caches` is set, every pass reads its rows from their beginning.
    """

    def __init__(self, network: Any, first_token: int, window: int, caches: bool = True) -> None:
        self._network, self.window, self.caches = network, window, caches
        self._accepted = inspect.signature(network.forward).parameters
        self._rows = _CPU_ROWS if network.device.type == "cpu" else _GPU_ROWS
        self._pool = _Pool()
        self._children: WeakValueDictionary[tuple[Token, int], Token] = WeakValueDictionary()
        self.root = Token(first_token, None, self._pool.free)
        self.tokens_read = 0

    @property
    def num_slots(self) -> int:
        """The most tokens whose keys and values have been held at once."""
        return self._pool.size

    def bytes_per_token(self) -> int:
        """Known once something has been read."""
        return sum(tensor[0].nbytes for tensor in self._pool.tensors.values())

    def after(self, token: Token, following: Iterable[int]) -> Token:
        """The place of more tokens. Nothing is computed until `predict` needs it."""
        for next_id in following:
            if token.depth + 1 == self.window:
                kept = token.lineage()[self.window // 2 + 1 :]
                token = self.after(self.root, [earlier.id for earlier in kept])
            child = self._children.get((token, next_id))
            if child is None:
                child = self._children[token, next_id] = Token(next_id, token, self._pool.free)
            token = child
        return token

    def predict(self, wanted: Mapping[Token, set[int]]) -> None:
        """Put the wanted ids into each token's `scores`."""
        pending = {token: ids for token, ids in wanted.items() if not ids <= token.scores.keys()}
        while pending:
            ready = list(pending)
            if self.caches:
                while runs := self._unread_runs(pending):
                    for batch in self._batches(runs):
                        self._read_on(batch)
                ready = [token for token in ready if not token.parent or token.parent.slot]
            for batch in self._batches([[token] for token in ready]):
                tokens = [token for (token,) in batch]
                logits = self._read_on(batch) if self.caches else self._read_whole(tokens)
                self._note_scores(logits, {token: pending.pop(token) for token in tokens})

    def _unread_runs(self, pending: Mapping[Token, object]) -> list[list[Token]]:
        """Ancestors of which only the keys and values are needed. No two runs share a token."""
        runs: dict[Token, list[Token]] = {}
        for token in pending:
            run: list[Token] = []
            while (parent := token.parent) and not parent.slot and parent not in pending:
                run.append(token := parent)
            if run and (not parent or parent.slot):
                runs.setdefault(token, run[::-1])
        return list(runs.values())

    def _batches(self, runs: list[list[Token]]) -> Iterator[list[list[Token]]]:
        """Rows of about one length, in batches of about one size."""
        runs.sort(key=lambda run: run[-1].depth)
        # Without a cache there is no padding either, since not every network can mask it.
        for _, alike in groupby(runs, lambda run: self.caches or run[-1].depth):
            rows = list(alike)
            width = max(map(len, rows)) if self.caches else rows[-1][-1].depth + 1
            cost = max(1, width // 8, rows[-1][-1].depth // _PLACES_PER_ROW)
            passes = min(len(rows), -(-len(rows) * cost // self._rows))
            for part in range(passes):
                yield rows[part * len(rows) // passes : (part + 1) * len(rows) // passes]

    @torch.inference_mode()
    def _read_on(self, runs: list[list[Token]]) -> torch.Tensor:
        """The logits of the last place. Rows are padded at both ends and never in the middle,
        because a sliding window counts places."""
        past, width = max(run[0].depth for run in runs), max(map(len, runs))
        slots = np.full((len(runs), past + width), _BLANK)
        slots[:, past:] = _SCRATCH
        ids, positions = np.zeros((2, len(runs), width), int)
        for row, run in enumerate(runs):
            for token in run:
                token.slot = token.slot or self._pool.take_slot()
            depth = run[0].depth
            slots[row, past - depth : past + len(run)] = [t.slot for t in run[-1].lineage()]
            ids[row, : len(run)] = [token.id for token in run]
            positions[row, : len(run)] = range(depth, depth + len(run))
        places = self._tensor(slots)
        cache = _PoolCache(self._pool, places, past)
        try:
            return self._last_logits(
                ids,
                position_ids=self._tensor(positions),
                attention_mask=(places != _BLANK).long(),
                past_key_values=cache,
                cache=cache,
                use_cache=True,
            )
        except BaseException:  # An interrupted pass must not leave slots that seem filled.
            for token in (token for run in runs for token in run if not token.scores):
                self._pool.free.append(token.slot)
                token.slot = _BLANK
            raise

    def _read_whole(self, tokens: list[Token]) -> torch.Tensor:
        rows = [[earlier.id for earlier in token.lineage()] for token in tokens]
        return self._last_logits(np.array(rows), use_cache=False)

    @torch.inference_mode()
    def _last_logits(self, ids: Any, **inputs: Any) -> torch.Tensor:
        """Networks, and releases of Transformers, differ in which of the inputs they take."""
        self.tokens_read += ids.size
        inputs["logits_to_keep"] = 1
        accepted = {name: value for name, value in inputs.items() if name in self._accepted}
        return self._network(input_ids=self._tensor(ids), **accepted).logits[:, -1]

    @torch.inference_mode()
    def _note_scores(self, logits: torch.Tensor, wanted: Mapping[Token, set[int]]) -> None:
        pairs = [(row, next_id) for row, ids in enumerate(wanted.values()) for next_id in ids]
        rows, columns = self._tensor(np.array(pairs)).T
        scores = iter(logits.log_softmax(dim=-1)[rows, columns].tolist())
        for token, ids in wanted.items():
            token.scores.update(zip(ids, scores, strict=False))

    def _tensor(self, array: Any) -> torch.Tensor:
        return torch.from_numpy(array).to(self._network.device)
