"""Work goes to threads only while the machine has room for them."""

import os
import random
import threading

import pytest

from kaldi_py.native import parallel
from kaldi_py.native.parallel import is_crowded, ordered_map


@pytest.fixture
def load_file(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_LOAD_FILE", str(tmp_path / "loadavg"))
    monkeypatch.setattr(parallel, "_LOOK_SECONDS", 0)
    monkeypatch.setattr(parallel, "_next_look", 0.0)
    monkeypatch.setattr(parallel, "_crowded", False)
    return tmp_path / "loadavg"


def test_crowding_follows_what_runs_now_and_not_the_averages(load_file):
    cores = os.cpu_count()
    load_file.write_text(f"0.00 0.00 0.00 {10 * cores}/9000 123\n")
    assert is_crowded()
    load_file.write_text(f"900.00 900.00 900.00 {cores}/9000 123\n")
    assert not is_crowded()


def test_a_system_that_does_not_tell_is_not_crowded(load_file):
    assert not is_crowded()


def test_results_keep_their_order_as_work_moves_between_threads():
    rng = random.Random(0)
    items = [(number, rng.random() < 0.5) for number in range(500)]
    done = ordered_map(lambda item: (item, threading.get_ident()), items, 2, lambda item: item[1])
    here = threading.get_ident()
    assert [(item[0], thread == here) for item, thread in done] == items
