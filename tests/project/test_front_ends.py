"""With no option given, each command and its Python function give the same result."""

import inspect
import json
from pathlib import Path

import pytest
from support.manual import copy_of_demo
from support.recipe import DEV, GRAPH_DIR, TEST

import kaldi_py
from kaldi_py.cli import catalog

OTHER, KEYWORDS = "exp/tri2/decode_test", "data/dev/keywords.txt"
MODELS = ("data/lm/bigram.G.fst", "data/lm/trigram.G.carpa")
HEARD = f"{DEV}/scoring_kaldi/penalty_0.0/9.txt"
CTMS = ["7.ctm", "12.ctm", "17.ctm"]

# A command's arguments, and the call that gives the JSON that it prints.
PRINTING = {
    "wer": (f"data/dev/text {HEARD}", lambda f: f(Path("data/dev/text"), Path(HEARD)).as_dict()),
    "compare": (f"{TEST} {OTHER}", lambda f: f(TEST, OTHER).as_dict()),
    "report": (DEV, lambda f: f(DEV).as_dict()),
    "results": ("exp", lambda f: f("exp").as_dict()),
    "transcribe": (DEV, lambda f: json.loads("".join(f(DEV).json()))),
    "calibrate": (f"data/dev {DEV} out", lambda f: json.loads(f(DEV, data="data/dev").json())),
    "rover": (" ".join(CTMS), lambda f: json.loads("".join(f(CTMS).json()))),
}
# The same for those that write into `out`.
WRITING = {
    "score": (f"data/dev {GRAPH_DIR} out", lambda f: f("data/dev", GRAPH_DIR, "out")),
    "rescore": (f"{DEV} {' '.join(MODELS)} out", lambda f: f(DEV, *MODELS, "out")),
    "boost": (f"{DEV} {KEYWORDS} out --bonus 4", lambda f: f(DEV, KEYWORDS, "out", bonus=4)),
    "combine": (f"data/test {TEST} {OTHER} out", lambda f: f("data/test", [TEST, OTHER], "out")),
    "select": (f"{DEV} data/dev out --hours 0.03", lambda f: f(DEV, "data/dev", "out", hours=0.03)),
    "search": (f"{DEV} {KEYWORDS} -o out", lambda f: f(DEV, KEYWORDS, output="out")),
}


@pytest.fixture
def demo(ours, tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of_demo(tmp_path))
    for data, decode in (("dev", DEV), ("test", TEST), ("test", OTHER)):
        kaldi_py.score(f"data/{data}", GRAPH_DIR, decode)
    return ours


def test_every_function_with_a_command_is_checked():
    functions = {name for name in kaldi_py.__all__ if inspect.isfunction(getattr(kaldi_py, name))}
    assert functions & set(catalog.names("commands")) == {*PRINTING, *WRITING}


@pytest.mark.parametrize("name", PRINTING)
def test_the_same_data(name, demo):
    arguments, call = PRINTING[name]
    for ctm in CTMS if name == "rover" else ():
        demo.out(f"kaldi-py transcribe {DEV} --format ctm --lmwt {ctm[:-4]} -o {ctm}")
    printed = json.loads(demo.out(f"kaldi-py {name} {arguments} --json"))
    assert len(printed) > 1 and printed == json.loads(json.dumps(call(getattr(kaldi_py, name))))


@pytest.mark.parametrize("name", WRITING)
def test_the_same_files(name, demo):
    arguments, call = WRITING[name]
    lay_out = f"mkdir out; cp {DEV}/lat.*.gz out" if name == "score" else ":"
    demo.out(f"{lay_out}; kaldi-py {name} {arguments}; mv out by_command; {lay_out}")
    call(getattr(kaldi_py, name))
    demo.out("diff -r out by_command >&2")
    assert int(demo.out("find out -type f | xargs cat | wc -c")) > 500
