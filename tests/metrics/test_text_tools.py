"""compute-wer, align-text and compute-wer-bootci."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CORPUS, needs_corpus

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.counts import ErrorCounts
from kaldi_py.metrics.sentences import count_errors, paired_parts
from kaldi_py.text.transcripts import Transcripts

ALL_THREE = (
    "compute-wer --text --mode=present ark:{0} ark:{1} 2>&1; compute-wer --mode=all ark:{0} ark:{1}"
    "; align-text ark:{0} ark:{1} ark,t:-; compute-wer-bootci --mode=present ark:{0} ark:{1}"
)


def garbled(rng, words, rate, vocabulary):
    """Single edits, and now and then a long gap that throws the alignment off the diagonal."""
    result = []
    for word in words:
        kind = rng.randrange(3) if rng.random() < rate else None
        result += {0: [], 1: [rng.choice(vocabulary)], 2: [word, rng.choice(vocabulary)]}.get(
            kind, [word]
        )
    if len(result) > 1500:
        del result[100 : rng.choice([100, 900])]
        result[-50:-50] = rng.choices(vocabulary, k=rng.choice([0, 800]))
    return result


def write_systems(directory, lengths, vocabulary):
    rng = random.Random(len(lengths))
    references = [rng.choices(vocabulary, k=length) for length in lengths]
    for name, rate in (("ref", 0), ("one", 0.3), ("two", 0.31)):
        lines = [
            " ".join([f"u{n}", *(garbled(rng, words, rate, vocabulary) if rate else words)]) + "\n"
            for n, words in enumerate(references)
            if not rate or rng.random() > 0.02
        ]
        if rate:
            rng.shuffle(lines)
        (directory / name).write_text("".join(lines))


def test_short_sentences_full_of_ties(same_as_kaldi, tmp_path):
    write_systems(tmp_path, [n % 12 for n in range(1500)], ["a", "b", "好", "a-long-word"])
    same_as_kaldi(ALL_THREE.format("ref", "one"))
    same_as_kaldi(
        "align-text --special-symbol='*' --separator=, ark:ref ark:one ark,scp:o,-; cat o"
    )
    for mode in ("present", "all"):
        same_as_kaldi(
            f"compute-wer-bootci --mode={mode} --replications=999 ark:ref ark:one ark:two"
        )


@pytest.mark.parametrize("vocabulary", [2, 300])
def test_long_utterances(vocabulary, same_as_kaldi, tmp_path):
    lengths = [63, 64, 65, 128, 511, 512, 513, 1024, 1025] + [2600] * 8
    write_systems(tmp_path, lengths, [f"w{n}" for n in range(vocabulary)])
    same_as_kaldi(ALL_THREE.format("ref", "one"))
    same_as_kaldi(ALL_THREE.format("two", "ref"))


@needs_corpus
@pytest.mark.parametrize("name", ["aishell-tri", "imda-chain-hotword", "hakka-chain"])
def test_published_hypotheses(name, same_as_kaldi):
    folder = CORPUS / name / "published/scoring_kaldi"
    same_as_kaldi(ALL_THREE.format(folder / "test_filt.txt", folder / "penalty_0.5/9.txt"))


def align(reference, hypothesis, **options):
    first = Transcripts(" ".join(["u", *reference]).encode(), "ref")
    return Alignment(
        first, Transcripts(" ".join(["u", *hypothesis]).encode(), "hyp", first), **options
    )


@given(st.text("abc", max_size=70), st.text("abc", max_size=70), st.booleans())
def test_alignment_is_optimal_and_spells_both_sides(reference, hypothesis, gaps_first):
    row = list(range(len(hypothesis) + 1))
    for word in reference:
        above, row = row, [row[0] + 1]
        for n, other in enumerate(hypothesis):
            row.append(min(above[n] + (word != other), above[n + 1] + 1, row[n] + 1))
    alignment = align(reference, hypothesis, gaps_first=gaps_first)
    pairs = alignment.pairs_of(0)
    assert alignment.counts.errors == row[-1] == sum(a != b for a, b in pairs)
    assert [b"".join(p[side] for p in pairs).decode() for side in (0, 1)] == [reference, hypothesis]


def test_a_whole_recording():
    reference = [f"w{n % 5000}" for n in range(130_000)]
    hypothesis = ["x" if n % 10 == 0 else word for n, word in enumerate(reference)]
    assert align(reference, hypothesis).counts == ErrorCounts(130_000, 13_000, 0, 0, 1, 1)


def compute_wer(ours, reference, hypothesis, options=""):
    (ours.directory / "ref").write_bytes(reference.encode(errors="surrogateescape"))
    return ours.run(f"compute-wer --print-args=f {options} ark:ref ark:-", hypothesis.encode())


@pytest.mark.parametrize(
    "reference, hypothesis, line",
    [
        ("u a b", "u b c", "100.00 [ 2 / 2, 1 ins, 1 del, 0 sub ]"),
        ("u1\nu2 a b", "u1 x\nu2 a b", "50.00 [ 1 / 2, 1 ins"),
        ("u a", "u x y z", "300.00"),
        ("u" + " a" * 4000, "u" + " a" * 3997, "0.08 "),
        ("u", "u", "-nan"),
        ("\ufeffu a\tb\r\n\r\nv\r\n\ufeffw c", "u a b\nv\nw c", "0.00 [ 0 / 3"),
        ("u a\rv b\r", "u a\nv b", "0.00 [ 0 / 2"),
        ("u\u3000a\u3000b\u00a0voilà x", "u a b voilà x", "0.00 [ 0 / 4"),
        ("u a\u00a0b \udcff", "u c", "100.00 [ 2 / 2"),
    ],
    ids=range(9),
)
def test_cases(reference, hypothesis, line, ours):
    assert compute_wer(ours, reference, hypothesis).stdout.decode().startswith(f"%WER {line}")


@pytest.mark.parametrize(
    "reference, hypothesis, options, cause",
    [
        ("u1 a b", "v1 a b", "--mode=present", "ref has 'u1', standard input has 'v1'"),
        ("u1 a\nu2 b", "u1 a", "", "utterance u2: no hypothesis"),
        ("u a\nu b", "u a", "", "ref: line 2: utterance u: it occurs twice"),
        ("u a", "u a\nv\nv", "", "line 3: utterance v: it occurs twice"),
        ("", "u a", "", "ref has no utterances"),
        ("u a", "", "--mode=present", "standard input has no utterances"),
        ("\udcff\udcfeu\0", "u a", "", "UTF-16"),
        ("u a", "u a", "--mode=some", "--mode"),
        ("u a", "u" + " a" * 500_001, "", "over the limit"),
    ],
    ids=range(9),
)
def test_refusals(reference, hypothesis, options, cause, ours):
    result = compute_wer(ours, reference, hypothesis, options)
    assert (result.returncode, result.stdout) == (255, b"")
    assert cause in result.stderr.decode()


@pytest.mark.parametrize("word, cause", [("<eps>", "special-symbol"), ("a\\001", "unprintable")])
def test_align_text_refuses_words_it_could_not_show(word, cause, ours):
    message = ours.error(f"printf 'u a\\nv {word}\\n' > t; align-text ark:t ark:t ark:-")
    assert "utterance v" in message and cause in message


def test_paired_lines_are_counted_as_an_alignment_counts_them():
    rng = random.Random(0)

    def text(keys):
        words = (
            rng.choices([b" a", b" u1", b"\tb", b"  long-word", b" "], k=rng.randrange(9))
            for _ in keys
        )
        return b"".join(b"%b%b\n" % (key, b"".join(w)) for key, w in zip(keys, words, strict=True))

    for size in [1, 2, 3, 700, 50_000]:
        keys = [b"u%d" % n * rng.choice([1, 5]) for n in range(size)]
        said, heard = text(keys), text(keys)
        reference = Transcripts(said, "")
        expected = Alignment(reference, Transcripts(heard, "", reference)).counts
        parts = paired_parts(said, heard)
        assert sum(count_errors(said[a], heard[b], 1) for a, b in parts) == expected
        assert (len(parts) > 1) == (size > 700)
        for odd in (keys[0] + b"\n", b"\n"):
            assert not paired_parts(said + odd, heard + odd)
        for other in (keys[:-1], [*keys, b"v"], [keys[0] + b"x", *keys[1:]], [b"u", *keys[1:]]):
            assert not paired_parts(said, text(other))


def test_texts_that_are_scored_in_parts(same_as_kaldi, tmp_path):
    rng = random.Random(0)
    for name in "ab":
        sentences = (" ".join(rng.choices("abcd", k=rng.randrange(1, 30))) for _ in range(30_000))
        (tmp_path / name).write_text("".join(f"u{n} {s}\n" for n, s in enumerate(sentences)))
    same_as_kaldi("compute-wer ark:a ark:b; align-text ark:a ark:b ark,t:-")
