#!/usr/bin/env python3
"""Write a seeded trigram ARPA file of 10 million n-grams, and its words.txt, for timing.

Usage: large_arpa.py ARPA WORDS. Lines come in random order, the hardest case for a reader.
"""

import sys

import numpy as np

WORDS, BIGRAMS, TRIGRAMS = 200_000, 3_800_000, 6_000_000


def distinct_rows(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    _, first = np.unique(rows @ WORDS ** np.arange(rows.shape[1]), return_index=True)
    return rows[rng.permutation(first)[:count]]


def ngrams(rng: np.random.Generator) -> list[np.ndarray]:
    """Those of a random text with Zipf's word frequencies, so prefixes and suffixes are there."""
    text = (WORDS ** rng.random(2 * TRIGRAMS)).astype(np.int64) + 1
    text = text[text < WORDS]
    pairs = distinct_rows(np.column_stack([text[:-1], text[1:]]), BIGRAMS, rng)
    by_first = pairs[np.argsort(pairs[:, 0])]
    starts = np.searchsorted(by_first[:, 0], np.arange(WORDS + 1))
    histories = pairs[rng.integers(BIGRAMS, size=2 * TRIGRAMS)]
    histories = histories[np.diff(starts)[histories[:, 1]] > 0]
    last = by_first[rng.integers(starts[histories[:, 1]], starts[histories[:, 1] + 1]), 1]
    triples = distinct_rows(np.column_stack([histories, last]), TRIGRAMS, rng)
    return [np.arange(WORDS)[:, None], pairs, triples]


def main(arpa_path: str, words_path: str) -> None:
    rng = np.random.default_rng(0)
    words = np.array(["<s>", "</s>", *(f"W{number}" for number in range(2, WORDS))], dtype=object)
    weights = np.array([f"{value:.6f}" for value in rng.uniform(-5, 0, 10_000)], dtype=object)
    sections = ngrams(rng)
    with open(words_path, "w") as file:
        file.writelines(f"{word} {number}\n" for number, word in enumerate(["<eps>", *words]))
    with open(arpa_path, "w") as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {rows.shape[1]}={len(rows)}\n" for rows in sections)
        for rows in sections:
            file.write(f"\n\\{rows.shape[1]}-grams:\n")
            for part in np.array_split(rows, 20):
                columns = [rng.choice(weights, len(part)), map(" ".join, words[part].tolist())]
                columns += [rng.choice(weights, len(part))] * (rows is not sections[-1])
                file.write("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n")
        file.write("\n\\end\\\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
