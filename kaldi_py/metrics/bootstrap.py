"""Bootstrap resampling of utterances (Bisani and Ney, 2004), with Kaldi's random numbers.

Those are glibc's unseeded `rand()`: r[i] = r[i-31] + r[i-3] modulo 2**32, less its lowest bit.
The recurrence is linear, so each thread can jump straight to its part of the one stream.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.libcpp.vector import vector

from kaldi_py.metrics.counts import kaldi_decimal
from kaldi_py.native.parallel import ordered_map, usable_cores

REPLICATIONS = 10000
_DRAWS_PER_THREAD = 4_000_000
_DISCARDED = 310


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
def _draw_block(stream: cython.p_uint, picks: cython.p_uint, size: cython.uint) -> cython.void:
    """Make 1536 picks below `size`. `stream` starts with the last 31 values, before and after."""
    first, second, third = stream[28], stream[29], stream[30]
    for i in range(0, 1536, 3):
        first += stream[i]
        second += stream[i + 1]
        third += stream[i + 2]
        stream[i + 31], stream[i + 32], stream[i + 33] = first, second, third
    # Division by multiplication, exact for 31-bit numbers (Granlund and Montgomery, 1994).
    shift: cython.int = 31
    while cython.cast(cython.ulonglong, 1) << (shift - 31) < size:
        shift += 1
    factor: cython.uint = ((cython.cast(cython.ulonglong, 1) << shift) + size - 1) // size
    for i in range(1536):
        value: cython.uint = stream[i + 31] >> 1
        quotient: cython.uint = cython.cast(cython.ulonglong, value) * factor >> shift
        picks[i] = value - quotient * size
    memcpy(stream, stream + 1536, 31 * 4)


def _resample_part(
    first: IntVector, second: IntVector, start: cython.longlong, count: cython.int
) -> list[tuple[int, int]]:
    size: cython.Py_ssize_t = first.values.size()
    packed, totals = vector[cython.ulonglong](), vector[cython.ulonglong]()
    for index in range(size):
        high: cython.ulonglong = first.values[index]
        packed.push_back(high << 32 | second.values.at(index))
    totals.resize(count)
    stream, picks = cython.declare(cython.uint[1567]), cython.declare(cython.uint[1536])
    _jump(stream, _DISCARDED + start * size)
    with cython.nogil:
        used: cython.Py_ssize_t = 1536
        for replication in range(count):
            total: cython.ulonglong = 0
            wanted = size
            while wanted:
                if used == 1536:
                    _draw_block(stream, picks, size)
                    used = 0
                taken = min(wanted, 1536 - used)
                for index in range(used, used + taken):
                    total += packed[picks[index]]
                used += taken
                wanted -= taken
            totals[replication] = total
    return [(total >> 32, total & 0xFFFFFFFF) for total in totals]


def resampled_sums(
    first: IntVector, second: IntVector, replications: int, turn: int = 0
) -> list[tuple[int, int]]:
    """Both columns' sums in each replication. Each `turn` continues the stream of the last."""
    parts = max(1, min(usable_cores(), len(first) * replications // _DRAWS_PER_THREAD))
    edges = [replications * part // parts for part in range(parts + 1)]

    def resample(part: int) -> list[tuple[int, int]]:
        start = turn * replications + edges[part]
        return _resample_part(first, second, start, edges[part + 1] - edges[part])

    return [pair for sums in ordered_map(resample, range(parts), parts) for pair in sums]


def interval_line(errors: IntVector, words: IntVector, replications: int, turn: int = 0) -> str:
    """compute-wer-bootci's line for a system. All sums are float32 and in order, as there."""
    total: cython.float = 0
    squares: cython.float = 0
    wrong: cython.float
    spoken: cython.float
    for wrong, spoken in resampled_sums(errors, words, replications, turn):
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
