"""Per-frame arrays, and the exchange of tables with kaldiio."""

import numpy as np
import pytest
from support import DECODE, needs_corpus
from support.lattices import entry

from kaldi_py import KaldiPyError, Lattice, read_lattices

MODEL = DECODE.parent / "final.mdl"
SCALED = "--acoustic-scale=0.1 ark:few.ark"
REGROUP = {
    "pdf": ("post-to-pdf-post {} ark:- ark:- |", "ali-to-pdf {} ark:- ark:- |"),
    "phone": ("post-to-phone-post {} ark:- ark:- |", "ali-to-phones --per-frame {} ark:- ark:- |"),
    "transition-id": ("", ""),
}


@pytest.fixture
def kaldiio():
    return pytest.importorskip("kaldiio")


@pytest.fixture
def few(ours, tmp_path):
    ours.out(
        "lattice-copy ark:$DECODE/lat.2.gz ark,scp:all.ark,all.scp;"
        " head -4 all.scp | lattice-copy scp:- ark:few.ark"
    )
    return dict(iter(read_lattices(tmp_path / "few.ark")))


def posteriors(model, unit):
    return f"lattice-to-post {SCALED} ark:- | {REGROUP[unit][0].format(model)}"


def confidences(model, unit):
    """As steps/best_path_weights.sh has it."""
    path = f"lattice-best-path {SCALED} ark:/dev/null ark:- | {REGROUP[unit][1].format(model)}"
    return f'{posteriors(model, unit)} get-post-on-ali ark:- "ark,s,cs:{path} cat |" ark,t:-'


def vectors(text):
    rows = [line.split() for line in text.decode().splitlines()]
    return {row[0]: pytest.approx(list(map(float, row[2:-1])), abs=1e-5, rel=1e-5) for row in rows}


@pytest.mark.parametrize("unit", REGROUP)
def test_confidences(kaldi, few, unit):
    found = {
        key: lattice.frame_confidences(MODEL, unit=unit, acoustic_scale=0.1).tolist()
        for key, lattice in few.items()
    }
    assert found == vectors(kaldi(confidences("$DECODE/../final.mdl", unit)))
    assert min(map(min, found.values())) < 0.9


@needs_corpus
def test_a_chain_model_has_other_pdfs_on_self_loops(ours, live_kaldi, tmp_path):
    place = "$CORPUS/odd/chain-with-model"
    model = ours.text(f"gunzip -c {place}/decode/lat.1.gz > few.ark; echo -n {place}/final.mdl")
    found = {
        key: lattice.frame_confidences(model, acoustic_scale=0.1).tolist()
        for key, lattice in read_lattices(tmp_path / "few.ark")
    }
    assert found == vectors(live_kaldi.out(confidences(model, "pdf")))


@pytest.mark.parametrize("unit", ["pdf", "phone"])
def test_posterior_matrices(kaldi, few, unit):
    text = kaldi(f"{posteriors('$DECODE/../final.mdl', unit)} copy-post ark:- ark,t:-").decode()
    for line, lattice in zip(text.splitlines(), few.values(), strict=True):
        found = lattice.posterior_matrix(MODEL, unit=unit, acoustic_scale=0.1)
        expected = np.zeros_like(found)
        for row, frame in zip(expected, line.split("[")[1:], strict=True):
            fields = frame.split()[:-1]
            row[list(map(int, fields[::2]))] = list(map(float, fields[1::2]))
        assert found.dtype == np.float32 and np.allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("form", ["ark", "ark,t"])
def test_kaldi_reads_what_is_saved(ours, kaldi, few, form):
    frames = "kaldi-py frames few.ark --model $DECODE/../final.mdl"
    ours.out(f"{frames} {form},scp:v.ark,v.scp")
    ours.out(f"{frames} --posteriors --unit phone {form},scp:m.ark,m.scp")
    weights = {k: v.frame_confidences(MODEL, acoustic_scale=0.1) for k, v in few.items()}
    assert {k: v.tolist() for k, v in weights.items()} == vectors(
        kaldi("copy-vector scp:v.scp ark,t:-")
    )
    sums = vectors(kaldi("matrix-sum-rows scp:m.scp ark,t:-"))
    for key, lattice in few.items():
        matrix = lattice.posterior_matrix(MODEL, unit="phone", acoustic_scale=0.1)
        assert matrix.sum(0).tolist() == sums[key]


def test_kaldiio_reads_our_tables(ours, kaldiio, few, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours.out(f"lattice-best-path {SCALED} ark:/dev/null ark,scp:ali.ark,ali.scp")
    ours.out("kaldi-py frames $DECODE ark,scp:m.ark,m.scp --posteriors --unit phone --lmwt 16")
    in_order, by_key = dict(kaldiio.load_ark("ali.ark")), kaldiio.load_scp("ali.scp")
    for key, lattice in few.items():
        alignment = list(lattice.best_path(acoustic_scale=0.1).transition_ids)
        assert in_order[key].tolist() == by_key[key].tolist() == alignment
        matrix = lattice.posterior_matrix(MODEL, unit="phone", acoustic_scale=1 / 16)
        assert np.array_equal(kaldiio.load_scp("m.scp")[key], matrix)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("0 1 1\n1", "no frames"),
        ("0 1 1 0,0,999999\n1", "does not match"),
        ("", "no complete path"),
    ],
)
def test_lattices_without_frames_to_give(text, cause):
    for method in (Lattice.frame_confidences, Lattice.posterior_matrix):
        with pytest.raises(KaldiPyError, match=cause):
            method(Lattice.from_text(text), MODEL)


def test_the_command_fails_whole(ours, tmp_path):
    script = "kaldi-py frames - out.ark --model $DECODE/../final.mdl"
    assert "no lattice with a complete path" in ours.error(script, entry("u", "no_path").encode())
    assert "--model" in ours.error("kaldi-py frames - out.ark")
    assert not (tmp_path / "out.ark").exists()


@pytest.mark.parametrize("tool, options", [("copy-vector", ""), ("copy-matrix", "--posteriors")])
def test_both_forms_have_kaldis_bytes(ours, kaldi, few, tool, options):
    frames = f"kaldi-py frames few.ark --model $DECODE/../final.mdl --unit phone {options}"
    ours.out(f"{frames} binary.ark")
    for form in ("ark", "ark,t"):
        expected = kaldi(f"{tool} ark:binary.ark {form}:- | cksum")
        assert ours.out(f"{frames} {form}:- | cksum") == expected
