"""The training loop: turns pieces of text into blocks of rows, and hands them to the kernel.

Blocks are planned a batch at a time. That keeps the random draws out of the kernel's way, and
tells it which rows to prefetch. Threads update the matrices without locks (Hogwild)."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.kernel cimport (
    W2V_OVERREAD, W2V_TILE_INPUTS, Buffers, Kernel, first_row, w2v_block, w2v_step, w2v_update)
from w2vcli._native.noise cimport Cell, draw_noise
from w2vcli._native.outputs cimport Outputs, locate, row_of
from w2vcli._native.pieces cimport PieceReader
from w2vcli._native.random cimport below, mix, next_random

cdef enum:
    BATCH_ROWS = 1024  # inputs or outputs; a batch's lists fit in the first-level cache
    FROZEN_BATCH_ROWS = 64
    COPY_RUN = 8  # row pointers are copied this many at a time
    INPUTS_AHEAD = 4  # an input row is prefetched this many windows before its first use
    DRAWS_AHEAD = 32  # blocks
    EXCLUSION_TRIES = 16

cdef double NORMALIZER_SLOWNESS = 1e-3


@cython.final
cdef class Worker:
    """One thread's state. It writes nothing that another thread reads, but for the matrices."""

    cdef char padding[128]
    cdef Buffers buffers
    cdef PieceReader reader
    cdef object model
    cdef readonly object hot_rows
    cdef w2v_update update
    cdef w2v_step step
    cdef uint64_t random

    cdef float *input_matrix
    cdef Outputs output_matrix, node_matrix
    cdef size_t stride, words, frozen_inputs, frozen_outputs
    cdef const uint32_t[:, ::1] alias
    cdef const float[::1] noise_offsets
    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] paths
    cdef int window, negative, noise_sharing, tile_inputs
    cdef bint fixed_window, exclude_window, hierarchical, nce, learn_normalizer, softmax

    cdef float **rows  # the input row of each kept word
    cdef uint32_t *noise
    cdef size_t noise_turn
    cdef int noise_passes
    cdef w2v_block *blocks
    cdef float **inputs
    cdef float **outputs
    cdef float *labels
    cdef float *offsets
    cdef float *frozen_copies
    cdef size_t block_count, input_count, output_count, batch_rows

    cdef public double normalizer
    cdef public object observer  # called with each block in place of the kernel, for inspection
    cdef int64_t predictions, scores
    cdef char more_padding[128]

    def __init__(self, Kernel kernel, model, tables, PieceReader reader, hot_rows,
                 size_t frozen_inputs=0, size_t frozen_outputs=0):
        settings = model.settings
        self.model, self.reader, self.hot_rows = model, reader, hot_rows
        self.words, self.stride = len(model.inputs), model.inputs.strides[0] // sizeof(float)
        self.input_matrix = first_row(model.inputs)
        locate(&self.output_matrix, model.outputs, hot_rows.own.get("outputs"))
        locate(&self.node_matrix, model.nodes, hot_rows.own.get("nodes"))
        self.frozen_inputs, self.frozen_outputs = frozen_inputs, frozen_outputs
        self.alias, self.noise_offsets = tables.alias, tables.noise_offsets
        self.path_starts, self.paths = tables.path_starts, tables.paths

        self.window, self.fixed_window = settings.window, settings.fixed_window
        self.negative = settings.negative if settings.uses_noise else 0
        self.noise_sharing, self.exclude_window = settings.noise_sharing, settings.exclude_window
        self.tile_inputs = W2V_TILE_INPUTS if settings.noise_sharing else 1
        self.hierarchical, self.softmax = settings.uses_tree, settings.objective == "softmax"
        self.nce = settings.objective == "nce"
        self.learn_normalizer = self.nce and not settings.fixed_normalizer
        self.update = kernel.functions.softmax if self.softmax else kernel.functions.logistic
        self.step.size = settings.size
        self.step.average, self.step.unit_inputs = settings.cbow, settings.unit_input
        self.allocate(kernel, tables.most_outputs)

    cdef allocate(self, Kernel kernel, size_t most_outputs):
        cdef Buffers buffers = Buffers()
        self.buffers = buffers
        self.batch_rows = FROZEN_BATCH_ROWS if self.frozen_inputs else BATCH_ROWS
        cdef size_t inputs = self.batch_rows + 2 * self.window + COPY_RUN
        cdef size_t outputs = self.batch_rows + most_outputs + W2V_OVERREAD
        cdef size_t kept = self.reader.piece_length + 3 * self.window + INPUTS_AHEAD + COPY_RUN
        cdef size_t scratch = kernel.scratch_floats(self.step.size, self.words * self.softmax)
        self.step.scratch = <float *>buffers.take(scratch * sizeof(float))
        self.rows = <float **>buffers.take(kept * sizeof(float *))
        self.noise = <uint32_t *>buffers.take(DRAWS_AHEAD * self.negative * sizeof(uint32_t))
        self.blocks = <w2v_block *>buffers.take(self.batch_rows * sizeof(w2v_block))
        self.inputs = <float **>buffers.take(inputs * sizeof(float *))
        self.outputs = <float **>buffers.take(outputs * sizeof(float *))
        self.labels = <float *>buffers.take(outputs * sizeof(float))
        self.offsets = <float *>buffers.take(outputs * sizeof(float))
        if self.frozen_inputs:
            self.frozen_copies = <float *>buffers.take(
                (inputs + outputs) * self.stride * sizeof(float))

    def train(self, const int64_t[::1] pieces, double alpha, double alpha_step, uint64_t seed):
        """Trains on the pieces in turn, each at a rate `alpha_step` from the last one's.

        Returns the summed loss, and the numbers of predictions and of scores."""
        cdef Py_ssize_t i
        self.step.loss = self.predictions = self.scores = 0
        self.noise_turn = self.noise_passes = 0
        with nogil:
            for i in range(pieces.shape[0]):
                self.random = mix(seed + mix(pieces[i]))
                self.step.alpha = <float>(alpha + i * alpha_step)
                self.reader.read(pieces[i], &self.random)
                self.train_piece()
        return self.step.loss, self.predictions, self.scores

    cdef void train_piece(self) noexcept nogil:
        cdef const uint32_t *kept = self.reader.kept
        cdef int64_t centre, radius = self.window
        cdef int64_t line_start = self.reader.start, line_stop, stop = self.reader.stop
        for centre in range(line_start, stop):
            if kept[centre] != LINE_END_ID:
                self.rows[centre] = self.input_matrix + kept[centre] * self.stride
        while line_start < self.reader.last:
            line_stop = line_start
            while line_stop < stop and kept[line_stop] != LINE_END_ID:
                line_stop += 1
            for centre in range(max(line_start, self.reader.first),
                                min(line_stop, self.reader.last)):
                if not self.fixed_window:
                    radius = 1 + below(next_random(&self.random), self.window)
                self.plan_window(max(centre - radius, line_start), centre,
                                 min(centre + radius + 1, line_stop))
            line_start = line_stop + 1
        self.flush()

    cdef inline void plan_window(self, int64_t start, int64_t centre, int64_t stop) noexcept nogil:
        """The words from start to stop, but for the centre, predict the centre.

        A wide skip-gram window becomes several blocks, each with noise of its own."""
        cdef int64_t context = stop - start - 1, left = centre - start, done = 0, count, before
        cdef w2v_block *block
        while done < context:
            count = context if self.step.average else min(context - done, self.tile_inputs)
            block = self.blocks + self.block_count
            block.inputs, block.input_count = self.inputs + self.input_count, count
            before = max(0, min(left - done, count))
            copy_rows(block.inputs, self.rows + start + done, before)
            copy_rows(block.inputs + before, self.rows + start + done + before + 1, count - before)
            block.upcoming = self.rows[centre + self.window + INPUTS_AHEAD]
            self.plan_outputs(block, start, centre, stop)

            done += count
            self.block_count += 1
            self.input_count += count
            self.output_count += block.output_count
            if self.step.average:
                count = 1
            self.predictions += count
            self.scores += count * (1 if self.softmax else block.output_count)
            if max(self.input_count, self.output_count) >= self.batch_rows:
                self.flush()

    cdef inline void plan_outputs(self, w2v_block *block, int64_t start, int64_t centre,
                                  int64_t stop) noexcept nogil:
        cdef float **outputs = self.outputs + self.output_count
        cdef float *labels = self.labels + self.output_count
        cdef float *offsets = self.offsets + self.output_count
        cdef uint32_t word, target = self.reader.kept[centre]
        cdef const uint32_t *noise
        cdef Outputs words = self.output_matrix, nodes = self.node_matrix
        cdef int64_t i, count = 0
        if self.softmax:
            count = self.words
            for i in range(count):
                outputs[i], labels[i] = row_of(&words, i), i == target
        if self.hierarchical:
            for i in range(self.path_starts[target], self.path_starts[target + 1]):
                outputs[count] = row_of(&nodes, self.paths[i] >> 1)
                labels[count] = self.paths[i] & 1
                count += 1
        if self.negative:
            noise = self.next_noise()
            outputs[count], labels[count] = row_of(&words, target), 1
            if self.nce:
                offsets[count] = <float>self.normalizer + self.noise_offsets[target]
            count += 1
            for i in range(self.negative):
                word = noise[i]
                if self.exclude_window and not self.avoid_window(&word, start, stop):
                    continue
                outputs[count], labels[count] = row_of(&words, word), 0
                if self.nce:
                    offsets[count] = <float>self.normalizer + self.noise_offsets[word]
                elif word == target:
                    continue
                count += 1
        block.outputs, block.labels, block.offsets = outputs, labels, offsets
        block.output_count = count

    cdef inline const uint32_t *next_noise(self) noexcept nogil:
        """Draws are made for many blocks at once, and walked `noise_sharing` times.

        So the windows that share a draw are far apart, and no input meets it twice."""
        cdef size_t turn = self.noise_turn % DRAWS_AHEAD
        if turn == 0:
            self.noise_passes -= 1
            if self.noise_passes <= 0:
                self.noise_passes = self.noise_sharing
                self.draw(self.noise, DRAWS_AHEAD * self.negative)
        self.noise_turn += 1
        return self.noise + turn * self.negative

    cdef inline void draw(self, uint32_t *words, size_t count) noexcept nogil:
        draw_noise(<const Cell *>&self.alias[0, 0], self.alias.shape[0], &self.random, words, count)

    cdef bint avoid_window(self, uint32_t *word, int64_t start, int64_t stop) noexcept nogil:
        """Draws again while the word is in the window; false if that did not help."""
        cdef int64_t i
        for _ in range(EXCLUSION_TRIES):
            for i in range(start, stop):
                if self.reader.kept[i] == word[0]:
                    self.draw(word, 1)
                    break
            else:
                return True
        return False

    cdef void flush(self) noexcept nogil:
        cdef float *spare
        if self.observer is not None:
            self.report_blocks()
        else:
            if self.frozen_inputs:
                spare = self.shield(self.inputs, self.input_count, self.input_matrix,
                                    self.frozen_inputs, self.frozen_copies)
                self.shield(self.outputs, self.output_count, self.output_matrix.homes[0],
                            self.frozen_outputs, spare)
            self.step.pull = 0
            self.update(&self.step, self.blocks, self.block_count)
            if self.learn_normalizer:
                self.normalizer += NORMALIZER_SLOWNESS * self.step.alpha * self.step.pull
        self.block_count = self.input_count = self.output_count = 0

    cdef float *shield(self, float **rows, size_t count, const float *matrix, size_t frozen,
                       float *spare) noexcept nogil:
        """Swaps frozen rows for copies, whose changes are thrown away."""
        cdef size_t i
        for i in range(count if frozen else 0):
            if matrix <= rows[i] < matrix + frozen * self.stride:
                rows[i] = <float *>memcpy(spare, rows[i], self.stride * sizeof(float))
                spare += self.stride
        return spare

    cdef void report_blocks(self) noexcept with gil:
        cdef w2v_block block
        cdef float *outputs = self.output_matrix.homes[0]
        if not outputs:
            outputs = self.node_matrix.homes[0]
        for block in self.blocks[:self.block_count]:
            self.observer(
                [(block.inputs[i] - self.input_matrix) // self.stride
                 for i in range(block.input_count)],
                [(block.outputs[i] - outputs) // self.stride for i in range(block.output_count)])


cdef inline void copy_rows(float **to, float **source, int64_t count) noexcept nogil:
    """May copy too many: a fixed run costs less than a loop of random length."""
    cdef int64_t done = 0
    while True:
        memcpy(to + done, source + done, COPY_RUN * sizeof(float *))
        done += COPY_RUN
        if done >= count:
            break
