"""Trains the batches that a `BlockPlanner` makes, by calling the block kernel.

The kernel writes to every row that it is given. So a frozen row is replaced by a temporary copy,
whose changes are discarded.
"""

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from w2vcli._native.train.block_plan cimport Batch, Block, BlockPlanner
from w2vcli._native.cap cimport squared_length
from w2vcli._native.ids cimport LINE_END_ID, NODE_SHIFT
from w2vcli._native.train.kernel cimport (
    Kernel, first_row, w2v_block, w2v_kernel, w2v_scratch_floats, w2v_step, w2v_update)
from w2vcli._native.train.worker cimport DECAY_BITS, DECAY_STRIDE, RowFinder, Worker, decay_word


@cython.final
cdef class BlockWorker(Worker):
    """Trains float32 rows on the planner's blocks.

    Args:
        planner: This thread's planner.
        kernel: The C functions to call.
        weights: The matrices to train.
        begun: The threads' shared count of pieces, as for `Worker`.
        frozen: How many of the first input rows, and of the first output rows, must not change.
        rates: The scaled optimizer's `Rates`, or None for plain SGD.
        noise_offsets: Each word's -log(k q), which NCE adds to the word's scores.
    """

    cdef readonly BlockPlanner planner
    cdef const w2v_kernel *kernel
    cdef w2v_update update
    cdef w2v_step step

    cdef size_t words, stride, frozen_inputs, frozen_outputs
    cdef float *prefetched  # Upcoming inputs are prefetched from this matrix.
    cdef size_t last_prefetched  # This is the index of that matrix's last row.
    cdef const float[::1] noise_offsets
    cdef bint dense, has_normalizer, learns_normalizer

    cdef w2v_block *blocks
    cdef float **inputs
    cdef float **outputs
    cdef float *offsets
    cdef float *listed_input_rates
    cdef float *listed_output_rates
    cdef float *frozen_copies
    cdef char more_padding[128]

    def __init__(self, BlockPlanner planner, Kernel kernel, weights, begun, frozen, rates,
                 noise_offsets):
        super().__init__(weights, begun, rates)
        settings = weights.model.settings
        self.planner = planner
        self.stride = self.row_bytes // sizeof(float)
        self.prefetched = <float *>first_row(weights.inputs)
        self.words = len(weights.inputs)
        self.last_prefetched = self.words - 1
        self.frozen_inputs, self.frozen_outputs = frozen
        self.noise_offsets = noise_offsets
        self.dense = settings.traits.dense
        self.has_normalizer = settings.traits.normalizer
        self.learns_normalizer = settings.learns_normalizer
        self.kernel = kernel.functions
        self.update = self.kernel.softmax if self.dense else self.kernel.logistic
        self.step.size = settings.size
        self.step.average = settings.cbow
        self.step.unit_inputs = settings.unit_input

        cdef size_t scratch = w2v_scratch_floats(settings.size, planner.dense_outputs)
        self.step.scratch = <float *>self.buffers.take(scratch * sizeof(float))
        self.blocks = <w2v_block *>self.buffers.take(planner.batch_rows * sizeof(w2v_block))
        self.inputs = <float **>self.buffers.take(planner.most_inputs * sizeof(float *))
        self.outputs = <float **>self.buffers.take(planner.most_outputs * sizeof(float *))
        self.offsets = <float *>self.buffers.take(planner.most_outputs * sizeof(float))
        self.listed_input_rates = <float *>self.buffers.take(planner.most_inputs * sizeof(float))
        self.listed_output_rates = <float *>self.buffers.take(planner.most_outputs * sizeof(float))
        if self.is_scaled:
            self.step.input_columns = <float *>first_row(rates.columns[:1])
            self.step.output_columns = <float *>first_row(rates.columns[1:])
        if self.frozen_inputs:
            self.frozen_copies = <float *>self.buffers.take(
                (planner.most_inputs + planner.most_outputs) * self.row_bytes)

    def most_rows(self, tokens):
        """Returns an upper bound on the distinct rows that a piece of `tokens` tokens uses."""
        return self.planner.most_rows(tokens)

    cdef int use_copies(self, RowFinder copies) except -1:
        # A lane's copies are in the CPU cache already, so the prefetches go to a dummy row.
        self.prefetched = self.step.scratch
        self.last_prefetched = 0
        return Worker.use_copies(self, copies)

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        self.step.loss = self.loss
        self.planner.plan(piece, seed, self)
        self.loss = self.step.loss
        cdef int64_t at = self.planner.reader.first + self.start_decay(piece, seed)
        while at < self.planner.reader.last:
            if self.planner.reader.kept[at] != LINE_END_ID:
                decay_word(self, self.planner.reader.kept[at])
            at += DECAY_STRIDE
        return 0

    cdef void shrink(self, char *row) noexcept nogil:
        cdef float *values = <float *>row
        cdef size_t column
        for column in range(self.stride):
            values[column] *= <float>(1 - 1.0 / (1 << DECAY_BITS))

    cdef void take(self, const Batch *batch) noexcept nogil:
        """Trains one batch. The planner calls this method whenever a batch is ready."""
        cdef size_t i
        cdef float *spare
        self.step.alpha = <float>self.alpha()
        self.rows.find(batch.inputs, batch.input_count, <char **>self.inputs,
                       batch.outputs, batch.output_count, <char **>self.outputs)
        if self.frozen_inputs:
            spare = self.shield(self.inputs, batch.inputs, batch.input_count, self.frozen_inputs,
                                self.frozen_copies)
            self.shield(self.outputs, batch.outputs, batch.output_count, self.frozen_outputs, spare)
        if self.has_normalizer:
            for i in range(batch.output_count):
                self.offsets[i] = <float>self.normalizer + self.noise_offsets[batch.outputs[i]]
        elif self.normalizer:  # This is negative sampling's fixed offset. Tree nodes get none.
            for i in range(batch.output_count):
                self.offsets[i] = <float>self.normalizer * (1 - (batch.outputs[i] >> NODE_SHIFT))
        if self.is_scaled:
            self.list_rates(batch)
        self.lay_out_blocks(batch)
        self.step.pull = 0
        self.update(&self.step, self.blocks, batch.block_count)
        if self.learns_normalizer:
            self.move_normalizer(self.step.alpha, self.step.pull, batch.block_count)

    cdef void list_rates(self, const Batch *batch) noexcept nogil:
        """Looks up the learning rate factor of each of the batch's inputs and outputs."""
        cdef size_t i
        cdef uint32_t row
        for i in range(batch.input_count):
            self.listed_input_rates[i] = self.input_rates[batch.inputs[i]]
        # In `output_rates`, the rates of the tree's nodes come after the rates of the words.
        for i in range(batch.output_count):
            row = batch.outputs[i]
            row = (row & ~(1u << NODE_SHIFT)) + (row >> NODE_SHIFT) * self.words
            self.listed_output_rates[i] = self.output_rates[row]

    cdef float *shield(self, float **rows, const uint32_t *ids, size_t count, size_t frozen,
                       float *spare) noexcept nogil:
        """Replaces each pointer to a frozen row with a pointer to a temporary copy.

        A row is frozen if its id is below `frozen`. The copies are stored from `spare` on, and the
        address after the last copy is returned.
        """
        cdef size_t i
        for i in range(count):
            if ids[i] < frozen:
                rows[i] = <float *>memcpy(spare, rows[i], self.row_bytes)
                spare += self.stride
        return spare

    cdef void lay_out_blocks(self, const Batch *batch) noexcept nogil:
        """Fills in the kernel's struct for each block, and counts the predictions and scores."""
        cdef size_t i, inputs = 0, outputs = 0
        cdef int64_t predictions, all_predictions = 0, all_scores = 0
        cdef Block block
        for i in range(batch.block_count):
            block = batch.blocks[i]
            self.blocks[i] = w2v_block(
                self.inputs + inputs, self.outputs + outputs, batch.labels + outputs,
                self.offsets + outputs, self.listed_input_rates + inputs,
                self.listed_output_rates + outputs,
                self.prefetched + min(block.upcoming, self.last_prefetched) * self.stride,
                block.input_count, block.output_count)
            inputs += block.input_count
            outputs += block.output_count
            predictions = 1 if self.step.average else block.input_count
            all_predictions += predictions
            all_scores += predictions * (1 if self.dense else block.output_count)
        self.predictions += all_predictions
        self.scores += all_scores

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        cdef float *values = <float *>row
        cdef float scale
        cdef size_t column
        self.kernel.merge_copies(values, <const float *>base, self.step.size, <float **>copies,
                                 count, share)
        if self.step.unit_inputs and is_input:
            scale = 1 / sqrtf(squared_length(values, self.stride))
            for column in range(self.stride):
                values[column] *= scale
