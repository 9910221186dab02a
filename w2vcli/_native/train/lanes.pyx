"""Reproducible training, whose result does not depend on the number of threads.

Training proceeds in *steps*, and a step has a fixed number of *lanes*. Each of the schedule's
pieces is divided into short *parts*, which a `Worker` is given as if they were pieces. In a step,
each lane trains one part on private copies of the rows that the part uses, while the model stays
unchanged. The copies are then merged into the model, in the order of the lanes. Any thread may run
any lane.

A row's *key* is its index in the concatenation of the input, output and tree node matrices. A
*slot* is the index of a copy among one lane's copies. A *shard* is the set of rows whose keys have
the same remainder modulo SHARDS. A *job* is the work that a thread claims at one time: training one
lane, or merging one shard.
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
    SHARDS = 32  # A step's merge is divided into this many jobs.
    AHEAD = 12  # A row is prefetched this many rows before it is used.


cdef struct Totals:
    double loss, normalizer
    int64_t predictions, scores

# One lane's copies. The row at index `slot` of `rows` is a copy of the model's row with the key
# `keys[slot]`. Slots start at 1, so that 0 can mean that a row has no copy.
cdef struct Lane:
    char *rows
    uint32_t *keys
    uint32_t *slots_by_shard  # The slots in use, sorted by shard. `shard_starts` indexes them.
    uint32_t[SHARDS + 1] shard_starts
    Totals totals
    char[128] padding

# An entry in the linked list of all lanes' copies of one row, which is built during a merge. `next`
# is the index of the next entry, or 0 at the end of the list.
cdef struct Copy:
    char *row
    uint32_t next


@cython.final
cdef class Lanes:
    """The lanes, and the other state that the threads of a reproducible run share."""

    cdef Buffers buffers
    cdef object weights, copies
    cdef Lane *lanes
    cdef int64_t count, parts, last_piece, first, steps
    # The threads run the steps from `first_step` up to `stop_step`. If a worker raises an alarm,
    # `stop_step` is lowered, so that all threads stop after the current step.
    cdef int64_t first_step, stop_step
    cdef int64_t[::1] alarms
    cdef size_t capacity, row_bytes, words, keys
    cdef char *matrices[3]
    cdef uint32_t first_output, first_node, frozen_inputs, frozen_outputs
    cdef const float[::1] crowding  # `__init__` describes this array.

    cdef const int64_t[::1] pieces
    cdef double alpha, alpha_step
    cdef uint64_t seed
    cdef char padding[128]
    cdef Totals totals
    cdef w2v_turns turns

    def __init__(self, weights, copies, crowding, int64_t parts, int64_t last_piece, frozen):
        """Sets up one lane for each matrix in `copies`.

        Args:
            weights: The matrices to train.
            copies: The memory for each lane's copies. Each matrix has one more row than a lane can
                need, because slot 0 is not used.
            crowding: For each key, an estimate of the factor by which the sum of the lanes' changes
                would overshoot at a learning rate of 1.
            parts: The number of parts in each of the schedule's pieces. A piece takes this many
                steps.
            last_piece: The index of the last part in the id cache. The last piece may lack some
                parts.
            frozen: How many of the first input rows, and of the first output rows, must not change.
        """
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
        """Sets the work for the next calls of `LaneWorker.help`.

        Each learning rate is computed from its value at the start of the epoch, and the loss is one
        running sum for the whole epoch. So their rounding errors do not depend on where the run
        pauses.

        Args:
            pieces: The numbers of the schedule's pieces to train, in order.
            first: How many of the epoch's pieces come before `pieces`.
            alpha: The learning rate at the start of the epoch.
            alpha_step: The change of the learning rate from one piece to the next.
            seed: The epoch's random seed.
            loss: The epoch's summed loss so far.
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
        """Prepares to run the assigned steps that are not done yet. Returns whether there are any.

        Call it after `assign`, and again whenever the threads have stopped, because an alarm stops
        them early.
        """
        self.first_step = self.stop_step
        self.stop_step = self.steps
        w2v_turns_init(&self.turns)
        return self.first_step < self.steps

    def result(self):
        """Returns the loss, the normaliser, and the numbers of predictions and of scores."""
        return self.totals.loss, self.totals.normalizer, self.totals.predictions, self.totals.scores

    cdef inline double rate(self, int64_t step, int64_t lane) noexcept nogil:
        """Returns the learning rate of one lane in one step."""
        return self.alpha + self.alpha_step * (self.first + step // self.parts * self.count + lane)

    cdef inline char *home(self, uint32_t key) noexcept nogil:
        """Returns the address of the model's own row with this key."""
        cdef size_t matrix = (key >= self.words) + (key >= 2 * self.words)
        return self.matrices[matrix] + (key - matrix * self.words) * self.row_bytes

    cdef inline bint is_frozen(self, uint32_t key) noexcept nogil:
        return key < self.frozen_inputs or <uint32_t>(key - self.first_output) < self.frozen_outputs

    cdef void add_totals(self) noexcept nogil:
        """Adds the lanes' losses and counts to the shared totals, and averages their normalisers.

        Each lane alone moves NCE's normaliser nearly to its best value, so the sum of the lanes'
        changes would overshoot. The average is weighted by the lanes' numbers of scores.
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
    """Does one thread's jobs in a reproducible run.

    It also acts as the `RowFinder` of the thread's worker, and so gives the worker the current
    lane's copies in place of the model's rows.
    """

    cdef char padding[128]
    cdef Lanes shared
    cdef Worker worker
    cdef Lane *lane
    cdef uint32_t used  # The current lane has this many slots in use.
    # This has an entry for each key. While a lane is trained, the entry is the key's slot. While a
    # shard is merged, the entry is the index of the key's first `Copy` in `listed`. Between jobs,
    # all entries are 0.
    cdef uint32_t *places
    cdef Copy *listed
    cdef uint32_t *merged_keys
    cdef char **copies
    cdef object untouched  # This keeps the arrays behind `places`, `listed` and `merged_keys`.
    cdef char last_padding[128]

    def __init__(self, Lanes lanes, Worker worker):
        self.shared = lanes
        self.worker = worker
        # This bound is generous, but pages of zeros take no memory until they are written.
        cdef size_t most = lanes.count * lanes.capacity + 1
        self.untouched = [np.zeros(size, np.uint8) for size in
                          (4 * lanes.keys, most * sizeof(Copy), 4 * most)]
        self.places = <uint32_t *>address(self.untouched[0])
        self.listed = <Copy *>address(self.untouched[1])
        self.merged_keys = <uint32_t *>address(self.untouched[2])
        self.copies = <char **>worker.buffers.take(lanes.count * sizeof(char *))

    def help(self):
        """Claims and does jobs until none is left. All threads call this method at the same time.

        In each step, all lanes are trained first, and then all shards are merged.
        """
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
            # Otherwise this object and the worker would form a reference cycle, which would keep
            # the weights in memory.
            self.worker.rows = shared_rows

    cdef inline bint is_due(self, int64_t step) noexcept nogil:
        """Returns whether the step must run. After an alarm, the later steps are skipped."""
        return step < atomic_load(&self.shared.stop_step, RELAXED)

    cdef void end_job(self, int64_t step, int64_t phase_end) noexcept nogil:
        """Counts a job as done. If there is an alarm, it makes the threads stop after this step."""
        if self.is_due(step) and atomic_load(&self.shared.alarms[0], RELAXED):
            atomic_store(&self.shared.stop_step, step + 1, RELAXED)
        w2v_finish(&self.shared.turns, phase_end)

    cdef int train_lane(self, int64_t step, int64_t lane) except -1 nogil:
        """Trains the part that this lane has in this step, on the lane's copies of the rows."""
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
        """Gives the addresses of the lane's copies, and copies each row on its first use."""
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
        """Fills `rows` with the address of each id's slot, and assigns slots to new ids.

        `first_key` is the key of word 0 in the matrix that the ids refer to.
        """
        cdef uint32_t[2] first_keys = [first_key, self.shared.first_node - (1u << NODE_SHIFT)]
        cdef uint32_t key, slot, is_new, used = self.used
        cdef uint32_t *places = self.places
        cdef uint32_t *keys = self.lane.keys
        cdef char *copies = self.lane.rows
        cdef size_t i, row_bytes = self.shared.row_bytes
        # The loop avoids a branch on `is_new`, which would often be mispredicted.
        for i in range(count):
            key = keys[used + 1] = ids[i] + first_keys[ids[i] >> NODE_SHIFT]
            is_new = places[key] == 0
            used += is_new
            slot = places[key] = places[key] | (used & -is_new)
            rows[i] = copies + slot * row_bytes
        self.used = used

    cdef void list_by_shard(self) noexcept nogil:
        """Sorts the lane's slots by shard, with a counting sort, and resets `places` to 0."""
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
        """Merges all lanes' copies of one shard's rows into the model. Frozen rows are skipped."""
        if not self.is_due(step):
            return
        cdef float alpha = self.shared.rate(step, 0)
        cdef uint32_t at, slot, key, copies = 0, rows = 0, row_bytes = self.shared.row_bytes
        cdef uint32_t *places = self.places
        cdef uint32_t *keys = self.merged_keys
        cdef const Lane *lane
        cdef const Copy *later
        cdef int64_t number
        # Each copy is put at the front of its row's list. So the lanes are visited in reverse,
        # which leaves each list in the order of the lanes.
        for number in range(self.shared.count - 1, -1, -1):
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
        """Adds the sum of the lanes' changes to one row of the model.

        If `crowding` says that the sum would overshoot, the sum is scaled down, but never below the
        mean of the changes.
        """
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
