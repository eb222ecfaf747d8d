"""What each transition-id means, from the head of a `final.mdl`.

The acoustic model that follows is never read, so its kind and size do not matter.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.transitions import (
    ENDS_PHONE,
    IN_FIRST_STATE,
    IS_LOOP,
    MAY_BE_LAST,
    PHONE_UNIT,
    Transition,
)
from cython.cimports.kaldi_py.table.fields import FieldReader
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_file, open_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    # For each state of a phone's HMM, the states that its transitions lead to.
    Hmm = list[list[int]]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _breaks_hmms(
    summaries: cython.p_uint, ids: cython.p_const_int, count: cython.int
) -> cython.int:
    """Say whether any of up to 256 ids cannot follow the one before it."""
    met = cython.declare(cython.int[256])
    for frame in range(count):
        met[frame] = summaries[ids[frame]]
    # Apart from the look-ups and without branches, the comparisons become vector instructions.
    broken: cython.int = 0
    for frame in range(1, count):
        before, after = met[frame - 1], met[frame]
        new_phone: cython.int = (before ^ after) & -PHONE_UNIT != 0
        in_mid_phone: cython.int = (before & MAY_BE_LAST == 0) | (after & IN_FIRST_STATE == 0)
        new_id: cython.int = ids[frame - 1] != ids[frame]
        broken |= (new_phone & in_mid_phone) | (new_id & before & after & IS_LOOP)
    return broken


@cython.final
@cython.cclass
class TransitionModel:
    """`transitions` is indexed by transition-id, from 1 to `num_ids`.

    `summaries` packs each one's phone and flags into a word, for the loops over every frame.
    """

    if TYPE_CHECKING:
        name: str
        num_ids: int
        is_chain: bool
        transitions: vector[Transition]
        summaries: vector[int]

    def mismatch(self, cause: str) -> KaldiPyError:
        return KaldiPyError(f"the model {self.name} does not match: {cause}")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def check_ids(self, ids: cython.p_const_int, count: cython.int) -> cython.int:
        """Refuse a run of ids that this model cannot have produced. Lookups are safe after it."""
        unknown: cython.int = 0
        for frame in range(count):
            unknown |= (ids[frame] < 1) | (ids[frame] > self.num_ids)
        for frame in range(count if unknown else 0):
            if not 1 <= ids[frame] <= self.num_ids:
                with cython.gil:
                    raise self.mismatch(f"it has no transition-id {ids[frame]}")
        broken: cython.int = 0
        first: cython.int = 0
        while first + 1 < count:
            broken |= _breaks_hmms(self.summaries.data(), ids + first, min(count - first, 256))
            first += 255
        if broken:
            with cython.gil:
                raise self.mismatch("read with it, the frames do not follow its HMMs")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def phone_length(
        self, ids: cython.p_const_int, count: cython.int, reorder: cython.bint
    ) -> cython.int:
        """Count the frames of the first phone in `ids`; an unfinished one has `count + 1`.

        With `reorder` a state's self-loops come after the transition that leaves it.
        """
        summaries = self.summaries.data()
        frame: cython.int = 0
        met: cython.uint = 0
        changed: cython.uint = 0
        while frame < count and not met & ENDS_PHONE:
            met = summaries[ids[frame]]
            changed |= met ^ summaries[ids[0]]
            frame += 1
        while reorder and frame < count and summaries[ids[frame]] & IS_LOOP:
            changed |= summaries[ids[frame]] ^ met
            frame += 1
        if changed >= PHONE_UNIT:
            with cython.gil:
                raise self.mismatch("two phones overlap (or is --reorder wrong?)")
        return frame if met & ENDS_PHONE else count + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_ended_phones(
        self, ids: cython.p_const_int, count: cython.int, phones: cython.pointer[vector[cython.int]]
    ) -> cython.int:
        for frame in range(count):
            if self.transitions[ids[frame]].ends_phone:
                phones.push_back(self.transitions[ids[frame]].phone)
        return 0


def _read_binary_topology(fields: FieldReader) -> dict[int, Hmm]:
    fields.raw_integers()  # The phones, which the next list gives again.
    hmm_of_phone = fields.raw_integers()
    count, pdf_classes = fields.integer(), 1
    if count == -1:
        count, pdf_classes = fields.integer(), 2
    hmms = []
    for _ in range(count):
        hmm = []
        for _ in range(fields.integer()):
            fields.skip_numbers(pdf_classes)
            hmm.append([_read_destination(fields) for _ in range(fields.integer())])
        hmms.append(hmm)
    fields.expect("</Topology>")
    return {phone: hmms[index] for phone, index in enumerate(hmm_of_phone) if 0 <= index < count}


def _read_destination(fields: FieldReader) -> int:
    destination = fields.integer()
    fields.skip_numbers(1)  # Its probability.
    return destination


def _read_text_state(fields: FieldReader) -> list[int]:
    fields.skip_numbers(1)
    destinations = []
    tags = ("<Transition>", "<PdfClass>", "<ForwardPdfClass>", "<SelfLoopPdfClass>", "</State>")
    while (tag := fields.expect(*tags)) != "</State>":
        if tag == "<Transition>":
            destinations.append(_read_destination(fields))
        else:
            fields.skip_numbers(1)
    return destinations


def _read_text_topology(fields: FieldReader) -> dict[int, Hmm]:
    topology: dict[int, Hmm] = {}
    while fields.expect("<TopologyEntry>", "</Topology>") == "<TopologyEntry>":
        fields.expect("<ForPhones>")
        hmm: Hmm = []
        while not fields.accept("</ForPhones>"):
            topology[fields.integer()] = hmm
        while fields.expect("<State>", "</TopologyEntry>") == "<State>":
            hmm.append(_read_text_state(fields))
    return topology


def _read_states(
    fields: FieldReader, topology: dict[int, Hmm], tag: str, pdfs: list[int]
) -> list[tuple[int, int, int]]:
    """Read the transition-states, as runs that differ only in pdfs: phone, state, count.

    `pdfs` gets two for each state: that of its other transitions, then that of its self-loop.
    """
    has_loop_pdfs: cython.bint = tag == "<Tuples>"
    runs: list[tuple[int, int, int]] = []
    for _ in range(fields.integer()):
        phone, state, pdf = fields.integer(), fields.integer(), fields.integer()
        pdfs.append(pdf)
        pdfs.append(fields.integer() if has_loop_pdfs else pdf)
        if runs and runs[len(runs) - 1][0] == phone and runs[len(runs) - 1][1] == state:
            runs.append((phone, state, runs.pop()[2] + 1))
        elif phone > 0 and 0 <= state < len(topology.get(phone, ())):
            runs.append((phone, state, 1))
        else:
            raise KaldiPyError(f"state {state} of phone {phone} is not in its topology")
    fields.expect("</" + tag[1:])
    return runs


def _first_states(hmm: Hmm, emitting: set[int]) -> set[int]:
    """Return the states that can emit a phone's first frame. State 0 need not emit."""
    reached, unvisited = {0}, [0]
    while unvisited:
        state = unvisited.pop()
        if state not in emitting and 0 <= state < len(hmm):
            unvisited += set(hmm[state]) - reached
            reached.update(hmm[state])
    return reached & emitting


def _add_states(
    model: TransitionModel,
    hmm: Hmm,
    phone: cython.int,
    state: cython.int,
    is_first: cython.bint,
    pdfs: list[int],
) -> None:
    last: cython.int = len(hmm) - 1
    destinations: vector[cython.int] = hmm[state]
    may_end: cython.bint = last in hmm[state]
    for place in range(0, len(pdfs), 2):
        first_id: cython.int = model.transitions.size()
        for destination in destinations:
            is_loop: cython.bint = destination == state
            ends: cython.bint = destination == last
            may_be_last: cython.bint = ends or (is_loop and may_end)
            pdf: cython.int = pdfs[place + is_loop]
            transition = Transition(phone, first_id, pdf, is_loop, ends, is_first, may_be_last)
            model.transitions.push_back(transition)
            flags: cython.uint = IS_LOOP * is_loop + ENDS_PHONE * ends
            flags += IN_FIRST_STATE * is_first + MAY_BE_LAST * may_be_last
            model.summaries.push_back(PHONE_UNIT * cython.cast(cython.uint, phone) + flags)


def _read_model(fields: FieldReader, model: TransitionModel) -> None:
    fields.expect("<TransitionModel>")
    fields.expect("<Topology>")
    topology = _read_binary_topology(fields) if fields.binary else _read_text_topology(fields)
    tag = fields.expect("<Triples>", "<Tuples>")
    model.is_chain = tag == "<Tuples>"  # Only chain topologies give self-loops their own pdfs.
    pdfs: list[int] = []
    runs = _read_states(fields, topology, tag, pdfs)
    if min(pdfs, default=0) < 0:
        raise KaldiPyError("one of its pdfs is negative")
    num_ids = sum([len(topology[phone][state]) * count for phone, state, count in runs])
    fields.expect("<LogProbs>")
    if fields.skip_vector() != num_ids + 1:
        raise KaldiPyError("its probabilities are not one for each transition")
    fields.expect("</LogProbs>")
    fields.expect("</TransitionModel>")
    model.num_ids = num_ids
    model.transitions.resize(1)
    model.summaries.resize(1)
    emitting: dict[int, set[int]] = {}
    for phone, state, _ in runs:
        emitting.setdefault(phone, set()).add(state)
    starts = {phone: _first_states(topology[phone], states) for phone, states in emitting.items()}
    first = 0
    for phone, state, count in runs:
        own_pdfs = pdfs[first : first + 2 * count]
        _add_states(model, topology[phone], phone, state, state in starts[phone], own_pdfs)
        first += 2 * count


def read_transition_model(name: str, literal: bool = True) -> TransitionModel:
    """Read the head of a GMM, nnet or chain model, from a path or from an rxfilename."""
    model: TransitionModel = TransitionModel()
    with open_file(name) if literal else open_input(name) as source:
        model.name = source.name
        try:
            _read_model(FieldReader(source), model)
        except KaldiPyError as error:
            raise error.within(f"{source.name}: cannot read a transition model") from None
    return model
