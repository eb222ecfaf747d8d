#!/usr/bin/env python3
"""Score some 50-best lists with a neural model, for timing. Prints the CPU time and the total."""

import argparse
import time
from itertools import islice

import torch

from kaldi_py.lang.symbols import read_symbols
from kaldi_py.lattice.io.codec import read_lattice
from kaldi_py.lattice.search.nbest_posteriors import hypotheses
from kaldi_py.lm.neural import NeuralModel
from kaldi_py.table.reader import read_table


@torch.inference_mode()
def plain_score(model: NeuralModel, words: list[str]) -> float:
    tokens = torch.tensor(model.tokenize([words])[0], device=model.device)
    logits = model.network(tokens[None, :-1], use_cache=False).logits[0]
    return float(logits.log_softmax(dim=-1).gather(1, tokens[1:, None]).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattices")
    parser.add_argument("words")
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--utterances", type=int, default=12)
    parser.add_argument("--plain", action="store_true", help="one sentence at a time")
    arguments = parser.parse_args()
    symbols, model = read_symbols(arguments.words), NeuralModel(arguments.model)
    entries = islice(read_table(f"ark:{arguments.lattices}", read_lattice), arguments.utterances)
    sentences = [
        list(map(symbols.symbol, hypothesis.words))
        for _, lattice in entries
        for hypothesis in hypotheses(lattice, 50, acoustic_scale=1 / 12)
    ]
    started = time.process_time()
    if arguments.plain:
        scores = [plain_score(model, words) for words in sentences]
    else:
        scores = model.score_batch(sentences)
    seconds = time.process_time() - started
    print(f"{len(scores)} sentences, {seconds:.1f} CPU seconds, log-probability {sum(scores):.2f}")


if __name__ == "__main__":
    main()
