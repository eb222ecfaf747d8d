"""Bootstrap resampling of utterances (Bisani and Ney, 2004), with Kaldi's random numbers.

Those are glibc's unseeded `rand()`: r[i] = r[i-31] + r[i-3] modulo 2**32, less its lowest bit.
The recurrence is linear, so each thread can jump straight to its part of the one stream.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.simd import wide_loop
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcpy, memmove, memset
from cython.cimports.libcpp.vector import vector

from kaldi_py.metrics.counts import kaldi_decimal
from kaldi_py.native.parallel import ordered_map, usable_cores

REPLICATIONS = 10000
_DRAWS_PER_THREAD = 1_500_000
_DISCARDED = 310
# By how much float32 rounding can leave a pick past the last utterance, with room to spare.
_OVERSHOOT = 2048


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _jump(window: cython.p_uint, distance: cython.longlong) -> cython.void:
    """Fill `window` with the 31 values before the stream's value number `distance`."""
    seeded = cython.declare(cython.uint[64])
    seeded[0] = 1
    for i in range(1, 64):
        if i < 31:
            seeded[i] = 16807 * cython.cast(cython.longlong, seeded[i - 1]) % 2147483647
        else:
            seeded[i] = seeded[i - 31] + (seeded[i - 3] if i >= 34 else 0)
    # x**distance modulo x**31 - x**28 - 1, by repeated squaring.
    power, product = cython.declare(cython.uint[31]), cython.declare(cython.uint[62])
    memset(power, 0, 31 * 4)
    power[0] = 1
    for bit in range(62, -1, -1):
        memset(product, 0, 62 * 4)
        for i in range(31):
            for j in range(31):
                product[i + j + (distance >> bit & 1)] += power[i] * power[j]
        for i in range(61, 30, -1):
            product[i - 3] += product[i]
            product[i - 31] += product[i]
        memcpy(power, product, 31 * 4)
    for i in range(31):
        window[i] = 0
        for j in range(31):
            window[i] += power[j] * seeded[3 + i + j]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_draws(
    streams: cython.p_uint,
    draws: cython.int,
    size: cython.int,
    values: cython.p_ulonglong,
    totals: cython.p_ulonglong,
) -> wide_loop:
    """Draw up to 256 times from each of 8 interleaved streams, and add the picked values up.

    `streams` starts with the last 31 numbers of each, before and after.
    """
    picks = cython.declare(cython.int[2048])
    # The quotient is never too large, so a pick is the remainder plus a few times `size`.
    inverse: cython.float = (1 - 1.0 / (1 << 22)) / size
    for i in range(8 * draws):
        streams[i + 248] = streams[i] + streams[i + 224]
    for i in range(8 * draws):
        number: cython.int = streams[i + 248] >> 1
        picks[i] = number - cython.cast(cython.int, number * inverse) * size
    for lane in range(8):
        total: cython.ulonglong = 0
        for i in range(draws):
            total += values[picks[8 * i + lane]]
        totals[lane] += total
    memmove(streams, streams + 8 * draws, 248 * 4)


def _resample_part(
    first: IntVector, second: IntVector, start: cython.longlong, count: cython.int
) -> IntVector:
    """Both sums of each replication from `start` on. They share a 64-bit total, in 8 runs."""
    sums: IntVector = IntVector()
    sums.values.resize(2 * count)
    size: cython.int = first.values.size()
    if not size:
        return sums
    values = vector[cython.ulonglong]()
    for index in range(size + _OVERSHOOT):
        high: cython.ulonglong = first.values[index % size]
        values.push_back(high << 32 | second.values.at(index % size))
    run: cython.int = (count + 7) // 8
    totals = vector[cython.ulonglong]()
    totals.resize(8 * run)
    window, streams = cython.declare(cython.uint[31]), cython.declare(cython.uint[2296])
    for lane in range(8):
        _jump(window, _DISCARDED + (start + lane * run) * size)
        for i in range(31):
            streams[8 * i + lane] = window[i]
    with cython.nogil:
        for replication in range(run):
            check_stop()
            for done in range(0, size, 256):
                draws = min(size - done, 256)
                _add_draws(streams, draws, size, values.data(), totals.data() + 8 * replication)
    for place in range(count):
        total = totals[8 * (place % run) + place // run]
        sums.values[2 * place], sums.values[2 * place + 1] = total >> 32, total & 0xFFFFFFFF
    return sums


def _resample(first: IntVector, second: IntVector, replications: int, turn: int) -> IntVector:
    parts = max(1, min(usable_cores(), len(first) * replications // _DRAWS_PER_THREAD))
    edges = [replications * part // parts for part in range(parts + 1)]

    def resample(part: int) -> IntVector:
        start = turn * replications + edges[part]
        return _resample_part(first, second, start, edges[part + 1] - edges[part])

    sums: IntVector = IntVector()
    some: IntVector
    for some in ordered_map(resample, range(parts), parts):
        sums.values.insert(sums.values.end(), some.values.begin(), some.values.end())
    return sums


def resampled_sums(
    first: IntVector, second: IntVector, replications: int, turn: int = 0
) -> list[tuple[int, int]]:
    """Both columns' sums in each replication. Each `turn` continues the stream of the last."""
    sums: IntVector = _resample(first, second, replications, turn)
    return [(sums.values[place], sums.values[place + 1]) for place in range(0, len(sums), 2)]


def interval_line(errors: IntVector, words: IntVector, replications: int, turn: int = 0) -> str:
    """compute-wer-bootci's line for a system. All sums are float32 and in order, as there."""
    total: cython.float = 0
    squares: cython.float = 0
    sums: IntVector = _resample(errors, words, replications, turn)
    for place in range(sums.values.size() // 2):
        wrong: cython.float = sums.values[2 * place]
        spoken: cython.float = sums.values[2 * place + 1]
        rate: cython.float = wrong / spoken
        total += rate
        squares += rate * rate
    count: cython.float = replications
    mean: cython.float = total / count
    variance: cython.float = squares / count - mean * mean
    reach: cython.float = 1.96 * sqrt(variance)
    hundred: cython.float = 100
    mean, reach = hundred * mean, hundred * reach
    return (
        f"Set{turn + 1}: %WER {kaldi_decimal(mean)} 95% Conf Interval "
        f"[ {kaldi_decimal(mean - reach)}, {kaldi_decimal(mean + reach)} ]\n"
    )
