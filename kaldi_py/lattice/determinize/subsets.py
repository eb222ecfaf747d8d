"""The states of a determinized lattice, each a set of input states with what is owed on them.

A member owes the costs and transition-ids of its best path that the output arcs so far have not
carried. Its ids are never copied: they are the last `length` along a chain of links, each of
which points at one input arc's ids and back at the link before.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.determinize.subsets import IdLink, Member
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.weights import is_cheaper
from cython.cimports.kaldi_py.native.hash_tables import HashIndex
from cython.cimports.kaldi_py.native.matching import (
    common_length,
    cost_cell,
    costs_match,
    hash_ids,
    mix,
)
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False


@cython.final
@cython.cclass
class Subsets:
    """Subset `n` is `members[first_member[n]:first_member[n + 1]]`.

    Members appended after the last subset are the draft of the next one.
    """

    if TYPE_CHECKING:
        members: vector[Member]
        first_member: vector[int]
        links: vector[IdLink]
        spelled: vector[int]
        scratch: vector[int]

    def __cinit__(self) -> None:
        self.index = HashIndex()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def clear(self, ids: cython.p_const_int, delta: cython.float) -> cython.int:
        """Start on a lattice with these `ids`. Costs within `delta` count as equal."""
        self.ids, self.delta = ids, delta
        self.members.clear()
        self.first_member.assign(1, 0)
        self.links.clear()
        self.kept_links = self.shared = 0
        self.index.clear()
        self.spelled.clear()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def size_in_bytes(self) -> cython.size_t:
        return (
            self.members.size() * cython.sizeof(Member)
            + self.links.size() * cython.sizeof(IdLink)
            + (3 * self.index.entries.size() + self.index.buckets.size())
            * cython.sizeof(cython.int)
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, member: cython.pointer[Member], arc: cython.pointer[Arc]) -> cython.int:
        """Move a member along an input arc."""
        member.state = arc.target
        member.graph += arc.graph
        member.acoustic += arc.acoustic
        if arc.ids_count:
            self.links.emplace_back()
            link = cython.address(self.links.back())
            link.previous, link.ids_start, link.ids_count = (
                member.link,
                arc.ids_start,
                arc.ids_count,
            )
            member.link = self.links.size() - 1
            member.length += arc.ids_count
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def spell(
        self, member: cython.pointer[Member], ids: cython.pointer[vector[cython.int]]
    ) -> cython.int:
        """Append the ids that a member owes."""
        ids.resize(ids.size() + member.length)
        first = ids.data() + ids.size() - member.length
        left: cython.int = member.length
        index: cython.int = member.link
        while left:
            link: IdLink = self.links[index]
            count: cython.int = min(left, link.ids_count)
            left -= count
            owed = self.ids + link.ids_start + link.ids_count - count
            if count <= 3:  # As most are in a decoder's own output, where a call would cost more.
                first[left], first[left + count - 1] = owed[0], owed[count - 1]
                first[left + (count >> 1)] = owed[count >> 1]
            else:
                memcpy(first + left, owed, 4 * count)
            index = link.previous
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def beats(self, one: cython.pointer[Member], other: cython.pointer[Member]) -> cython.bint:
        """Say whether one is cheaper. As in Kaldi, ties go to fewer ids, then to higher ones."""
        if one.graph != other.graph or one.acoustic != other.acoustic:
            return is_cheaper(one.graph, one.acoustic, other.graph, other.acoustic)
        if one.length != other.length:
            return one.length < other.length
        self.scratch.clear()
        self.spell(one, cython.address(self.scratch))
        self.spell(other, cython.address(self.scratch))
        ours = self.scratch.data()
        theirs = ours + one.length
        same = common_length(ours, theirs, one.length)
        return same < one.length and ours[same] > theirs[same]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def factor_draft(self, lattice: Lattice, arc: cython.pointer[Arc]) -> cython.int:
        """Move the draft's least costs, and the ids its members start with, to an output arc."""
        draft = self.members.data() + self.first_member.back()
        count: cython.int = self.members.size() - self.first_member.back()
        arc.graph, arc.acoustic = draft.graph, draft.acoustic
        self.spelled.clear()
        self.spell(draft, cython.address(self.spelled))
        self.shared = draft.length
        for index in range(1, count):
            member = draft + index
            if is_cheaper(member.graph, member.acoustic, arc.graph, arc.acoustic):
                arc.graph, arc.acoustic = member.graph, member.acoustic
            self.spell(member, cython.address(self.spelled))
            own = self.spelled.data() + self.spelled.size() - member.length
            self.shared = common_length(self.spelled.data(), own, min(self.shared, member.length))
        for index in range(count):
            draft[index].graph -= arc.graph
            draft[index].acoustic -= arc.acoustic
            draft[index].length -= self.shared
        arc.ids_start = lattice.add_ids(self.spelled.data(), self.shared)
        arc.ids_count = self.shared
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_draft(self) -> cython.int:
        """Return the number of the subset that equals the factored draft, adding it if new.

        The first draft need not be factored, and no later one is matched with it.
        """
        code: cython.ulonglong = self._hash_draft() if self.first_member.size() > 1 else 0
        known = self.index.first(code)
        while known > 0:
            if self._draft_equals(known):
                self.members.resize(self.first_member.back())
                self.links.resize(self.kept_links)
                return known
            known = self.index.following(known)
        self._keep_draft_links()
        self.first_member.push_back(self.members.size())
        return self.index.add(code)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _hash_draft(self) -> cython.ulonglong:
        code: cython.ulonglong = 0
        ids = self.spelled.data()
        for index in range(self.first_member.back(), cython.cast(cython.int, self.members.size())):
            member = self.members.data() + index
            code = mix(
                mix(code, member.state), cost_cell(member.graph, member.acoustic, self.delta)
            )
            code = mix(code, hash_ids(ids + self.shared, member.length))
            ids += self.shared + member.length
        return code

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _draft_equals(self, subset: cython.int) -> cython.bint:
        count: cython.int = self.members.size() - self.first_member.back()
        if count != self.first_member[subset + 1] - self.first_member[subset]:
            return False
        ids = self.spelled.data()
        for index in range(count):
            new = self.members.data() + self.first_member.back() + index
            old = self.members.data() + self.first_member[subset] + index
            if new.state != old.state or new.length != old.length:
                return False
            if not costs_match(new.graph - old.graph, new.acoustic - old.acoustic, self.delta):
                return False
            self.scratch.clear()
            self.spell(old, cython.address(self.scratch))
            if new.length and memcmp(ids + self.shared, self.scratch.data(), 4 * new.length):
                return False
            ids += self.shared + new.length
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _keep_draft_links(self) -> cython.int:
        """Drop the links made since the last subset that the draft does not use."""
        base: cython.int = self.kept_links
        draft = self.members.data() + self.first_member.back()
        count: cython.int = self.members.size() - self.first_member.back()
        self.scratch.assign(self.links.size() - base, -1)
        new_place = self.scratch.data() - base
        for index in range(count):
            if draft[index].length == 0:
                draft[index].link = -1
            place: cython.int = draft[index].link
            while place >= base and new_place[place] < 0:
                new_place[place] = 0
                place = self.links[place].previous
        for place in range(base, cython.cast(cython.int, self.links.size())):
            if new_place[place] == 0:
                link: IdLink = self.links[place]
                if link.previous >= base:
                    link.previous = new_place[link.previous]
                self.links[self.kept_links] = link
                new_place[place] = self.kept_links
                self.kept_links += 1
        for index in range(count):
            if draft[index].link >= base:
                draft[index].link = new_place[draft[index].link]
        self.links.resize(self.kept_links)
        return 0
