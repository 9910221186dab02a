"""Training whose result does not depend on the number of threads.

There is a fixed number of lanes. In a step, each lane trains a short piece on its own copies of the
rows that it touches, while the model stands still. Then the copies are merged into the model, in
the order of the lanes.

A row's key is its position if the inputs, the outputs and the nodes are laid end to end.
"""

import numpy as np

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from w2vcli._native.apply cimport Worker
from w2vcli._native.cap cimport __builtin_prefetch, squared_length
from w2vcli._native.kernel cimport W2V_ROW_ALIGN, Buffers, first_row
from w2vcli._native.plan cimport NODE_SHIFT, Batch

cdef extern from "reproducible/turns.h" nogil:
    ctypedef struct w2v_turns:
        pass

    void w2v_turns_init(w2v_turns *turns)
    int64_t w2v_claim(w2v_turns *turns)
    void w2v_await(w2v_turns *turns, int64_t phase_start)
    void w2v_finish(w2v_turns *turns, int64_t phase_end)

cdef enum:
    SHARDS = 32  # Merging is cut into this many jobs, by key.
    AHEAD = 6  # Rows are prefetched this far ahead.


cdef struct Totals:
    double loss, normalizer
    int64_t predictions, scores

# The row at `slot`, from 1 on, is a copy of the row `keys[slot]`.
cdef struct Lane:
    float *rows
    uint32_t *keys
    uint32_t *slots_by_shard
    uint32_t[SHARDS + 1] shard_starts
    Totals totals
    char[128] padding

# In a merge: one lane's copy of a row, and where the next lane's is listed, or 0.
cdef struct Copy:
    float *row
    uint32_t next


@cython.final
cdef class Lanes:
    """The state that the threads share. `copies` has a matrix for each lane, with one spare row."""

    cdef Buffers buffers
    cdef object model, copies
    cdef Lane *lanes
    cdef int64_t count, parts, last_piece, first, steps
    cdef size_t capacity, stride, size, words, keys
    cdef float *matrices[3]
    cdef uint32_t first_output, first_node, frozen_inputs, frozen_outputs
    cdef bint unit_inputs
    cdef const float[::1] crowding  # by key

    cdef const int64_t[::1] pieces
    cdef double alpha, alpha_step
    cdef uint64_t seed
    cdef char padding[128]
    cdef Totals totals
    cdef w2v_turns turns

    def __init__(self, model, copies, crowding, int64_t parts, int64_t last_piece, frozen):
        """The schedule's pieces are each `parts` of the planner's, and take as many steps."""
        self.model, self.copies, self.parts, self.last_piece = model, copies, parts, last_piece
        self.crowding, (self.frozen_inputs, self.frozen_outputs) = crowding, frozen
        self.words, self.size = model.inputs.shape
        self.stride = model.inputs.strides[0] // sizeof(float)
        self.unit_inputs = model.settings.unit_input
        matrices = model.matrices()
        for place, matrix in enumerate(matrices.values()):
            self.matrices[place] = first_row(matrix)
        self.first_output = self.words * ("outputs" in matrices)
        self.first_node = self.words + self.first_output
        self.keys = self.words * len(matrices)

        self.count, self.capacity, self.buffers = len(copies), len(copies[0]), Buffers()
        self.lanes = <Lane *>self.buffers.take(self.count * sizeof(Lane))
        for lane, rows in enumerate(copies):
            self.lanes[lane].rows = first_row(rows)
            self.lanes[lane].keys = <uint32_t *>self.buffers.take(4 * (self.capacity + 1))
            self.lanes[lane].slots_by_shard = <uint32_t *>self.buffers.take(4 * self.capacity)

    def assign(self, const int64_t[::1] pieces, int64_t first, double alpha, double alpha_step,
               uint64_t seed, double loss):
        """Sets the work for the next calls of `LaneWorker.help`, from the epoch's piece `first` on.

        The rate and the loss count from the epoch's start, so that a pause changes no rounding.
        """
        self.first = first
        self.pieces, self.alpha, self.alpha_step, self.seed = pieces, alpha, alpha_step, seed
        self.steps = (pieces.shape[0] + self.count - 1) // self.count * self.parts
        self.totals = Totals(loss, self.model.normalizer, 0, 0)
        w2v_turns_init(&self.turns)

    def result(self):
        """Returns the loss, the normaliser, and the numbers of predictions and of scores."""
        return self.totals.loss, self.totals.normalizer, self.totals.predictions, self.totals.scores

    cdef inline double rate(self, int64_t step, int64_t lane) noexcept nogil:
        return self.alpha + self.alpha_step * (self.first + step // self.parts * self.count + lane)

    cdef inline float *home(self, uint32_t key) noexcept nogil:
        cdef size_t matrix = (key >= self.words) + (key >= 2 * self.words)
        return self.matrices[matrix] + (key - matrix * self.words) * self.stride

    cdef inline bint is_frozen(self, uint32_t key) noexcept nogil:
        return key < self.frozen_inputs or <uint32_t>(key - self.first_output) < self.frozen_outputs

    cdef void add_totals(self) noexcept nogil:
        """Adds up the lanes' totals. The normaliser is averaged, as each lane alone nearly fits it.
        """
        cdef const Totals *own
        cdef double weighted = 0
        cdef int64_t lane, scores = 0
        for lane in range(self.count):
            own = &self.lanes[lane].totals
            self.totals.loss += own.loss
            self.totals.predictions += own.predictions
            weighted += own.scores * (own.normalizer - self.totals.normalizer)
            scores += own.scores
        self.totals.scores += scores
        self.totals.normalizer += weighted / max(scores, 1)


@cython.final
cdef class LaneWorker(Worker):
    cdef Lanes shared
    cdef Lane *lane
    cdef uint32_t used  # slots of the lane
    cdef uint32_t *places  # for each key its slot, or its first Copy; 0 between jobs
    cdef Copy *listed
    cdef uint32_t *merged_keys
    cdef float **copies
    cdef object untouched
    cdef char last_padding[128]

    def join(self, Lanes lanes):
        self.shared, self.prefetched, self.last_prefetched = lanes, self.step.scratch, 0
        cdef size_t most = lanes.count * lanes.capacity + 1  # Hardly any of it is touched.
        self.untouched = [np.zeros(size, np.uint8) for size in
                          (4 * lanes.keys, most * sizeof(Copy), 4 * most)]
        self.places = <uint32_t *>address(self.untouched[0])
        self.listed = <Copy *>address(self.untouched[1])
        self.merged_keys = <uint32_t *>address(self.untouched[2])
        self.copies = <float **>self.buffers.take(lanes.count * sizeof(float *))

    def help(self):
        """Does jobs until none is left: in each step the lanes, and then the shards."""
        cdef w2v_turns *turns = &self.shared.turns
        cdef int64_t lanes = self.shared.count, jobs = lanes + SHARDS, job, step, start
        with nogil:
            while True:
                job = w2v_claim(turns)
                step = job // jobs
                if step >= self.shared.steps:
                    break
                start = step * jobs
                if job < start + lanes:
                    w2v_await(turns, start)
                    try:
                        self.train_lane(step, job - start)
                    finally:
                        self.list_by_shard()
                        w2v_finish(turns, start + lanes)
                else:
                    w2v_await(turns, start + lanes)
                    self.merge_shard(job - start - lanes, self.shared.rate(step, 0))
                    w2v_finish(turns, start + jobs)

    cdef int train_lane(self, int64_t step, int64_t lane) except -1 nogil:
        cdef int64_t parts = self.shared.parts, lanes = self.shared.count
        cdef int64_t piece, place = step // parts * lanes + lane
        self.lane, self.used = self.shared.lanes + lane, 0
        self.step.loss = self.predictions = self.scores = 0
        self.normalizer = self.shared.totals.normalizer
        if place < self.shared.pieces.shape[0]:
            piece = self.shared.pieces[place] * parts + step % parts
            self.first_alpha = self.shared.rate(step, lane)
            if piece <= self.shared.last_piece:
                self.planner.plan(piece, self.shared.seed, self)
        self.lane.totals = Totals(self.step.loss, self.normalizer, self.predictions, self.scores)
        return 0

    cdef void find_rows(self, const Batch *batch) noexcept nogil:
        cdef uint32_t slot, fresh = self.used + 1
        cdef size_t stride = self.stride
        self.give_slots(batch.inputs, batch.input_count, 0, self.inputs)
        self.give_slots(batch.outputs, batch.output_count, self.shared.first_output, self.outputs)
        for slot in range(fresh, self.used + 1):
            prefetch(self.shared.home(self.lane.keys[min(slot + AHEAD, self.used)]), stride)
            memcpy(self.lane.rows + slot * stride, self.shared.home(self.lane.keys[slot]),
                   4 * stride)

    cdef inline void give_slots(self, const uint32_t *ids, size_t count, uint32_t first_key,
                                float **rows) noexcept nogil:
        cdef uint32_t[2] first_keys = [first_key, self.shared.first_node - (1u << NODE_SHIFT)]
        cdef uint32_t key, slot, is_new, used = self.used
        cdef uint32_t *places = self.places
        cdef uint32_t *keys = self.lane.keys
        cdef float *copies = self.lane.rows
        cdef size_t i, stride = self.stride
        for i in range(count):  # A branch here would mispredict.
            key = keys[used + 1] = ids[i] + first_keys[ids[i] >> NODE_SHIFT]
            is_new = places[key] == 0
            used += is_new
            slot = places[key] = places[key] | (used & -is_new)
            rows[i] = copies + slot * stride
        self.used = used

    cdef void list_by_shard(self) noexcept nogil:
        cdef Lane *lane = self.lane
        cdef uint32_t[SHARDS + 1] ends
        cdef uint32_t slot, shard
        memset(ends, 0, sizeof(ends))
        for slot in range(1, self.used + 1):
            ends[lane.keys[slot] % SHARDS + 1] += 1
            self.places[lane.keys[slot]] = 0
        for shard in range(<uint32_t>SHARDS):
            ends[shard + 1] += ends[shard]
        memcpy(lane.shard_starts, ends, sizeof(ends))
        for slot in range(1, self.used + 1):
            shard = lane.keys[slot] % SHARDS
            lane.slots_by_shard[ends[shard]] = slot
            ends[shard] += 1

    cdef void merge_shard(self, int64_t shard, float alpha) noexcept nogil:
        cdef uint32_t at, slot, key, copies = 0, rows = 0, stride = self.stride
        cdef uint32_t *places = self.places
        cdef uint32_t *keys = self.merged_keys
        cdef const Lane *lane
        cdef const Copy *later
        cdef int64_t number
        for number in range(self.shared.count - 1, -1, -1):  # The lists then run forward.
            lane = self.shared.lanes + number
            for at in range(lane.shard_starts[shard], lane.shard_starts[shard + 1]):
                slot = lane.slots_by_shard[at]
                key = keys[rows] = lane.keys[slot]
                rows += places[key] == 0
                copies += 1
                self.listed[copies] = Copy(lane.rows + <size_t>slot * stride, places[key])
                places[key] = copies
        for at in range(rows):
            if at + AHEAD < rows:
                prefetch(self.shared.home(keys[at + AHEAD]), stride)
                later = self.listed + places[keys[at + AHEAD]]
                while later != self.listed:
                    prefetch(later.row, stride)
                    later = self.listed + later.next
            if not self.shared.is_frozen(keys[at]):
                self.merge_row(keys[at], self.listed + places[keys[at]], alpha)
            places[keys[at]] = 0
        if shard == 0:
            self.shared.add_totals()

    cdef inline void merge_row(self, uint32_t key, const Copy *copy, float alpha) noexcept nogil:
        """Adds up the lanes' changes, scaled down toward their mean if the sum would overshoot."""
        cdef float *row = self.shared.home(key)
        cdef size_t column, size = self.stride
        cdef int count = 0
        cdef float scale
        if not copy.next:
            memcpy(row, copy.row, 4 * size)
            return
        while copy != self.listed:
            self.copies[count], copy = copy.row, self.listed + copy.next
            count += 1
        scale = 1 / min(max(alpha * self.shared.crowding[key], <float>1), <float>count)
        self.kernel.merge_copies(row, self.shared.size, self.copies, count, scale)
        if self.shared.unit_inputs and key < self.shared.words:
            scale = 1 / sqrtf(squared_length(row, size))
            for column in range(size):
                row[column] *= scale


cdef void *address(unsigned char[::1] memory):
    return &memory[0]


cdef inline void prefetch(const float *row, size_t stride) noexcept nogil:
    cdef size_t line
    for line in range(stride // W2V_ROW_ALIGN):
        __builtin_prefetch(row + line * W2V_ROW_ALIGN)
