"""How likely each transition-id is at each frame."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import (
    add_costs,
    arc_cost,
    backward_costs,
    forward_costs,
)
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.posterior.frames import Share
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.lattice.transform.split import split_arcs
from cython.cimports.kaldi_py.lattice.weights import scale
from cython.cimports.kaldi_py.table.posterior import Posterior
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _split_first_frames(lattice: Lattice, split: Lattice) -> cython.int:
    """Kaldi rounds the posterior of an arc's first frame apart from that of the others."""
    cut_before = vector[cython.char](lattice.ids.size())
    for arc in lattice.arcs:
        if arc.ids_count > 1:
            cut_before[arc.ids_start + 1] = True
    for arc in lattice.finals:
        if arc.ids_count > 1:
            cut_before[arc.ids_start + 1] = True
    split_arcs(lattice, cython.address(cut_before), split)
    split.marked_sorted &= lattice.compact or lattice.marked_sorted
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _by_id(first: Share, second: Share) -> cython.bint:
    return first.id < second.id


@cython.final
@cython.cclass
class _Sweep:
    lattice: Lattice
    forward: vector[cython.double]
    backward: vector[cython.double]
    times: vector[cython.int]
    total: cython.double
    acoustic_cost: cython.double
    # Those of frame n fill `shares` from where frame n - 1 ends, up to `ends[n]`.
    shares: vector[Share]
    ends: vector[cython.int]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def weigh_states(self) -> cython.int:
        forward_costs(self.lattice, cython.address(self.forward), True)
        self.total = INFINITY
        for state in range(self.lattice.num_states):
            # Kaldi adds the two parts of a final cost in float32.
            final = cython.address(self.lattice.finals[state])
            final.graph += final.acoustic
            self.total = add_costs(self.total, self.forward[state] + final.graph)
        for state in range(self.lattice.num_states):
            final = cython.address(self.lattice.finals[state])
            if final.graph < INFINITY:
                share = exp(self.total - self.forward[state] - final.graph)
                self.acoustic_cost += share * final.acoustic
                final.acoustic = 0
        return backward_costs(self.lattice, cython.address(self.backward), True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def make_room(self) -> cython.int:
        """Leave `ends` at the start of each frame's room."""
        state_times(self.lattice, cython.address(self.times))
        frames: cython.int = 0
        for time in self.times:
            frames = max(frames, time)
        change = vector[cython.int](frames + 1)
        for state in range(self.lattice.num_states):
            if self.times[state] >= 0:
                for index in range(
                    self.lattice.first_arc[state], self.lattice.first_arc[state + 1]
                ):
                    change[self.times[state]] += 1
                    change[self.times[self.lattice.arcs[index].target]] -= 1
        depth: cython.int = 0
        size: cython.int = 0
        for frame in range(frames):
            self.ends.push_back(size)
            depth += change[frame]
            size += depth
        self.shares.resize(size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def spread_arcs(self) -> cython.int:
        for state in range(self.lattice.num_states - 1, -1, -1):
            if self.times[state] < 0:
                continue
            ends = self.ends.data() + self.times[state]
            for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                arc: Arc = self.lattice.arcs[index]
                cost = arc_cost(arc)
                weight = exp(
                    self.total - (self.forward[state] + (self.backward[arc.target] + cost))
                )
                if weight > 0:
                    self.acoustic_cost += weight * arc.acoustic
                for frame in range(arc.ids_count):
                    self.shares[ends[frame]] = Share(
                        self.lattice.ids[arc.ids_start + frame], weight
                    )
                    ends[frame] += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def sum_shares(self, posterior: Posterior) -> cython.int:
        share = self.shares.data()
        for offset in self.ends:
            end = self.shares.data() + offset
            # Sums are float32, so their last digit depends on this being Kaldi's unstable sort.
            sort(share, end, _by_id)
            while share < end:
                total = Share(share.id, 0)
                while share < end and share.id == total.id:
                    total.weight += share.weight
                    share += 1
                if total.weight:
                    posterior.ids.push_back(total.id)
                    posterior.weights.push_back(total.weight)
            posterior.ends.push_back(posterior.ids.size())
        return 0


def frame_posteriors(
    lattice: Lattice, lm_scale: cython.double = 1.0, acoustic_scale: cython.double = 1.0
) -> tuple[Posterior, int, float, float] | None:
    """The posteriors, the number of frames, the total log-likelihood and its expected acoustic
    part. None if no path is complete. The lattice may have either form.
    """
    sweep: _Sweep = _Sweep()
    sweep.lattice = Lattice()
    posterior: Posterior = Posterior()
    with cython.nogil:
        _split_first_frames(lattice, sweep.lattice)
        scale(sweep.lattice, lm_scale, acoustic_scale)
        sweep.lattice.check_costs()
        require_sorted(sweep.lattice, True)
        sweep.weigh_states()
    if sweep.total == INFINITY:
        return None
    with cython.nogil:
        sweep.make_room()
        sweep.spread_arcs()
        sweep.sum_shares(posterior)
    log_likelihood = 0 - sweep.backward[sweep.lattice.start]
    return posterior, sweep.ends.size(), log_likelihood, -sweep.acoustic_cost
