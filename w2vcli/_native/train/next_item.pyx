"""Next-item training: each history predicts the item that follows it, with a sampled softmax.

A *history* is the items that come before an item on its line. The history's *hidden row* is the
weighted mean of those items' input rows. The hidden row is scored against the true next item, and
against noise items that many histories share. The scores are not corrected for the noise
distribution q, so a dot product learns log P(item | history) - log q(item), as it does with
negative sampling.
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
    BATCH = W2V_PANEL_INPUTS  # This many histories are trained in one gradient step.
    NOISE = 256  # A draw has this many noise items.
    # A batch's outputs are its histories' next items, and then the noise items.
    OUTPUTS = BATCH + NOISE
    BATCHES_PER_DRAW = 16  # This many batches share one draw of noise items.

SCORES_PER_HISTORY = OUTPUTS


@cython.final
cdef class NextItemWorker(Worker):
    """Trains each history to predict its next item, by a sampled softmax."""

    cdef PieceReader reader
    cdef const w2v_kernel *kernel
    cdef const uint32_t[:, ::1] alias
    cdef w2v_step step
    cdef size_t stride, frozen_inputs, frozen_outputs
    cdef bint is_basket  # In a basket, an item's history is the items on both sides of it.
    cdef float decay  # An item's weight is multiplied by this for each place further away.
    cdef uint64_t random
    cdef int64_t batches  # This many batches of the current piece have been trained.

    # The current batch. History i has the inputs from starts[i] up to starts[i + 1].
    cdef size_t histories
    cdef size_t[BATCH + 1] starts
    cdef uint32_t *input_ids
    cdef float *shares  # These are the inputs' weights, which sum to 1 in each history.
    cdef uint32_t[OUTPUTS] output_ids

    cdef float **inputs
    cdef float *outputs[OUTPUTS + W2V_OVERREAD]
    cdef float *hidden[BATCH]
    cdef float *means[BATCH]  # These are copies of the hidden rows from before the step.
    cdef float[BATCH * OUTPUTS + W2V_OVERREAD] labels
    cdef float *frozen_copies
    cdef char more_padding[128]

    def __init__(self, PieceReader reader, Kernel kernel, weights, begun, frozen, alias):
        """Allocates the working memory for one batch.

        Args:
            reader: Reads the pieces. A history has at most `reader.window` items on a side.
            kernel: The C functions to call.
            weights: The matrices to train.
            begun: The threads' shared count of pieces, as for `Worker`.
            frozen: How many of the first input rows, and of the first output rows, must not change.
            alias: The alias table of the noise distribution, as noise.pxd reads it.
        """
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
            # The label -1 leaves the other histories' next items out of this history's softmax,
            # because those items are not drawn from the noise distribution.
            for other in range(BATCH):
                self.labels[history * OUTPUTS + other] = 1 if other == history else -1

    def most_rows(self, size_t tokens):
        """Returns an upper bound on the distinct rows that a piece of `tokens` tokens uses."""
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
        """Adds the item at `place` and its history to the batch, unless the history is empty."""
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
        """Lists the items before `place` (direction -1) or after it (direction 1), with weights.

        The items are written to `input_ids` from the index `at` on. Returns the index after them.
        """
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
        """Draws new noise items if they are due, and finds the addresses of the batch's rows."""
        cdef int i
        if self.batches % BATCHES_PER_DRAW == 0:
            draw_noise(<const Cell *>&self.alias[0, 0], self.alias.shape[0], &self.random,
                       &self.output_ids[BATCH], NOISE)
        # In a partial batch, the missing histories' next items have the label -1, so any valid row
        # can stand in for them.
        for i in range(<int>self.histories, BATCH):
            self.output_ids[i] = self.output_ids[0]
        self.rows.find(self.input_ids, self.starts[self.histories], <char **>self.inputs,
                       self.output_ids, OUTPUTS, <char **>self.outputs)
        for i in range(OUTPUTS):
            # A frozen row is replaced by a temporary copy, whose changes are discarded.
            if self.output_ids[i] < self.frozen_outputs:
                self.outputs[i] = <float *>memcpy(
                    self.frozen_copies + i * self.stride, self.outputs[i], self.row_bytes)

    cdef void take_mean(self, size_t history) noexcept nogil:
        """Sets a history's hidden row to the weighted mean of the history's inputs."""
        cdef size_t i
        memset(self.means[history], 0, self.row_bytes)
        for i in range(self.starts[history], self.starts[history + 1]):
            add_scaled(self.means[history], self.inputs[i], self.shares[i], self.stride)
        memcpy(self.hidden[history], self.means[history], self.row_bytes)

    cdef void pass_change_on(self, size_t history) noexcept nogil:
        """Adds the hidden row's change to each unfrozen input, times the input's weight."""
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
