"""Trains each history to predict its next item, by a sampled softmax.

A history's hidden row is the weighted mean of its items' input rows. It is scored against its own
next item, and against noise items that many histories share. The scores get no correction for the
noise, so a dot product learns log P(item | history) - log q(item), as with negative sampling.
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.train.kernel cimport (
    W2V_OVERREAD, W2V_PANEL_INPUTS, Kernel, w2v_block, w2v_kernel, w2v_scratch_floats, w2v_step)
from w2vcli._native.train.noise cimport Cell, draw_noise
from w2vcli._native.train.pieces cimport PieceReader
from w2vcli._native.random cimport mix
from w2vcli._native.train.worker cimport Worker

cdef enum:
    BATCH = W2V_PANEL_INPUTS  # This many histories take one step together.
    NOISE = 256
    OUTPUTS = BATCH + NOISE  # These are each history's next item, and then the noise.
    BATCHES_PER_DRAW = 16

SCORES_PER_HISTORY = OUTPUTS


@cython.final
cdef class NextItemWorker(Worker):
    """Trains each history to predict its next item, by a sampled softmax."""

    cdef PieceReader reader
    cdef const w2v_kernel *kernel
    cdef const uint32_t[:, ::1] alias
    cdef w2v_step step
    cdef size_t stride, frozen_inputs, frozen_outputs
    cdef bint is_basket  # The history of an item in a basket is the items on both sides of it.
    cdef float decay
    cdef uint64_t random
    cdef int64_t batches  # This many have been trained in this piece.

    # The batch: history i has the inputs from starts[i] to starts[i + 1].
    cdef size_t histories
    cdef size_t[BATCH + 1] starts
    cdef uint32_t *input_ids
    cdef float *shares  # Each input has this share in its history's mean.
    cdef uint32_t[OUTPUTS] output_ids

    cdef float **inputs
    cdef float *outputs[OUTPUTS + W2V_OVERREAD]
    cdef float *hidden[BATCH]
    cdef float *means[BATCH]  # These are the hidden rows before the step.
    cdef float[BATCH * OUTPUTS + W2V_OVERREAD] labels
    cdef float *frozen_copies
    cdef char more_padding[128]

    def __init__(self, PieceReader reader, Kernel kernel, weights, begun, frozen, alias):
        """A history reaches as far as the reader's window."""
        super().__init__(weights, begun)
        settings = weights.model.settings
        self.reader = reader
        self.kernel = kernel.functions
        self.alias = alias
        self.stride = self.row_bytes // sizeof(float)
        self.frozen_inputs, self.frozen_outputs = frozen
        self.is_basket = settings.fixed_window
        self.decay = weights.model.decay

        cdef size_t most_inputs = BATCH * 2 * reader.window
        self.input_ids = <uint32_t *>self.buffers.take(most_inputs * sizeof(uint32_t))
        self.shares = <float *>self.buffers.take(most_inputs * sizeof(float))
        self.inputs = <float **>self.buffers.take(most_inputs * sizeof(float *))
        if self.frozen_outputs:
            self.frozen_copies = <float *>self.buffers.take(OUTPUTS * self.row_bytes)
        self.step.size = settings.size
        self.step.label_stride = OUTPUTS
        self.step.scratch = <float *>self.buffers.take(
            w2v_scratch_floats(settings.size, OUTPUTS) * sizeof(float))
        for history in range(BATCH):
            self.hidden[history] = <float *>self.buffers.take(self.row_bytes)
            self.means[history] = <float *>self.buffers.take(self.row_bytes)
            # The other histories' next items are left out, as they do not follow the noise.
            for other in range(BATCH):
                self.labels[history * OUTPUTS + other] = 1 if other == history else -1

    def most_rows(self, size_t tokens):
        """Returns how many distinct rows a piece of this length may touch."""
        draws = tokens // (BATCH * BATCHES_PER_DRAW) + 1
        return 2 * (tokens + self.reader.window) + draws * NOISE

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        cdef int64_t place
        self.random = mix(seed + mix(piece))
        self.reader.read(piece, &self.random)
        self.step.loss = self.loss
        self.batches = 0
        for place in range(self.reader.first, self.reader.last):
            if self.reader.kept[place] != LINE_END_ID:
                self.add_history(place)
            if self.histories == BATCH:
                self.train_batch()
        if self.histories:
            self.train_batch()
        self.loss = self.step.loss
        return 0

    cdef void add_history(self, int64_t place) noexcept nogil:
        """Adds the history of the item at this place to the batch, if it has one."""
        cdef size_t i, start = self.starts[self.histories]
        cdef size_t stop = self.add_side(place, -1, start)
        cdef float total = 0
        if self.is_basket:
            stop = self.add_side(place, 1, stop)
        if stop == start:
            return
        for i in range(start, stop):
            total += self.shares[i]
        for i in range(start, stop):
            self.shares[i] /= total
        self.output_ids[self.histories] = self.reader.kept[place]
        self.histories += 1
        self.starts[self.histories] = stop

    cdef size_t add_side(self, int64_t place, int direction, size_t at) noexcept nogil:
        """Lists the items on one side of a place from `at` on. Returns where the list ends."""
        cdef float weight = 1
        for _ in range(self.reader.window):
            place += direction
            if not self.reader.start <= place < self.reader.stop:
                break
            if self.reader.kept[place] == LINE_END_ID:
                break
            self.input_ids[at] = self.reader.kept[place]
            self.shares[at] = weight
            weight *= self.decay
            at += 1
        return at

    cdef void train_batch(self) noexcept nogil:
        cdef size_t history
        cdef w2v_block block = w2v_block(
            inputs=&self.hidden[0], outputs=&self.outputs[0], labels=&self.labels[0], offsets=NULL,
            input_rates=&self.labels[0], output_rates=&self.labels[0],  # Plain SGD ignores these.
            upcoming=self.hidden[0], input_count=self.histories, output_count=OUTPUTS)
        self.find_rows()
        for history in range(self.histories):
            self.take_mean(history)
        self.step.alpha = <float>self.alpha()
        self.kernel.softmax(&self.step, &block, 1)
        for history in range(self.histories):
            self.pass_change_on(history)
        self.predictions += self.histories
        self.scores += self.histories
        self.batches += 1
        self.histories = 0

    cdef void find_rows(self) noexcept nogil:
        cdef int i
        if self.batches % BATCHES_PER_DRAW == 0:
            draw_noise(<const Cell *>&self.alias[0, 0], self.alias.shape[0], &self.random,
                       &self.output_ids[BATCH], NOISE)
        for i in range(<int>self.histories, BATCH):  # Any row can fill a place that is left out.
            self.output_ids[i] = self.output_ids[0]
        self.rows.find(self.input_ids, self.starts[self.histories], <char **>self.inputs,
                       self.output_ids, OUTPUTS, <char **>self.outputs)
        for i in range(OUTPUTS):
            if self.output_ids[i] < self.frozen_outputs:  # It is trained in a copy.
                self.outputs[i] = <float *>memcpy(
                    self.frozen_copies + i * self.stride, self.outputs[i], self.row_bytes)

    cdef void take_mean(self, size_t history) noexcept nogil:
        cdef size_t i
        memset(self.means[history], 0, self.row_bytes)
        for i in range(self.starts[history], self.starts[history + 1]):
            add_scaled(self.means[history], self.inputs[i], self.shares[i], self.stride)
        memcpy(self.hidden[history], self.means[history], self.row_bytes)

    cdef void pass_change_on(self, size_t history) noexcept nogil:
        """Moves each of a history's inputs by its share of the hidden row's change."""
        cdef size_t i
        cdef float *change = self.hidden[history]
        add_scaled(change, self.means[history], -1, self.stride)
        for i in range(self.starts[history], self.starts[history + 1]):
            if self.input_ids[i] >= self.frozen_inputs:
                add_scaled(self.inputs[i], change, self.shares[i], self.stride)

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        self.kernel.merge_copies(<float *>row, <const float *>base, self.step.size,
                                 <float **>copies, count, share)


cdef inline void add_scaled(float *row, const float *other, float factor,
                            size_t size) noexcept nogil:
    cdef size_t column
    for column in range(size):
        row[column] += factor * other[column]
