"""Training whose result does not depend on the number of threads.

There is a fixed number of lanes. In a step, each lane trains a short piece on its own copies of the
rows that it touches, while the model stands still. Then the copies are merged into the model, in
the order of the lanes.

A row's key is its position if the inputs, the outputs and the nodes are laid end to end.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from w2vcli._native.train.atomic cimport RELAXED, atomic_load, atomic_store
from w2vcli._native.cap cimport __builtin_prefetch
from w2vcli._native.ids cimport NODE_SHIFT
from w2vcli._native.train.kernel cimport Buffers, first_row
from w2vcli._native.train.worker cimport RowFinder, Worker

cdef extern from "reproducible/turns.h" nogil:
    ctypedef struct w2v_turns:
        pass

    void w2v_turns_init(w2v_turns *turns)
    int64_t w2v_claim(w2v_turns *turns)
    void w2v_await(w2v_turns *turns, int64_t phase_start)
    void w2v_finish(w2v_turns *turns, int64_t phase_end)

cdef enum:
    SHARDS = 32  # Merging is cut into this many jobs, by key.
    AHEAD = 12  # Rows are prefetched this far ahead.


cdef struct Totals:
    double loss, normalizer
    int64_t predictions, scores

# The row at `slot`, from 1 on, is a copy of the row `keys[slot]`.
cdef struct Lane:
    char *rows
    uint32_t *keys
    uint32_t *slots_by_shard
    uint32_t[SHARDS + 1] shard_starts
    Totals totals
    char[128] padding

# In a merge: one lane's copy of a row, and where the next lane's is listed, or 0.
cdef struct Copy:
    char *row
    uint32_t next


@cython.final
cdef class Lanes:
    """The state that the threads share. `copies` has a matrix for each lane, with one spare row."""

    cdef Buffers buffers
    cdef object weights, copies
    cdef Lane *lanes
    cdef int64_t count, parts, last_piece, first, steps
    cdef int64_t first_step, stop_step  # An alarm moves the stop to the end of the current step.
    cdef int64_t[::1] alarms
    cdef size_t capacity, row_bytes, words, keys
    cdef char *matrices[3]
    cdef uint32_t first_output, first_node, frozen_inputs, frozen_outputs
    cdef const float[::1] crowding  # This has an entry for each key.

    cdef const int64_t[::1] pieces
    cdef double alpha, alpha_step
    cdef uint64_t seed
    cdef char padding[128]
    cdef Totals totals
    cdef w2v_turns turns

    def __init__(self, weights, copies, crowding, int64_t parts, int64_t last_piece, frozen):
        """The schedule's pieces are each `parts` of the planner's, and take as many steps."""
        self.weights = weights
        self.alarms = weights.alarms
        self.copies = copies
        self.crowding = crowding
        self.parts = parts
        self.last_piece = last_piece
        self.frozen_inputs, self.frozen_outputs = frozen
        self.words = len(weights.inputs)
        self.row_bytes = weights.inputs.strides[0]
        matrices = weights.matrices
        for place, matrix in enumerate(matrices.values()):
            self.matrices[place] = first_row(matrix)
        self.first_output = self.words if "outputs" in matrices else 0
        self.first_node = self.words + self.first_output
        self.keys = self.words * len(matrices)

        self.count = len(copies)
        self.capacity = len(copies[0])
        self.buffers = Buffers()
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
        self.pieces = pieces
        self.alpha = alpha
        self.alpha_step = alpha_step
        self.seed = seed
        self.steps = (pieces.shape[0] + self.count - 1) // self.count * self.parts
        self.totals = Totals(loss, self.weights.model.normalizer, 0, 0)
        self.stop_step = 0

    def go_on(self):
        """Gets ready for the steps that are left. Returns whether there are any."""
        self.first_step = self.stop_step
        self.stop_step = self.steps
        w2v_turns_init(&self.turns)
        return self.first_step < self.steps

    def result(self):
        """Returns the loss, the normaliser, and the numbers of predictions and of scores."""
        return self.totals.loss, self.totals.normalizer, self.totals.predictions, self.totals.scores

    cdef inline double rate(self, int64_t step, int64_t lane) noexcept nogil:
        return self.alpha + self.alpha_step * (self.first + step // self.parts * self.count + lane)

    cdef inline char *home(self, uint32_t key) noexcept nogil:
        cdef size_t matrix = (key >= self.words) + (key >= 2 * self.words)
        return self.matrices[matrix] + (key - matrix * self.words) * self.row_bytes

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
cdef class LaneWorker(RowFinder):
    """Runs one thread's worker on the lanes that it claims, and gives it copies of the rows."""

    cdef char padding[128]
    cdef Lanes shared
    cdef Worker worker
    cdef Lane *lane
    cdef uint32_t used  # The lane has this many slots in use.
    cdef uint32_t *places  # This has each key's slot, or its first Copy. It is 0 between jobs.
    cdef Copy *listed
    cdef uint32_t *merged_keys
    cdef char **copies
    cdef object untouched
    cdef char last_padding[128]

    def __init__(self, Lanes lanes, Worker worker):
        self.shared = lanes
        self.worker = worker
        cdef size_t most = lanes.count * lanes.capacity + 1  # Hardly any of it is touched.
        self.untouched = [np.zeros(size, np.uint8) for size in
                          (4 * lanes.keys, most * sizeof(Copy), 4 * most)]
        self.places = <uint32_t *>address(self.untouched[0])
        self.listed = <Copy *>address(self.untouched[1])
        self.merged_keys = <uint32_t *>address(self.untouched[2])
        self.copies = <char **>worker.buffers.take(lanes.count * sizeof(char *))

    def help(self):
        """Does jobs until none is left: in each step the lanes, and then the shards."""
        cdef w2v_turns *turns = &self.shared.turns
        cdef int64_t lanes = self.shared.count, jobs = lanes + SHARDS, job, step, start
        cdef RowFinder shared_rows = self.worker.rows
        self.worker.prepare()
        self.worker.use_copies(self)
        try:
            with nogil:
                while True:
                    job = w2v_claim(turns)
                    step = self.shared.first_step + job // jobs
                    if step >= self.shared.steps:
                        break
                    start = job - job % jobs
                    if job < start + lanes:
                        w2v_await(turns, start)
                        try:
                            self.train_lane(step, job - start)
                        finally:
                            self.end_job(step, start + lanes)
                    else:
                        w2v_await(turns, start + lanes)
                        self.merge_shard(step, job - start - lanes)
                        self.end_job(step, start + jobs)
        finally:
            self.worker.rows = shared_rows  # A cycle of references would hold on to the weights.

    cdef inline bint is_due(self, int64_t step) noexcept nogil:
        return step < atomic_load(&self.shared.stop_step, RELAXED)

    cdef void end_job(self, int64_t step, int64_t phase_end) noexcept nogil:
        if self.is_due(step) and atomic_load(&self.shared.alarms[0], RELAXED):
            atomic_store(&self.shared.stop_step, step + 1, RELAXED)
        w2v_finish(&self.shared.turns, phase_end)

    cdef int train_lane(self, int64_t step, int64_t lane) except -1 nogil:
        if not self.is_due(step):
            return 0
        cdef int64_t parts = self.shared.parts, lanes = self.shared.count
        cdef int64_t piece, place = step // parts * lanes + lane
        self.lane = self.shared.lanes + lane
        self.used = 0
        self.worker.loss = self.worker.predictions = self.worker.scores = 0
        self.worker.normalizer = self.shared.totals.normalizer
        try:
            if place < self.shared.pieces.shape[0]:
                piece = self.shared.pieces[place] * parts + step % parts
                self.worker.first_alpha = self.shared.rate(step, lane)
                if piece <= self.shared.last_piece:
                    self.worker.train_piece(piece, self.shared.seed)
        finally:
            self.list_by_shard()
        self.lane.totals = Totals(self.worker.loss, self.worker.normalizer,
                                  self.worker.predictions, self.worker.scores)
        return 0

    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil:
        cdef uint32_t slot, fresh = self.used + 1
        cdef size_t row_bytes = self.shared.row_bytes
        self.give_slots(input_ids, input_count, 0, inputs)
        self.give_slots(output_ids, output_count, self.shared.first_output, outputs)
        for slot in range(fresh, self.used + 1):
            prefetch(self.shared.home(self.lane.keys[min(slot + AHEAD, self.used)]), row_bytes)
            memcpy(self.lane.rows + slot * row_bytes, self.shared.home(self.lane.keys[slot]),
                   row_bytes)

    cdef inline void give_slots(self, const uint32_t *ids, size_t count, uint32_t first_key,
                                char **rows) noexcept nogil:
        cdef uint32_t[2] first_keys = [first_key, self.shared.first_node - (1u << NODE_SHIFT)]
        cdef uint32_t key, slot, is_new, used = self.used
        cdef uint32_t *places = self.places
        cdef uint32_t *keys = self.lane.keys
        cdef char *copies = self.lane.rows
        cdef size_t i, row_bytes = self.shared.row_bytes
        for i in range(count):  # A branch here would mispredict.
            key = keys[used + 1] = ids[i] + first_keys[ids[i] >> NODE_SHIFT]
            is_new = places[key] == 0
            used += is_new
            slot = places[key] = places[key] | (used & -is_new)
            rows[i] = copies + slot * row_bytes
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

    cdef void merge_shard(self, int64_t step, int64_t shard) noexcept nogil:
        if not self.is_due(step):
            return
        cdef float alpha = self.shared.rate(step, 0)
        cdef uint32_t at, slot, key, copies = 0, rows = 0, row_bytes = self.shared.row_bytes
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
                self.listed[copies] = Copy(lane.rows + <size_t>slot * row_bytes, places[key])
                places[key] = copies
        for at in range(rows):
            if at + AHEAD < rows:
                prefetch(self.shared.home(keys[at + AHEAD]), row_bytes)
                later = self.listed + places[keys[at + AHEAD]]
                while later != self.listed:
                    prefetch(later.row, row_bytes)
                    later = self.listed + later.next
            if not self.shared.is_frozen(keys[at]):
                self.merge_row(keys[at], self.listed + places[keys[at]], alpha)
            places[keys[at]] = 0
        if shard == 0:
            self.shared.add_totals()

    cdef inline void merge_row(self, uint32_t key, const Copy *copy, float alpha) noexcept nogil:
        """Adds up the lanes' changes, scaled down toward their mean if the sum would overshoot."""
        cdef char *row = self.shared.home(key)
        cdef int count = 0
        if not copy.next:
            memcpy(row, copy.row, self.shared.row_bytes)
            return
        while copy != self.listed:
            self.copies[count] = copy.row
            copy = self.listed + copy.next
            count += 1
        cdef float share = 1 / min(max(alpha * self.shared.crowding[key], <float>1), <float>count)
        self.worker.merge_copies(row, row, key < self.shared.words, self.copies, count, share)


cdef void *address(unsigned char[::1] memory):
    return &memory[0]


cdef inline void prefetch(const char *row, size_t row_bytes) noexcept nogil:
    cdef size_t line
    for line in range(row_bytes // 64):
        __builtin_prefetch(row + 64 * line)
