"""Look-ups survive interrupts and forks."""

import gzip
import multiprocessing
import os
import random

import pytest

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.int_vector import read_int_vector
from kaldi_py.table.reader import read_table
from kaldi_py.table.shared_lookup import SharedLookup

# Random numbers, so that the gzip file is large enough to be read ahead by a thread.
TABLE = {f"u{n:03}": random.Random(n).sample(range(10**9), 1200) for n in range(300)}
FORMS = ["ark:{}/table", "ark:{}/table.gz", "ark:cat {}/table|", "ark,s,cs:{}/table.gz"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookup")
    text = "".join(f"{key} {' '.join(map(str, row))}\n" for key, row in TABLE.items()).encode()
    (folder / "table").write_bytes(text)
    (folder / "table.gz").write_bytes(gzip.compress(text, 1))
    return folder


def read_list(source):
    return read_int_vector(source).tolist()


def interrupted_at(*calls):
    """A value reader that is interrupted in mid-entry at the given calls."""
    count = iter(range(10**6))

    def read(source):
        if next(count) in calls:
            source.read(7)
            raise KeyboardInterrupt
        return read_list(source)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_an_interrupt_loses_no_key(folder, form):
    table = SharedLookup(form.format(folder), interrupted_at(44, 100))
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            table.get("u299")
    assert {key: table.get(key) for key in TABLE} == TABLE
    assert table.get("v") is None


def test_given_entries_are_asked_for_again(folder):
    read = interrupted_at(5)
    table = SharedLookup(str(folder), read, lambda: read_table(f"ark:{folder}/table", read))
    with pytest.raises(KeyboardInterrupt):
        table.get("u299")
    assert table.get("u299") == TABLE["u299"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("form", FORMS)
def test_forked_children_and_their_parent_find_every_key(folder, form):
    table = SharedLookup(form.format(folder), read_list)
    assert table.get("u000") == TABLE["u000"]

    def check():
        assert {key: table.get(key) for key in TABLE} == TABLE

    children = [multiprocessing.get_context("fork").Process(target=check) for _ in range(2)]
    for child in children:
        child.daemon = True
        child.start()
    for child in children:
        child.join(120)
    assert [child.exitcode for child in children] == [0, 0]
    check()


def test_a_stream_that_cannot_be_read_again_says_so():
    read_end, write_end = os.pipe()
    os.write(write_end, b"a 1\nb 2 3 4 5 6\nc 3\n")
    table = SharedLookup(f"ark:/dev/fd/{read_end}", interrupted_at(1))
    with pytest.raises(KeyboardInterrupt):
        table.get("c")
    assert table.get("a") == [1]
    with pytest.raises(KaldiPyError, match="only once"):
        table.get("c")
    os.close(read_end), os.close(write_end)


def test_keys_behind_damage_are_not_called_absent(tmp_path):
    (tmp_path / "table").write_text("a 1\nb x\nc 3\n")
    table = SharedLookup(f"ark:{tmp_path}/table", read_list)
    for _ in range(2):
        with pytest.raises(KaldiPyError, match="utterance b"):
            table.get("c")
    assert table.get("a") == [1]
