"""Turns pieces of text into blocks of row ids, without using the matrices or the kernel.

A *block* is the inputs of one context window, with the outputs that they are scored against. Blocks
are planned a *batch* at a time. The random draws then do not interrupt the kernel's arithmetic, and
the kernel knows in advance which rows to prefetch.
"""

cimport cython
from libc.string cimport memcpy

from w2vcli._native.ids cimport LINE_END_ID, NODE_SHIFT
from w2vcli._native.train.kernel cimport W2V_OVERREAD, W2V_PANEL_INPUTS
from w2vcli._native.train.noise cimport Cell, draw_noise
from w2vcli._native.random cimport below, mix, next_random

cdef enum:
    COPY_RUN = 8  # Ids are copied this many at a time.
    INPUTS_AHEAD = 4  # An input row is prefetched this many windows before its first use.
    # Blocks that share noise words are at least a window's width apart. For a very wide window,
    # that required distance is capped at this many blocks.
    FAR_APART = 32
    EXCLUSION_TRIES = 16  # `exclude_window` tries this many words before it skips a noise word.

NODE = 1u << NODE_SHIFT  # An output id with this bit set is a node of the Huffman tree.


cdef class Sink:
    """The base class of objects that receive a planner's batches, through `take`."""

    cdef void take(self, const Batch *batch) noexcept nogil:
        pass


cdef class _Listing(Sink):
    """Collects the planned blocks in a Python list."""

    cdef list blocks

    cdef void take(self, const Batch *batch) noexcept nogil:
        cdef Block block
        cdef Py_ssize_t i = 0, o = 0
        with gil:
            for block in batch.blocks[:batch.block_count]:
                self.blocks.append((
                    [row for row in batch.inputs[i:i + block.input_count]],
                    [row for row in batch.outputs[o:o + block.output_count]],
                    [label for label in batch.labels[o:o + block.output_count]]))
                i += block.input_count
                o += block.output_count


@cython.final
cdef class BlockPlanner:
    """Plans the blocks of one thread.

    A batch is handed on as soon as it has `batch_rows` inputs or `batch_rows` outputs.
    """

    def __init__(self, settings, distributions, PieceReader reader, size_t batch_rows):
        traits = settings.traits
        self.reader, self.alias = reader, distributions.alias
        self.path_starts, self.paths = distributions.path_starts, distributions.paths
        self.window, self.fixed_window = settings.window, settings.fixed_window
        self.directed = settings.directed
        self.negative = settings.negative if traits.noise else 0
        self.noise_sharing, self.exclude_window = settings.noise_sharing, settings.exclude_window
        self.tree, self.target_may_be_noise = traits.tree, not traits.learns_pmi
        self.dense_outputs = distributions.most_outputs if traits.dense else 0
        self.block_inputs = W2V_PANEL_INPUTS if settings.noise_sharing else 1
        if settings.cbow:
            self.block_inputs = 2 * self.window

        self.batch_rows = batch_rows
        self.most_inputs = batch_rows + 2 * self.window + COPY_RUN
        self.most_outputs = batch_rows + distributions.most_outputs + W2V_OVERREAD
        self.buffers = Buffers()
        self.noise = <uint32_t *>self.buffers.take(2 * FAR_APART * self.negative * sizeof(uint32_t))
        self.batch.blocks = <Block *>self.buffers.take(batch_rows * sizeof(Block))
        self.batch.inputs = <uint32_t *>self.buffers.take(self.most_inputs * sizeof(uint32_t))
        self.batch.outputs = <uint32_t *>self.buffers.take(self.most_outputs * sizeof(uint32_t))
        self.batch.labels = <float *>self.buffers.take(self.most_outputs * sizeof(float))

    def blocks(self, pieces, uint64_t seed):
        """Returns the blocks of the pieces with these numbers, for tests.

        Each block is a tuple of three lists: the input ids, the output ids and the outputs' labels.
        """
        cdef _Listing listing = _Listing()
        listing.blocks = []
        for piece in pieces:
            self.plan(piece, seed, listing)
        return listing.blocks

    def most_rows(self, size_t tokens):
        """Returns an upper bound on the distinct rows that a piece of `tokens` tokens uses."""
        blocks = (2 * self.window + self.block_inputs - 1) // self.block_inputs
        outputs = self.most_outputs - self.batch_rows - W2V_OVERREAD
        return tokens * (1 + blocks * outputs) + 2 * self.window

    cdef void start_noise(self, size_t windows) noexcept nogil:
        """Chooses the size of the ring of noise draws for a piece with this many windows.

        The size is chosen so that few draws are left unused at the end of the piece.
        """
        cdef size_t least = min(2 * self.window + 1, <int>FAR_APART)
        cdef size_t sharing = max(self.noise_sharing, 1)
        cdef size_t turns = sharing * max(windows // (sharing * least), <size_t>1)
        self.ring = self.noise_turn = max((windows + turns - 1) // turns, least)
        self.noise_passes = 0

    cdef int plan(self, int64_t piece, uint64_t seed, Sink sink) except -1 nogil:
        """Reads a piece, plans its blocks, and hands them to `sink` a batch at a time."""
        self.random = mix(seed + mix(piece))
        self.reader.read(piece, &self.random)
        self.start_noise(self.reader.last - self.reader.first)
        cdef const uint32_t *kept = self.reader.kept
        cdef int64_t centre, reach, radius = self.window
        cdef int64_t line_start = self.reader.start, line_stop, stop = self.reader.stop
        while line_start < self.reader.last:
            line_stop = line_start
            while line_stop < stop and kept[line_stop] != LINE_END_ID:
                line_stop += 1
            for centre in range(max(line_start, self.reader.first),
                                min(line_stop, self.reader.last)):
                if not self.fixed_window:
                    radius = 1 + below(next_random(&self.random), self.window)
                # In a directed graph, a node predicts only the nodes after it in the walk, and
                # predicts the very next node most often.
                if self.directed:
                    reach = radius if self.fixed_window else max(self.window // (2 * radius - 1), 1)
                    self.plan_window(max(centre - reach, line_start), centre, centre + 1, sink)
                else:
                    self.plan_window(max(centre - radius, line_start), centre,
                                     min(centre + radius + 1, line_stop), sink)
            line_start = line_stop + 1
        self.flush(sink)
        return 0

    cdef inline void plan_window(self, int64_t start, int64_t centre, int64_t stop,
                                 Sink sink) noexcept nogil:
        """Plans the blocks in which the words from `start` to `stop` predict the word at `centre`.

        A skip-gram window with more than `block_inputs` context words becomes several blocks, and
        each of those blocks gets its own noise words.
        """
        cdef const uint32_t *kept = self.reader.kept
        cdef int64_t context = stop - start - 1, left = centre - start, done = 0, count, before
        cdef Batch *batch = &self.batch
        cdef Block *block
        while done < context:
            count = min(context - done, self.block_inputs)
            before = max(0, min(left - done, count))
            copy_ids(batch.inputs + batch.input_count, kept + start + done, before)
            copy_ids(batch.inputs + batch.input_count + before, kept + start + done + before + 1,
                     count - before)
            block = batch.blocks + batch.block_count
            block.input_count, block.output_count = count, self.plan_outputs(start, centre, stop)
            block.upcoming = kept[centre + self.window + INPUTS_AHEAD]

            done += count
            batch.block_count += 1
            batch.input_count += count
            batch.output_count += block.output_count
            if max(batch.input_count, batch.output_count) >= self.batch_rows:
                self.flush(sink)

    cdef inline int plan_outputs(self, int64_t start, int64_t centre, int64_t stop) noexcept nogil:
        """Appends one block's outputs and labels to the batch, and returns their number."""
        cdef uint32_t *outputs = self.batch.outputs + self.batch.output_count
        cdef float *labels = self.batch.labels + self.batch.output_count
        cdef uint32_t word, target = self.reader.kept[centre]
        cdef uint32_t skipped = LINE_END_ID if self.target_may_be_noise else target
        cdef bint exclude_window = self.exclude_window
        cdef const uint32_t *noise
        cdef int64_t i, count = self.dense_outputs
        for i in range(count):
            outputs[i], labels[i] = i, i == target
        if self.tree:
            for i in range(self.path_starts[target], self.path_starts[target + 1]):
                outputs[count] = (self.paths[i] >> 1) | (1u << NODE_SHIFT)
                labels[count] = self.paths[i] & 1
                count += 1
        if self.negative:
            noise = self.next_noise()
            outputs[count], labels[count] = target, 1
            count += 1
            for i in range(self.negative):
                word = noise[i]
                if exclude_window:
                    word = self.outside_window(word, start, stop)
                    if word == LINE_END_ID:
                        continue
                outputs[count], labels[count] = word, 0
                count += word != skipped
        return count

    cdef inline const uint32_t *next_noise(self) noexcept nogil:
        """Returns the next block's noise words.

        The *ring* is a buffer of consecutive draws, each of which has the noise words for one
        block. The blocks take the draws in turn, and the ring is drawn again after `noise_sharing`
        passes. Blocks that share a draw are therefore a whole ring apart. That matters because
        nearby windows overlap: if they shared a draw, a token that is in both windows would be
        scored against the same noise words twice.
        """
        if self.noise_turn == self.ring:
            self.noise_turn = 0
            self.noise_passes -= 1
            if self.noise_passes <= 0:
                self.noise_passes = self.noise_sharing
                self.draw(self.noise, self.ring * self.negative)
        self.noise_turn += 1
        return self.noise + (self.noise_turn - 1) * self.negative

    cdef inline void draw(self, uint32_t *words, size_t count) noexcept nogil:
        draw_noise(<const Cell *>&self.alias[0, 0], self.alias.shape[0], &self.random, words, count)

    cdef uint32_t outside_window(self, uint32_t word, int64_t start, int64_t stop) noexcept nogil:
        """Returns the noise word, or draws another while the word occurs in the window.

        Returns LINE_END_ID if EXCLUSION_TRIES words in a row occur in the window.
        """
        cdef int64_t i
        for _ in range(EXCLUSION_TRIES):
            for i in range(start, stop):
                if self.reader.kept[i] == word:
                    self.draw(&word, 1)
                    break
            else:
                return word
        return LINE_END_ID

    cdef void flush(self, Sink sink) noexcept nogil:
        sink.take(&self.batch)
        self.batch.block_count = self.batch.input_count = self.batch.output_count = 0


cdef inline void copy_ids(uint32_t *to, const uint32_t *source, int64_t count) noexcept nogil:
    """Copies at least `count` ids, in runs of COPY_RUN ids.

    Both arrays need room for the excess. A loop of the exact length would often be mispredicted.
    """
    cdef int64_t done = 0
    while True:
        memcpy(to + done, source + done, COPY_RUN * sizeof(uint32_t))
        done += COPY_RUN
        if done >= count:
            break
