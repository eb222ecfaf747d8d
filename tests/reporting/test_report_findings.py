"""Planted faults are named, and data without them raises no alarm."""

import random

import pytest
from support import CORPUS, DECODE, needs_corpus
from support.recipe import add_filter, lay_out, replace

import kaldi_py
from kaldi_py.reporting.render.terminal import as_summary

# What is true of kjv as it was decoded.
INNOCENT = {"speaker_spread", "out_of_vocabulary", "rescoring", "overconfidence", "trend"}


def edit_references(directory, edit):
    rows = [line.split() for line in (directory / "data/text").read_text().splitlines()]
    lines = (" ".join([key, *edit(key, words)]) + "\n" for key, *words in rows)
    replace(directory / "data/text", "".join(lines))


def bad_speaker(directory):
    def edit(key, words):
        return words[::-1] if key.startswith("dev07") else words

    edit_references(directory, edit)
    return "bad_speakers", "Speakers far worse than the rest: dev07 ("


def clipped_ends(directory):
    clip = "#!/bin/sh\nawk 'NR % 2 && NF > 5 { NF -= 2 } 1'\n"
    add_filter(directory, "wer_hyp_filter", clip)
    return "clipped_end", "Sentence ends are clipped"


def missing_word(directory):
    words = (directory / "graph/words.txt").read_text()
    replace(directory / "graph/words.txt", words.replace("\nLORD ", "\nLAUDE "))
    return "missing_words", "Missing from the lexicon: LORD ("


def lower_case(directory):
    edit_references(directory, lambda key, words: [word.lower() for word in words])
    return "text_form", "Much of the error is letter case ("


FAULTS = [bad_speaker, clipped_ends, missing_word, lower_case]
PLANTED = {"bad_speakers", "clipped_end", "missing_words", "text_form"}


@pytest.fixture(params=["demo", pytest.param("whole", marks=needs_corpus)])
def kjv(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "demo":
        return lay_out(tmp_path)
    whole = CORPUS / "kjv"
    return lay_out(tmp_path, whole / "data/dev", whole / "lang", whole / "exp/tri1/decode_dev")


def kinds(report):
    return {finding.kind for finding in report.findings}


def test_untouched_kjv_has_none_of_the_faults(kjv):
    assert {"rescoring"} <= kinds(kaldi_py.report("data", "graph", "decode")) <= INNOCENT


@pytest.mark.parametrize("plant", FAULTS)
def test_a_planted_fault_is_named_and_no_other(kjv, plant):
    kind, sentence = plant(kjv)
    report = kaldi_py.report("data", "graph", "decode")
    assert kinds(report) & PLANTED == {kind}
    assert sentence in as_summary(report)


def test_faults_are_found_behind_a_difference_of_case(kjv):
    for plant in (clipped_ends, missing_word, lower_case):
        plant(kjv)
    report = kaldi_py.report("data", "graph", "decode")
    assert kinds(report) & PLANTED == {"clipped_end", "missing_words", "text_form"}


def test_the_rate_without_case_is_that_of_the_untouched_data(tmp_path):
    lower_case(lay_out(tmp_path))
    lowered = kaldi_py.report(DECODE, data=tmp_path / "data")
    untouched = kaldi_py.report(DECODE)
    assert lowered.findings[0].evidence["without"] == untouched.counts.percent


def simulated(directory, seed=0, fault=lambda number, words: words, **options):
    """The report of 300 sentences whose errors fall at random, and then by `fault`."""
    chance = random.Random(seed)
    vocabulary = [f"w{rank}" for rank in range(300)]

    def draw(count):
        return chance.choices(vocabulary, [1 / (rank + 3) for rank in range(300)], k=count)

    files = {name: [] for name in ("text", "hyp", "utt2spk", "utt2snr", "utt2room")}
    for number in range(300):
        said = draw(chance.randint(4, 20))
        # Some sentences are harder than others.
        wrong = chance.choice([0.02, 0.1, 0.3])
        heard = [
            each
            for word in said
            for each in (
                chance.choice([[], draw(1), draw(1), [word, *draw(1)]])
                if chance.random() < wrong
                else [word]
            )
        ]
        values = said, fault(number, heard), [f"s{number % 20}"], [number], [f"r{number % 3}"]
        for lines, fields in zip(files.values(), values, strict=True):
            lines.append(" ".join(map(str, [f"u{number}", *fields])) + "\n")
    for name, lines in files.items():
        (directory / name).write_text("".join(lines))
    return kaldi_py.report(directory / "text", directory / "hyp", **options)


@pytest.mark.parametrize("seed", range(20))
def test_errors_at_random_give_no_finding(tmp_path, seed):
    assert simulated(tmp_path, seed).findings == []


def garbled(words):
    return [f"x{len(words)}{word}" if place % 2 else word for place, word in enumerate(words)]


@pytest.mark.parametrize(
    ("kind", "fault", "named"),
    [
        ("bad_speakers", lambda n, w: garbled(w) if n % 20 in (3, 4) else w, "s4"),
        ("bad_groups", lambda n, w: garbled(w) if n % 3 == 1 else w, "By room"),
        ("speaker_spread", lambda n, w: garbled(w) if n % 20 < 9 else w, "on the speaker"),
        ("trend", lambda n, w: garbled(w) if n < 60 else w, "at 0 – 59"),
        ("clipped_start", lambda n, w: w if n % 3 else w[1:], "starts are clipped"),
        ("noisy_start", lambda n, w: w if n % 3 else ["w1", *w], "at sentence starts"),
        ("noisy_end", lambda n, w: w if n % 3 else [*w, "w1"], "at sentence ends"),
        ("excess_deletions", lambda n, w: w[:2] + w[3:], "lower insertion penalty"),
        ("excess_insertions", lambda n, w: [*w[:2], "w9", *w[2:]], "higher insertion penalty"),
        ("runaway", lambda n, w: w * 9 if n == 7 else w, "(u7)"),
        ("swallowed", lambda n, w: w if n % 30 else [], "10 (u"),
        ("unwritten_words", lambda n, w: [x for x in w if x != "w5"], "Never recognised: w5"),
        ("confusion", lambda n, w: [{"w2": "w3"}.get(x, x) for x in w], "w2 mostly becomes w3"),
        ("stray_words", lambda n, w: [*w[:3], "<sil>", *w[3:]], "never spoken: <sil>"),
        ("keywords", lambda n, w: [x for x in w if x != "w8" or n % 2], "Recall is"),
        ("text_form", lambda n, w: [x + "," for x in w], "--ignore-punctuation"),
        ("word_boundaries", lambda n, w: ["".join(w[:3]), *w[3:]], "word segmentation"),
    ],
)
def test_each_kind_of_fault_in_plain_text(tmp_path, kind, fault, named):
    report = simulated(tmp_path, fault=fault, keywords=["w8"])
    assert kind in kinds(report)
    assert named in as_summary(report)
    wrong = set(report.keys_where(lambda utterance: utterance.errors))
    assert all(wrong.intersection(finding.utterances) for finding in report.findings)
    assert "{" not in as_summary(report, "zh")


@needs_corpus
def test_thin_lattices_are_blamed_and_unknown_words_are_not_taken_for_insertions():
    places = [str(CORPUS / "aishell-tri" / name) for name in ("data", "graph", "decode")]
    by_word = kaldi_py.report(*places, ignore="<SIL>")
    assert by_word.findings[0].kind == "out_of_vocabulary"
    assert "excess_insertions" not in kinds(by_word)
    assert "search" in kinds(kaldi_py.report(*places, unit="char", ignore="<SIL>"))
