"""The report takes any input as it is today, through the command and the function alike."""

import json

import pytest
from recipes.demo import copy_demo
from support import DECODE, ROOT
from support.long_recordings import make_long_recording
from support.recipe import add_filter, make_up

import kaldi_py
from kaldi_py import KaldiPyError

DEV, GRAPH = "exp/tri1/decode_dev", "exp/tri1/graph"
DECODE_AGAIN = (
    f"for f in {DEV}/lat.?.gz; do lattice-scale --acoustic-scale=0.2 ark:$f ark:new.gz;"
    " mv new.gz $f; done"
)


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return copy_demo(tmp_path)


def score(**options):
    return kaldi_py.score("data/dev", GRAPH, DEV, **options)


def figures(result):
    return result.counts, result.grid.chosen.lm_weight, result.grid.chosen.penalty


def scored_figures(result):
    return result.counts, result.lm_weight, result.penalty


@pytest.mark.parametrize(
    ("inputs", "options"),
    [([DEV], {}), (["data/dev", GRAPH, DEV], {"lmwt": 9, "unit": "char", "lang": "zh"})],
)
def test_the_command_and_the_function_agree(ours, recipe, inputs, options):
    command = "kaldi-py report " + " ".join([*inputs, *(f"--{n} {v}" for n, v in options.items())])
    result = kaldi_py.report(*inputs, html="ours.html", **options)
    assert ours.text(f"{command} --html page.html") == f"{result}\n"
    assert (recipe / "page.html").read_bytes() == (recipe / "ours.html").read_bytes()
    assert json.loads(ours.out(f"{command} --json")) == result.as_dict()


def test_texts_held_in_python():
    result = kaldi_py.report(["a b", "c d"], ["a x", "c d"], keywords=["a b"])
    assert (result.percent, result.keywords.total.recall) == (25, 0)
    assert b"25.00%" in result.page()
    with pytest.raises(KaldiPyError, match="params_from= is for a decode"):
        kaldi_py.report(["a"], ["a"], params_from="dev")


@pytest.mark.parametrize("option", ["--html", "-o", "--json -o"])
def test_an_output_replaces_only_an_earlier_report(ours, recipe, option):
    command = f"kaldi-py report data/dev/text data/dev/text {option}"
    for victim in ("data/test/text", "exp/tri1/final.mdl"):
        before = (recipe / victim).read_bytes()
        assert "exists and is not" in ours.error(f"{command} {victim}")
        assert (recipe / victim).read_bytes() == before
    ours.out(f"{command} out; {command} out; test -s out")


def test_a_new_decode_gives_new_figures(ours, recipe):
    score()
    ours.out(DECODE_AGAIN)
    unscored = kaldi_py.report(DEV)
    assert "The lattices of exp/tri1/decode_dev have changed" in str(unscored)
    assert figures(unscored) == scored_figures(score())
    assert "stale" not in [note.kind for note in kaldi_py.report(DEV).notes]


def test_cells_left_over_from_an_earlier_decode_are_not_shown(ours, recipe):
    """Without a record, as Kaldi's script leaves a directory."""
    score()
    ours.out(f"cp -r {DEV} first; {DECODE_AGAIN}")
    narrow = score(min_lmwt=9, max_lmwt=12)
    for _ in range(2):
        result = kaldi_py.report(DEV)
        assert figures(result) == scored_figures(narrow)
        assert {cell.lm_weight for cell in result.grid.cells} == {9, 10, 11, 12}
        ours.out(f"cp -rn first/wer_* first/scoring_kaldi {DEV}; rm -f {DEV}/kaldi_py.json")


def test_of_cells_that_tie_it_is_the_one_that_scoring_names(tmp_path, monkeypatch):
    monkeypatch.chdir(make_up(tmp_path, b"u a b\n", ["u\n0 1 1 0,0,1\n1\n\n"], [b"a"]))
    unscored = figures(kaldi_py.report("data", "graph", "decode"))
    scored = scored_figures(kaldi_py.score("data", "graph", "decode"))
    assert unscored == scored == figures(kaldi_py.report("decode", ignore_case=True))


def test_mbr_travels_with_the_cell(recipe):
    dev = score(decode_mbr=True, min_lmwt=14, max_lmwt=15)
    assert figures(kaldi_py.report(DEV)) == scored_figures(dev)
    result = kaldi_py.report("exp/tri1/decode_test", params_from=DEV)
    test = kaldi_py.score("data/test", GRAPH, "exp/tri1/decode_test", params_from=DEV)
    assert figures(result) == scored_figures(test) and "MBR at beam 6 (chosen on" in str(result)
    assert kaldi_py.report(DEV, decode_mbr=False).counts != dev.counts
    unpruned = kaldi_py.report(DEV, beam=float("inf"))
    assert ", MBR (the best" in str(unpruned) and unpruned.as_dict()["grid"]["is_mbr"]


def test_a_table_that_the_phones_do_not_spell_is_refused(ours, recipe):
    ours.out(
        f"cd {GRAPH}; awk '$2 > 3 {{ $2++ }} 1' words.txt > new; mv new words.txt;"
        "awk '$1 > 3 { $1++; $2++ } 1' phones/align_lexicon.int > new;"
        "mv new phones/align_lexicon.int"
    )
    for command in ("report", "nbest", "draw"):
        assert "do not spell" in ours.error(f"kaldi-py {command} {DEV}")


def lattices(*sentences):
    """Each sentence is a path of word ids, dearer than the one before."""
    lines, state = ["u"], 1
    for cost, ids in enumerate(sentences):
        sources = [0, *range(state + 1, state + len(ids))]
        for source, target, word in zip(sources, [*sources[1:], 1], ids, strict=True):
            lines.append(f"{source} {target} {word} {cost * (source == 0)},0,")
        state += len(ids)
    return ["\n".join([*lines, "1", "", ""])]


def test_two_ids_with_one_spelling(tmp_path, monkeypatch):
    monkeypatch.chdir(make_up(tmp_path, b"u a a\n", lattices([1, 3], [1, 2]), [b"a", b"a", b"b"]))
    result = kaldi_py.report("data", "graph", "decode")
    assert (result.percent, result.lattices.oracle.errors) == (50, 0)


@pytest.mark.parametrize(
    ("pieces", "script"),
    [
        ("hel@@ lo p you", "sed 's/@@ //g'"),
        ("▁hel lo p ▁you", "sed 's/ //g; s/▁/ /g'"),
        ("▁hel lo p ▁you", None),
    ],
)
def test_word_pieces_are_joined_in_the_lattices_too(tmp_path, monkeypatch, pieces, script):
    paths = lattices([1, 3, 4], [1, 2, 4])
    monkeypatch.chdir(make_up(tmp_path, b"u hello you\n", paths, pieces.encode().split()))
    if script:
        add_filter(tmp_path, "wer_hyp_filter", f"#!/bin/sh\n{script}\n")
    result = kaldi_py.report("data", "graph", "decode", join_pieces=not script)
    assert [choice.percent for choice in result.lattices.nbest[:2]] == [50, 0]
    assert (result.percent, result.lattices.oracle.percent) == (50, 0)
    assert result.lattices.confidence.words == 2 and result.out_of_vocabulary is None


def test_timed_files_give_speakers_labels_and_the_cross_entropy(ours, tmp_path):
    (tmp_path / "ref.stm").write_text(
        ';; CATEGORY "0" "Sex" ""\n;; LABEL "f" "Female" ""\n;; LABEL "m" "Male" ""\n'
        "r A ann 0 2 <f> a b\nr A bob 2 4 <m> c (uh) d\n"
    )
    words = [(0.1, "a", 0.9), (1.1, "b", 0.8), (2.1, "c", 0.9), (3.1, "x", 0.3)]
    (tmp_path / "hyp.ctm").write_text("".join(f"r A {t} 0.5 {w} {c}\n" for t, w, c in words))
    result = kaldi_py.report(tmp_path / "ref.stm", tmp_path / "hyp.ctm")
    rate = kaldi_py.wer(tmp_path / "ref.stm", tmp_path / "hyp.ctm")
    groups = {b.name: [(g.label, g.errors) for g in b.groups] for b in result.breakdowns}
    assert groups["speaker"] == [("bob", 1), ("ann", 0)]
    assert groups["Sex"] == [("Male", 1), ("Female", 0)]
    assert result.counts == rate.counts
    assert result.normalised_cross_entropy == rate.cross_entropy > 0
    assert "Normalised cross entropy: 0." in ours.text("kaldi-py report ref.stm hyp.ctm --html p")


def test_one_file_with_both_sides(tmp_path):
    (tmp_path / "out.jsonl").write_text('{"id": "u", "text": "A b", "pred_text": "a c"}\n')
    assert kaldi_py.report(tmp_path / "out.jsonl", ignore_case=True).percent == 50


def test_the_json_keeps_every_field_of_version_1():
    def fields(value, path=""):
        if isinstance(value, list):
            return fields(value[0], path) if value else set()
        names = value if isinstance(value, dict) and not path.endswith("evidence") else {}
        return {path}.union(*(fields(value[name], f"{path}/{name}") for name in names))

    stored = (ROOT / "tests/data/report_v1_fields.txt").read_text().split()
    result = kaldi_py.report(DECODE, keywords=["LORD"]).as_dict()
    assert result["version"] == 1 and set(stored) <= fields(result)


def test_a_comparisons_page_replaces_only_a_page(ours, recipe):
    texts = "data/dev/text", "data/dev/text"
    command = f"kaldi-py compare {' '.join(texts)} --ref data/dev/text --html"
    assert "exists and is not" in ours.error(f"{command} data/test/text")
    ours.out(f"{command} page.html; {command} page.html")
    kaldi_py.compare(*texts, ref="data/dev/text", html="ours.html")
    assert (recipe / "page.html").read_bytes() == (recipe / "ours.html").read_bytes()


@pytest.mark.parametrize(
    ("said", "options"),
    [("21", {"normalise": "whisper-english"}), ("xxi", {"replace": {"twenty one": "xxi"}})],
)
def test_what_several_words_become_is_not_out_of_vocabulary(tmp_path, monkeypatch, said, options):
    text = f"u {said} pears\n".encode()
    monkeypatch.chdir(make_up(tmp_path, text, lattices([3]), [b"twenty", b"one", b"apples"]))
    unknown = kaldi_py.report("data", "graph", "decode", **options).out_of_vocabulary
    assert [word.word for word in unknown.commonest] == ["pears"]


def test_an_hour_in_one_lattice(tmp_path):
    decode = make_long_recording(tmp_path, 60) / "exp/tri1/decode_test"
    result = kaldi_py.report(decode, lmwt=13)
    assert result.counts.words > 10_000 and [note.kind for note in result.notes] == ["no_lists"]
    assert result.lattices.nbest[0].errors == result.counts.errors
    assert result.lattices.oracle.errors < result.counts.errors / 2
    ((_, lattice),) = kaldi_py.read_lattices(decode, lmwt=13)
    words = lattice.word_confidences(mbr=False)
    assert [word.word for word in words] == result.utterances[0].hypothesis
