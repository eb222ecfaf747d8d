#!/usr/bin/env python3
"""Tune a neural model on kjv dev and freeze it for test. Prints a table row for each.

It takes minutes, so benchmarks/run.py leaves it out.
"""

import argparse
import resource
import tempfile
import time

import torch

import kaldi_py
from kaldi_py.lm.neural.model import NeuralModel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kjv", help="the full kjv set")
    parser.add_argument("model")
    parser.add_argument("--nbest", type=int)
    parser.add_argument("--effort", type=int)
    arguments = parser.parse_args()
    kjv, model = arguments.kjv, NeuralModel(arguments.model, "cpu")
    torch.set_num_threads(1)
    print("| Set | Errors before | After | Oracle | Weight | Tokens read | CPU s | Peak MB |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in ("dev", {"tune": True}), ("test", {"params_from": f"{scratch}/dev"}):
            started, tokens = time.process_time(), model.tree.tokens_read
            result = kaldi_py.rescore(
                f"{kjv}/exp/tri1/decode_{name}",
                f"{kjv}/lm/bigram.G.fst",
                model,
                f"{scratch}/{name}",
                graph=f"{kjv}/lang",
                data=f"{kjv}/data/{name}",
                nbest=arguments.nbest,
                effort=arguments.effort,
                **options,
            )
            errors = [o[0].counts.errors for o in (result.before, result.after, result.oracle)]
            cost = model.tree.tokens_read - tokens, round(time.process_time() - started)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print("", name, *errors, result.weight, *cost, peak, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
