"""The rescoring and composition tools, and Kaldi's rescoring scripts on top of them."""

import random

import pytest
from support import CORPUS, DEMO, GRAPH, KALDI_BIN, KALDI_SOURCE, Shell, needs_corpus
from support.language_models import LMS, assert_same_paths, fst_bytes, write_models
from support.lattices import entry, paths, random_archive
from support.recipe import HAS_KALDI_SCRIPTS

PROJECTED = '"fstproject --project_type=output {}|"'
G = PROJECTED.format("G.fst")
PIPELINES = {
    "add": f"lattice-lmrescore ark:in {G} ark,t:-",
    "remove": f"lattice-lmrescore --lm-scale=-1 ark:in {G} ark,t:-",
    "carpa": "lattice-lmrescore-const-arpa ark:in G.carpa ark,t:-",
    "carpa_piped": "lattice-lmrescore-const-arpa --lm-scale=-0.5 ark:in 'cat G.carpa|' ark,t:-",
    "compose": f"lattice-compose ark:in {G} ark,t:-",
    "phi": "lattice-compose --phi-label=7 ark:in G.fst ark,t:-",
}


def random_fst(rng, labels):
    """A transducer with cycles, but none of input epsilons, and one arc at most on label 9."""
    arcs = []
    for state in range(4):
        for label in rng.sample(labels, 4) + [rng.randint(1, 4)]:
            first = state + (label in (0, 9))
            if first < 4:
                target = rng.randint(first if first > state else 0, 3)
                arcs.append((state, target, label, rng.randint(0, 4), round(rng.random(), 3)))
    return arcs, {1: 0.5, 3: 0.25}


@pytest.mark.parametrize("order, unknown", [(1, False), (3, False), (4, True)])
@pytest.mark.parametrize("name", PIPELINES)
def test_random_lattices_and_models(name, order, unknown, ours, kaldi, tmp_path):
    write_models(tmp_path, kaldi, "G", order, order, unknown)
    (tmp_path / "in").write_text(random_archive(order, 30, ties=False, max_states=6, num_words=5))
    assert_same_paths(ours.out(PIPELINES[name]), kaldi(PIPELINES[name]))


@pytest.mark.parametrize(
    "command",
    [
        "lattice-compose ark:in T ark,t:-",
        "lattice-compose --phi-label=9 ark:in T ark,t:-",
        "lattice-compose --rho-label=9 ark:in T ark,t:-",
        "lattice-compose --rho-label=9 ark:in A ark,t:-",
        "lattice-compose --write-compact=false ark:in T ark:- | lattice-copy ark:- ark,t:-",
        "lattice-compose --compose-with-fst=True ark:in ark:fsts ark,t:-",
        "lattice-compose ark:in ark:other ark,t:-",
        "lattice-lmrescore --lm-scale=-2 ark:in T ark,t:-",
    ],
)
def test_transducers(command, ours, kaldi, tmp_path):
    rng = random.Random(3)
    (tmp_path / "in").write_text(random_archive(5, 40, ties=False, max_states=5))
    (tmp_path / "T").write_bytes(fst_bytes(*random_fst(rng, [0, 1, 2, 3, 4, 9])))
    (tmp_path / "A").write_bytes(fst_bytes([(0, 0, 9, 9, 1), (0, 0, 2, 2, -3)], {0: 0}))
    fsts, lattices = b"", ""
    for number in range(1, 40):
        key, (arcs, finals) = f"u{number:04}", random_fst(rng, [0, 1, 2, 3, 4])
        lines = [" ".join(map(str, fields)) for fields in [*arcs, *finals.items()]]
        text = entry(key, " | ".join(lines)).encode()
        fsts += text if number % 2 else f"{key} ".encode() + fst_bytes(arcs, finals)
        lattices += entry(key, " | ".join(f"{line},{rng.randint(0, 9)}" for line in lines))
    (tmp_path / "fsts").write_bytes(fsts)
    (tmp_path / "other").write_text(lattices)
    assert_same_paths(ours.out(command), kaldi(command))


@pytest.mark.parametrize("new", ["new.fst", "new.carpa"])
def test_pruned(new, ours, kaldi, tmp_path):
    """The best path is at least as good as Kaldi's, and shared paths cost the same."""
    write_models(tmp_path, kaldi, "old", 1, 2)
    write_models(tmp_path, kaldi, "new", 2, 3)
    archive = random_archive(1, 60, ties=False, max_states=6).encode()
    # Kaldi's tool crashes on dead ends.
    trimmed = ours.text("lattice-prune --beam=1000 ark:- ark,t:-", archive).split("\n\n")
    (tmp_path / "in").write_text("".join(f"{block}\n\n" for block in trimmed if "\n" in block))
    options = f"--acoustic-scale=0.1 --lm-scale=0.8 --add-const-arpa={new == 'new.carpa'}"
    command = f"lattice-lmrescore-pruned {options} old.fst {new} ark:in ark,t:-"
    mine, theirs = paths(ours.out(command)), paths(kaldi(command))
    assert list(mine) == list(theirs)
    for key in mine:
        costs = [
            {(*p[:2], round(p[3], 2)): p[2] + p[3] / 10 for p in x[key]} for x in (mine, theirs)
        ]
        assert min(costs[0].values()) <= min(costs[1].values()) + 0.01
        shared = costs[0].keys() & costs[1].keys()
        assert shared and all(abs(costs[0][path] - costs[1][path]) < 0.01 for path in shared)


def test_an_unprojected_g_loses_no_paths(ours, kaldi, tmp_path):
    write_models(tmp_path, kaldi, "G", 1, 3)
    (tmp_path / "in").write_text(random_archive(1, 30))
    assert ours.out("lattice-lmrescore ark:in G.fst ark,t:-") == ours.out(PIPELINES["add"])


@pytest.mark.parametrize("name", ["add", "carpa"])
def test_an_emptied_lattice_is_explained(name, ours, kaldi, tmp_path):
    write_models(tmp_path, kaldi, "G", 1, 2)
    (tmp_path / "in").write_text(entry("u", "0 1 5 0,0,1 | 1 0,0,"))
    message = ours.error(PIPELINES[name])
    assert "utterance u" in message and "lacks word id 5" in message and "failed for 1" in message


@pytest.mark.parametrize(
    "command, cause",
    [
        ("lattice-lmrescore ark:in 'cat G; exit 3|' ark:-", "exit status 3"),
        ("lattice-lmrescore ark:in in ark:-", "in: this is not a binary FST"),
        ("lattice-lmrescore ark:cycle G ark:-", "utterance u: the lattice has a cycle"),
        ("lattice-lmrescore-const-arpa ark:in G ark:-", "G: this is not a const-ARPA"),
        ("lattice-lmrescore-pruned loop loop ark:in ark:-", "form a cycle"),
        ("lattice-compose --phi-label=7 ark:in loop ark:-", "form a cycle"),
        ("lattice-compose --phi-label=7 --rho-label=8 ark:in G ark:-", "at most one"),
        ("lattice-compose --phi-label=2 ark:in G ark:-", "label 2 as a word"),
    ],
)
def test_bad_input(command, cause, ours, tmp_path):
    (tmp_path / "in").write_text(entry("u", "F"))
    (tmp_path / "cycle").write_text(entry("u", "cycle"))
    (tmp_path / "G").write_bytes(fst_bytes([(0, 0, 2, 2, 0)], {0: 0}))
    (tmp_path / "loop").write_bytes(fst_bytes([(0, 1, 7, 0, 0), (1, 0, 7, 0, 0)], {0: 0}))
    assert cause in ours.error(command)


def best_costs(archive, count=5):
    """The costs of each lattice's best paths, which equivalent lattices share."""
    return (
        f"lattice-to-nbest --n={count} --acoustic-scale=0.1 {archive} ark:- |"
        " nbest-to-linear ark:- ark:/dev/null ark:/dev/null ark,t:graph ark,t:acoustic;"
        " paste graph acoustic | awk '{print $2 + $4 / 10}'"
    )


def assert_same_best_costs(script, ours, judge):
    script += " | " + best_costs("ark:-")
    found, expected = (list(map(float, run(script).split())) for run in (ours.out, judge))
    assert found and found == pytest.approx(expected, abs=0.02)


def test_real_lattices(ours, kaldi):
    old = PROJECTED.format(LMS / "bigram.G.fst")
    script = (
        f'lattice-lmrescore --lm-scale=-1 "ark:gunzip -c $DECODE/lat.2.gz|" {old} ark:- |'
        f" lattice-lmrescore-const-arpa ark:- {LMS}/trigram.G.carpa ark:-"
    )
    assert_same_best_costs(script, ours, kaldi)


@needs_corpus
@pytest.mark.parametrize("name", sorted(p.parts[-3] for p in (CORPUS or DEMO).glob("*/lm/G.fst")))
def test_corpus(name, ours, live_kaldi):
    folder = CORPUS / name
    ours.out(f"lattice-copy ark:{folder}/decode/lat.1.gz ark,scp:all.ark,all.scp")
    model = PROJECTED.format(folder / "lm/G.fst")
    script = f"lattice-lmrescore --lm-scale=-1 'scp:head -5 all.scp|' {model} ark:-"
    assert_same_best_costs(script, ours, live_kaldi.out)


def test_fstproject_yields_to_openfst(ours, tmp_path):
    (tmp_path / "openfst").mkdir()
    program = tmp_path / "openfst/fstproject"
    for flag, passed in (("--project_output", "=true"), ("--project_type", "=output")):
        program.write_text(f'#!/bin/sh\n[ "$1" = --help ] && echo "  {flag}:" || echo "$@"\n')
        program.chmod(0o755)
        shown = ours.text("PATH=$PATH:$PWD/openfst fstproject --project_output=true G.fst")
        assert shown == f"{flag}{passed} G.fst\n"
        ours.out(f"PATH=$PATH:$PWD/openfst kaldi-py link bin{flag}")
    assert not (tmp_path / "bin--project_output/fstproject").exists()
    assert (tmp_path / "bin--project_type/fstproject").exists()


def lay_out_recipe(directory):
    for name in ("steps", "utils"):
        (directory / name).symlink_to(KALDI_SOURCE / "egs/wsj/s5" / name)
    for name in ("lang", "exp/decode"):
        (directory / name).mkdir(parents=True)
    (directory / "lang/words.txt").symlink_to(GRAPH / "words.txt")
    (directory / "lang/G.fst").symlink_to(LMS / "bigram.G.fst")
    (directory / "lang/G.carpa").symlink_to(LMS / "trigram.G.carpa")
    (directory / "exp/final.mdl").symlink_to(DEMO / "exp/tri1/final.mdl")
    (directory / "exp/decode/lat.1.gz").symlink_to(DEMO / "exp/tri1/decode_dev/lat.2.gz")
    (directory / "exp/decode/num_jobs").write_text("1\n")
    # Kaldi's own tools need this shim, since their OpenFst rejects the scripts' flag.
    (directory / "shim").mkdir()
    (directory / "shim/fstproject").write_text(
        f'#!/bin/sh\nexec {KALDI_BIN}/fstproject --project_type=output "$2"\n'
    )
    (directory / "shim/fstproject").chmod(0o755)


@pytest.mark.skipif(not HAS_KALDI_SCRIPTS, reason="needs Kaldi and its source tree")
@pytest.mark.parametrize("mode", [0, 1, 2, 3, pytest.param(4, marks=needs_corpus), 5])
def test_kaldis_scripts_run_unchanged(mode, ours, tmp_path):
    lay_out_recipe(tmp_path)
    script = f"lmrescore.sh --mode {mode}" if mode else "lmrescore_const_arpa.sh"
    command = f"PATH=$PATH:$PWD/utils steps/{script} --skip-scoring true lang lang data exp/decode"
    kaldi = Shell(tmp_path, [tmp_path / "shim", KALDI_BIN])
    kaldi.out(
        f"mkdir new; cp lang/words.txt new; gunzip -c {LMS}/trigram.arpa.gz |"
        " arpa2fst --disambig-symbol=#0 --read-symbol-table=new/words.txt - new/G.fst"
    )
    if mode:
        command = command.replace("lang lang", "lang new")
    if mode == 4:
        ours.out("ln -s $CORPUS/kjv/lang/{L_disambig.fst,phones} new")
    ours.out(f"{'PATH=$PATH:$KALDI_BIN;' * (mode == 4)} {command} exp/ours")
    kaldi.out(f"{command} exp/theirs")
    found, expected = (
        list(
            map(
                float,
                ours.out(best_costs(f"ark:exp/{name}/lat.1.gz", 1 if mode == 5 else 5)).split(),
            )
        )
        for name in ("ours", "theirs")
    )
    if mode == 5:
        assert all(mine < other + 0.02 for mine, other in zip(found, expected, strict=True))
    else:
        assert found and found == pytest.approx(expected, abs=0.02)
