"""A scratch recipe directory to score in."""

import gzip
import shutil

from kaldi_py.recipe.record import RECORD
from support import DECODE, DEMO, GRAPH, KALDI_BIN, KALDI_SOURCE, Shell, digest

HAS_KALDI_SCRIPTS = bool(KALDI_BIN and KALDI_SOURCE)
PLACES = "data graph decode"
# Within a copy of the demo.
GRAPH_DIR, DEV, TEST = "exp/tri1/graph", "exp/tri1/decode_dev", "exp/tri1/decode_test"


def lay_out(directory, data=DEMO / "data/dev", graph=GRAPH, decode=DECODE):
    """`data`, `graph` and `decode`, as copies or links that a test may replace."""
    for name in ("data", "graph", "decode", "local"):
        (directory / name).mkdir(parents=True)
    for name in ("text", "utt2spk"):
        shutil.copyfile(data / name, directory / "data" / name)
    (directory / "graph/words.txt").symlink_to(graph / "words.txt")
    for file in [*decode.glob("lat.*.gz"), *decode.glob("num_jobs")]:
        (directory / "decode" / file.name).symlink_to(file)
    return directory


def make_up(directory, text, archives, words):
    """A recipe from reference lines, text lattice archives and a list of words from id 1."""
    for name in ("data", "graph", "decode", "local"):
        (directory / name).mkdir(parents=True)
    (directory / "data/text").write_bytes(text)
    keys = [line.split()[0] for line in text.splitlines()]
    (directory / "data/utt2spk").write_bytes(b"".join(b"%s s%s\n" % (k, k[-1:]) for k in keys))
    table = b"".join(b"%s %d\n" % (word, n) for n, word in enumerate([b"<eps>", *words]))
    (directory / "graph/words.txt").write_bytes(table)
    for job, archive in enumerate(archives, 1):
        (directory / f"decode/lat.{job}.gz").write_bytes(gzip.compress(archive.encode()))
    return directory


def replace(path, content):
    """Write a file without writing through a link."""
    path.unlink(missing_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def add_filter(directory, name, script):
    (directory / "local" / name).write_text(script)
    (directory / "local" / name).chmod(0o755)


def decode_again(ours, decode):
    """Put other lattices of the same utterances in the place of a decode's."""
    scale = "lattice-scale --acoustic-scale=0.2 ark:$f ark:again.gz"
    ours.out(f"for f in {decode}/lat.*.gz; do {scale}; mv again.gz $f; done")


def results(directory):
    """Every file that scoring left, but the logs and our record."""
    decode = directory / "decode"
    files = (path for path in decode.rglob("*") if path.is_file() and "log" not in path.parts[-2:])
    named = {str(path.relative_to(decode)): path for path in files}
    return {
        n: p.read_bytes()
        for n, p in sorted(named.items())
        if not n.startswith(("lat.", "num", RECORD))
    }


def _listing(directory):
    return b"".join(
        b"%s %s\n" % (n.encode(), digest(c)[:12]) for n, c in results(directory).items()
    )


def assert_same_as_scripts(ours, recorded, our_script, kaldi_script):
    """Both run on the recipe in the test's directory, and must leave the same files."""

    def run_kaldi():
        twin = ours.directory / "twin"
        for name in PLACES.split() + ["local"]:
            shutil.copytree(ours.directory / name, twin / name, symlinks=True)
        for name in ("steps", "utils"):
            (twin / name).symlink_to(KALDI_SOURCE / "egs/wsj/s5" / name)
        Shell(twin, [KALDI_BIN, twin / "utils"]).out(kaldi_script)
        return _listing(twin)

    expected = recorded(run_kaldi, HAS_KALDI_SCRIPTS)
    ours.out(our_script)
    assert _listing(ours.directory).decode().splitlines() == expected.decode().splitlines()
