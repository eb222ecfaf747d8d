"""Costs survive text as they do through the C library."""

import struct

from hypothesis import given
from hypothesis import strategies as st

from kaldi_py.lattice.io.codec import read_lattice, write_lattice
from kaldi_py.native.sink import Sink
from kaldi_py.table.inputs import open_bytes

FLOATS = st.one_of(
    st.floats(width=32, allow_nan=False, allow_infinity=False),
    st.floats(-2e6, 2e6, width=32),
    st.integers(-(10**7), 10**7).map(lambda n: n / 16),
    st.sampled_from([999999.5, 99999.95, 9.999996, 0.00099999997, 0.001, -0.0]),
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
