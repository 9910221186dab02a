"""Finds the rows of planned blocks in memory, and calls the kernel on them.

Most rows are in the shared matrix, which threads update without locks (Hogwild). A hot row is in
this thread's own copy. A frozen row is trained in a copy that is thrown away.
"""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from w2vcli._native.kernel cimport Buffers, Kernel, first_row, w2v_block
from w2vcli._native.plan cimport NODE_SHIFT, Batch, Block, Planner, Sink

cdef extern from * nogil:
    const int RELAXED "__ATOMIC_RELAXED"
    int64_t atomic_add "__atomic_fetch_add"(int64_t *number, int64_t amount, int order)
    int64_t atomic_load "__atomic_load_n"(int64_t *number, int order)

cpdef enum:
    PIECES_PER_COUNT = 16  # Each count takes a cache line away from all other threads.

cdef double NORMALIZER_SLOWNESS = 1e-3


cdef locate(Homes *homes, shared, own):
    if shared is not None:
        homes.first[0] = first_row(shared)
    if own is not None:
        homes.first[1], homes.copied = first_row(own), len(own)


cdef class Worker(Sink):
    """Trains on the blocks that its planner gives it. No other thread reads its state."""

    def __init__(self, Planner planner, Kernel kernel, model, noise_offsets, hot_rows,
                 int64_t[::1] begun, size_t frozen_inputs=0, size_t frozen_outputs=0):
        """All workers count the pieces of the epoch that they have begun in `begun[0]`."""
        settings = model.settings
        self.planner, self.model, self.hot_rows, self.begun = planner, model, hot_rows, begun
        self.stride = model.inputs.strides[0] // sizeof(float)
        self.input_matrix = self.prefetched = first_row(model.inputs)
        self.last_prefetched = len(model.inputs) - 1
        locate(&self.homes[0], model.outputs, hot_rows.own.get("outputs"))
        locate(&self.homes[1], model.nodes, hot_rows.own.get("nodes"))
        self.frozen_inputs, self.frozen_outputs = frozen_inputs, frozen_outputs
        self.noise_offsets, self.dense = noise_offsets, settings.traits.dense
        self.has_normalizer = settings.traits.normalizer
        self.learns_normalizer = settings.learns_normalizer
        self.kernel = kernel.functions
        self.update = self.kernel.softmax if self.dense else self.kernel.logistic
        self.step.size = settings.size
        self.step.average, self.step.unit_inputs = settings.cbow, settings.unit_input

        cdef size_t scratch = kernel.scratch_floats(settings.size, len(model.inputs) * self.dense)
        self.buffers = Buffers()
        self.step.scratch = <float *>self.buffers.take(scratch * sizeof(float))
        self.blocks = <w2v_block *>self.buffers.take(planner.batch_rows * sizeof(w2v_block))
        self.inputs = <float **>self.buffers.take(planner.most_inputs * sizeof(float *))
        self.outputs = <float **>self.buffers.take(planner.most_outputs * sizeof(float *))
        self.offsets = <float *>self.buffers.take(planner.most_outputs * sizeof(float))
        if frozen_inputs:
            self.frozen_copies = <float *>self.buffers.take(
                (planner.most_inputs + planner.most_outputs) * self.stride * sizeof(float))

    def train(self, const int64_t[::1] pieces, int64_t first, double alpha, double alpha_step,
              uint64_t seed):
        """Trains on the pieces in turn. Returns the summed loss, and the numbers of predictions
        and of scores.

        The epoch's piece number `first` has the rate `alpha`, and each later one `alpha_step` more.
        Pieces are numbered as they are begun, and not as they were claimed: a thread that has
        stalled must not come back with the high rate of long ago."""
        self.first, self.first_alpha, self.alpha_step = first, alpha, alpha_step
        cdef Py_ssize_t i
        self.step.loss = self.predictions = self.scores = 0
        with nogil:
            for i in range(pieces.shape[0]):
                self.uncounted += 1
                self.planner.plan(pieces[i], seed, self)
                if self.uncounted == PIECES_PER_COUNT or i + 1 == pieces.shape[0]:
                    atomic_add(&self.begun[0], self.uncounted, RELAXED)
                    self.uncounted = 0
        return self.step.loss, self.predictions, self.scores

    cdef void take(self, const Batch *batch) noexcept nogil:
        cdef size_t i
        cdef float *spare
        cdef int64_t later = atomic_load(&self.begun[0], RELAXED) + self.uncounted - 1 - self.first
        self.step.alpha = <float>(self.first_alpha + later * self.alpha_step)
        self.find_rows(batch)
        if self.frozen_inputs:
            spare = self.shield(self.inputs, batch.inputs, batch.input_count, self.frozen_inputs,
                                self.frozen_copies)
            self.shield(self.outputs, batch.outputs, batch.output_count, self.frozen_outputs, spare)
        if self.has_normalizer:
            for i in range(batch.output_count):
                self.offsets[i] = <float>self.normalizer + self.noise_offsets[batch.outputs[i]]
        self.lay_out_blocks(batch)
        self.step.pull = 0
        self.update(&self.step, self.blocks, batch.block_count)
        if self.learns_normalizer:
            self.normalizer += NORMALIZER_SLOWNESS * self.step.alpha * self.step.pull

    cdef void find_rows(self, const Batch *batch) noexcept nogil:
        cdef float *matrix = self.input_matrix
        cdef const uint32_t *ids = batch.inputs
        cdef float **rows = self.inputs
        cdef Homes homes[2]
        cdef const Homes *home
        cdef size_t i
        cdef uint32_t row, stride = self.stride  # Products of 32 bits vectorise.
        for i in range(batch.input_count):
            rows[i] = matrix + <size_t>ids[i] * stride
        ids, rows, homes = batch.outputs, self.outputs, self.homes
        for i in range(batch.output_count):  # This indexes, as branches would mispredict.
            home, row = homes + (ids[i] >> NODE_SHIFT), ids[i] & ~(1u << NODE_SHIFT)
            rows[i] = home.first[row < home.copied] + <size_t>row * stride

    cdef float *shield(self, float **rows, const uint32_t *ids, size_t count, size_t frozen,
                       float *spare) noexcept nogil:
        """Replaces frozen rows by copies, which are stored from `spare` on. Returns where they end.
        """
        cdef size_t i
        for i in range(count):
            if ids[i] < frozen:
                rows[i] = <float *>memcpy(spare, rows[i], self.stride * sizeof(float))
                spare += self.stride
        return spare

    cdef void lay_out_blocks(self, const Batch *batch) noexcept nogil:
        cdef size_t i, inputs = 0, outputs = 0
        cdef int64_t predictions, all_predictions = 0, all_scores = 0
        cdef Block block
        for i in range(batch.block_count):
            block = batch.blocks[i]
            self.blocks[i] = w2v_block(
                self.inputs + inputs, self.outputs + outputs, batch.labels + outputs,
                self.offsets + outputs,
                self.prefetched + min(block.upcoming, self.last_prefetched) * self.stride,
                block.input_count, block.output_count)
            inputs += block.input_count
            outputs += block.output_count
            predictions = 1 if self.step.average else block.input_count
            all_predictions += predictions
            all_scores += predictions * (1 if self.dense else block.output_count)
        self.predictions += all_predictions
        self.scores += all_scores
