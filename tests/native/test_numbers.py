"""Costs survive text as they do through the C library."""

import random
import struct

from hypothesis import given
from hypothesis import strategies as st
from support.locales import GERMAN, german_locale

from kaldi_py.lattice.io.codec import read_lattice, write_lattice
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes

FLOATS = st.one_of(
    st.floats(width=32, allow_nan=False, allow_infinity=False),
    st.floats(-2e6, 2e6, width=32),
    st.floats(-36, 0).map(lambda power: 2.7**power),
    st.integers(-(10**7), 10**7).map(lambda n: n / 16),
    st.sampled_from([999999.5, 99999.95, 9.999996, 0.00099999997, 0.001, -0.0, 9.999996e-5, 1e-4]),
)


def rewritten(cost_text, ids, binary):
    sink = Sink()
    write_lattice(sink, read_lattice(open_bytes(f"\n0 {cost_text},1,{ids}\n".encode(), "")), binary)
    return sink.take()


@given(FLOATS, st.lists(st.integers(-(2**31), 2**31 - 1) | st.sampled_from([1, 11, 111])))
def test_printing_is_percent_g(cost, ids):
    cost = struct.unpack("f", struct.pack("f", cost))[0]
    joined = "_".join(map(str, ids))
    assert rewritten(repr(cost), joined, False) == f"\n0\t{cost:g},1,{joined}\n\n".encode()


@given(st.from_regex(r"[-+]?([0-9]{1,18}\.?|[0-9]{0,9}\.[0-9]{1,18})(e-?[0-9])?", fullmatch=True))
def test_parsing_rounds_through_float64(text):
    assert rewritten(text, "", True)[74:78] == struct.pack("<f", float(text))


def test_a_sweep_of_magnitudes_prints_as_percent_g():
    rng = random.Random(1)
    costs = [
        rng.choice([rng.random(), 1, 0.9999999]) * 10 ** rng.randint(-18, 8) for _ in range(50000)
    ]
    costs = struct.unpack("50000f", struct.pack("50000f", *costs))
    sink = Sink()
    text = "".join(f"0 1 1 {cost!r},1,\n" for cost in costs)
    write_lattice(sink, read_lattice(open_bytes(f"\n{text}".encode(), "")), False)
    assert sink.take().decode().split("\n")[1:-3] == [f"0\t1\t1\t{cost:g},1," for cost in costs]


def test_a_decimal_comma_changes_nothing(ours, tmp_path):
    (tmp_path / "in").write_text(
        "u \n0 1 1 5.5e-20,1.23457e+07,1\n1 0.0005,12345678901234567,5\n\n"
    )
    program = (
        "import locale, kaldi_py; locale.setlocale(locale.LC_ALL, str());"
        "assert locale.str(0.5) == '0,5';"
        "kaldi_py.write_lattices('ark,t:out', kaldi_py.read_lattices('in'))"
    )
    ours.out(f'LOCPATH={german_locale()} LC_ALL={GERMAN} python -c "{program}"')
    expected = "u \n0\t1\t1\t5.5e-20,1.23457e+07,1\n1\t0.0005,1.23457e+16,5\n\n"
    assert (tmp_path / "out").read_text() == expected
