"""`compute-atwv` beside Kaldi's."""

import random
import struct

import pytest


def write_terms(path, rng, count, keywords):
    rows = []
    for _ in range(count):
        start = rng.randint(0, 400)
        score = rng.choice([rng.random(), rng.randint(0, 20) / 20])
        place = f"{rng.randint(1, 40)} {start} {start + rng.randint(1, 90)}"
        rows.append(f"KW-{rng.choice(keywords):04} {place} {score:.6g}\n")
    path.write_text("".join(rows))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--max-distance=10 --frames-per-sec=33 --score-threshold=0.25",
        "--cost-fa=0.3 --value-corr=2 --prior-kw-probability=0.01 --sweep-step=0.013",
    ],
)
@pytest.mark.parametrize("references, hits", [(3, 2), (900, 3000), (40, 0)])
def test_kaldis_bytes(options, references, hits, same_as_kaldi, tmp_path):
    rng = random.Random(references)
    write_terms(tmp_path / "ref", rng, references, range(1, 2 + references // 30))
    write_terms(tmp_path / "hyp", rng, hits, range(1 + hits // 1000, 2 + hits // 90))
    same_as_kaldi(f"compute-atwv {options} 360000.5 ark:ref ark:hyp csv; cat csv")


@pytest.mark.parametrize(
    "trials, hit, cause",
    [
        ("0", "KW-1 1 0 9 1", "positive number"),
        ("ten", "KW-1 1 0 9 1", "positive number"),
        ("1", "KW-1 1 0 9 1", "only 1 trials"),
        ("99", "KW-1 utt1 0 9 1", "an utterance's number"),
        ("99", "KW-1 1 0 9", "an utterance's number"),
        ("99", "KW-1 1 0 9 nan", "KW-1"),
    ],
)
def test_faulty_input(trials, hit, cause, ours, tmp_path):
    (tmp_path / "ref").write_text("KW-1 1 0 9 1\n")
    (tmp_path / "hyp").write_text(f"KW-2 1 0 9 1\n{hit}\nKW-3 1 0 9 1\n")
    assert cause in ours.error(f"compute-atwv {trials} ark:ref ark:hyp")


def test_binary_tables_and_scripts(ours, tmp_path):
    rows = [(1, 0, 9, 0.75), (2, 5, 30, 0.5), (1, 100, 130, 0.25)]
    lines = [f"KW-{n % 2} {' '.join(map(str, row))}" for n, row in enumerate(rows)]
    (tmp_path / "text").write_text("\r\n".join(lines))
    values = [b"\0B\4\4\0\0\0" + b"".join(struct.pack("<Bd", 8, v) for v in row) for row in rows]
    (tmp_path / "binary").write_bytes(
        b"".join(b"KW-%d %s" % (n % 2, v) for n, v in enumerate(values))
    )
    offsets = [5 + sum(len(line) + 2 for line in lines[:n]) for n in range(3)]
    (tmp_path / "scp").write_text(
        "".join(f"KW-{n % 2} text:{at}\n" for n, at in enumerate(offsets))
    )
    command = "compute-atwv 9000 ark:text {} csv; cat csv"
    expected = ours.text(command.format("ark:text"))
    assert "ATWV = 0.7500" in expected
    assert (
        ours.text(command.format("ark:binary")) == expected == ours.text(command.format("scp:scp"))
    )
