"""The lattice of a combination: all its systems' paths, each system with its share of probability.

At a weighting, its MBR words are those of `lattice-combine | lattice-mbr-decode`.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import backward_costs, total_cost
from cython.cimports.kaldi_py.lattice.lattice import Lattice, make_arc
from cython.cimports.kaldi_py.lattice.order import top_sort
from cython.cimports.kaldi_py.lattice.posterior.mbr import MbrDecoder
from cython.cimports.kaldi_py.lattice.weights import add_penalty, inverse_scale, scale
from cython.cimports.libc.math import INFINITY, log
from cython.cimports.libcpp.vector import vector

from kaldi_py.lattice.combine.union import join

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from kaldi_py.lattice.weighting import Weighting


@cython.final
@cython.cclass
class WeightedUnion:
    """The start has an epsilon arc to each system. Only the costs differ between weightings."""

    union: Lattice
    weighted: Lattice
    log_shares: vector[cython.float]
    system_of_state: vector[cython.int]
    costs: vector[cython.double]

    def __init__(self, lattices: Sequence[Lattice | None], shares: Sequence[float]) -> None:
        """The lattices must be sorted, and have only complete paths."""
        root: Lattice = Lattice()
        root.start = root.add_state()
        root.finish()
        parts = [root]
        lattice: Lattice | None
        for lattice, share in zip(lattices, shares, strict=True):
            if lattice is not None and share and total_cost(lattice, False) < INFINITY:
                parts.append(lattice)
                self.log_shares.push_back(log(share))
        self.union, self.weighted = join(parts), Lattice()
        union: Lattice = self.union
        with cython.nogil:
            top_sort(union)  # Kaldi's MBR renumbers a union, which decides its ties.
            self.system_of_state.assign(union.num_states, 0)
            for state in range(union.num_states):
                for index in range(union.first_arc[state], union.first_arc[state + 1]):
                    system = self.system_of_state[state] if state else index
                    self.system_of_state[union.arcs[index].target] = system
            spare_ids = vector[cython.int]()
            spare_ids.swap(union.ids)  # MBR needs only their counts.
            self.weighted.assign(union)
            spare_ids.swap(union.ids)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def weigh(self, acoustic_scale: cython.float, penalty: cython.float) -> cython.int:
        """Fill `weighted`, and `costs` with each of its states' total to the end."""
        self.weighted.arcs.assign(self.union.arcs.begin(), self.union.arcs.end())
        self.weighted.finals.assign(self.union.finals.begin(), self.union.finals.end())
        scale(self.weighted, 1, acoustic_scale)
        add_penalty(self.weighted, penalty)
        self.weighted.marked_sorted = True
        return backward_costs(self.weighted, cython.address(self.costs), True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def total(self, system: cython.int) -> cython.double:
        return self.costs[self.union.arcs[system].target]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def give_shares(self, lattice: Lattice) -> cython.int:
        """Change the final weights so that, as last weighed, each system has its share."""
        for state in range(1, lattice.num_states):
            system = self.system_of_state[state]
            minus_total: cython.float = -self.total(system)
            lattice.finals[state].graph += minus_total - self.log_shares[system]
        return 0

    def words(self, weightings: Iterable[Weighting]) -> list[list[int]]:
        """Return the words of minimum Bayes risk at each weighting."""
        scales, penalties = vector[cython.float](), vector[cython.float]()
        for weighting in weightings:
            scales.push_back(weighting.acoustic_scale)
            penalties.push_back(weighting.penalty)
        mbr: MbrDecoder = MbrDecoder()
        found = vector[vector[cython.int]]()
        with cython.nogil:
            for cell in range(scales.size()):
                self.weigh(scales[cell], penalties[cell])
                self.give_shares(self.weighted)
                mbr.load(self.weighted)
                mbr.decode(True)
                found.push_back(mbr.words)
        return found

    def take_lattice(self, weighting: Weighting) -> Lattice:
        """Return the union, unscaled, with exact shares at this weighting. Call it last.

        Acoustic costs differ by hundreds between models, so at another LM weight one system would
        have all the probability. Its first arc takes its mean out, and costs 0 at this weight.
        """
        acoustic_scale: cython.float = weighting.acoustic_scale
        penalty: cython.float = weighting.penalty
        low = inverse_scale(1.1 * weighting.lm_weight)
        high = inverse_scale(0.9 * weighting.lm_weight)
        low_totals, means = vector[cython.double](), vector[cython.float]()
        count: cython.int = self.log_shares.size()
        with cython.nogil:
            self.weigh(low, penalty)
            for system in range(count):
                low_totals.push_back(self.total(system))
            self.weigh(high, penalty)
            for system in range(count):
                means.push_back((self.total(system) - low_totals[system]) / (high - low))
            self.weigh(acoustic_scale, penalty)
            self.give_shares(self.union)
            for system in range(count):
                target, mean = self.union.arcs[system].target, means[system]
                self.union.arcs[system] = make_arc(0, target, mean * acoustic_scale, -mean)
        return self.union
