"""Trains the pieces that a `TilePlanner` plans, by calling the tile kernel.

The rows are in 16-bit fixed point, so a value that grows too large would be clipped. Before that
happens, the worker raises an *alarm*: it sets a bit in `weights.alarms`. All threads then stop, and
`Weights.make_room` drops a fraction bit from all rows, which doubles their range.
"""

cimport cython
from libc.math cimport frexp, ldexp, lround
from libc.stdint cimport INT16_MAX, UINTPTR_MAX, int16_t, int64_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memset

from w2vcli._native.ids cimport NODE_SHIFT
from w2vcli._native.train.atomic cimport RELAXED, atomic_or
from w2vcli._native.train.kernel cimport (
    W2V_SCORE_BITS, W2V_TILE_INPUTS, W2V_WEIGHT_BITS, Kernel, first_row,
    w2v_piece, w2v_tile_kernel, w2v_tile_scratch_bytes, w2v_tiling)
from w2vcli._native.train.tile_plan cimport TilePlanner
from w2vcli._native.train.worker cimport DECAY_BITS, DECAY_STRIDE, RowFinder, Worker, decay_word

cpdef enum:
    NEEDS_ROOM = 1  # This alarm bit means that a value or a score has reached half of its range.
    CLIPPED = 2  # This alarm bit means that a value may have been clipped.
    LARGE_VALUE = 1 << 14  # This is half of the range of a 16-bit value.

cdef enum:
    # `rate_shift` is the learning rate's negated binary exponent, and so grows as the learning rate
    # falls. Beyond this value, the kernel would have too few random bits for stochastic rounding.
    LONGEST_RATE_SHIFT = 16
    # Offsets are limited to this magnitude. Only a word that is never drawn as noise has a larger
    # offset, and the sigmoid of its score is 1 anyway.
    LARGEST_OFFSET = 30
    # With this many fraction bits or fewer, large scores raise no alarm. A dot product then
    # overflows only at 8192 or more, long after the run has diverged.
    ROOMY_BITS = 9
    CLIPPED_VALUE = 30_000  # A value this large may have been clipped before the worker saw it.


@cython.final
cdef class TileWorker(Worker):
    """Trains 16-bit rows on the planner's tiles.

    The arguments have the same meaning as those of `BlockWorker`.
    """

    cdef readonly TilePlanner planner
    cdef const w2v_tile_kernel *kernel
    cdef w2v_tiling state
    cdef int large_score  # A score of this magnitude raises an alarm.
    cdef int16_t **inputs
    cdef int16_t **outputs
    # The scaled optimizer's factor for each row in `inputs` and `outputs`. A factor is stored as a
    # share of the highest possible factor, TOP_ROW_RATE, with 15 fraction bits.
    cdef int16_t *input_shares
    cdef int16_t *output_shares
    # The factors of each word's input row and output row, in the same format. The tree's nodes
    # follow the words.
    cdef const int16_t[:, ::1] word_shares
    cdef int16_t *offsets  # This is NULL if all outputs have the same offset.
    cdef const float[::1] noise_offsets
    cdef bint has_normalizer, learns_normalizer
    cdef object rates
    cdef char more_padding[128]

    def __init__(self, TilePlanner planner, Kernel kernel, weights, begun, frozen, rates,
                 noise_offsets):
        super().__init__(weights, begun, rates)
        self.planner = planner
        self.kernel = kernel.tiles
        self.pieces_per_count = max(self.pieces_per_count // planner.slices, 1)
        self.state.size = weights.inputs.shape[1]
        self.state.window = planner.window
        self.state.pair_weights = planner.pair_weights
        self.state.reach_weights = planner.reach_weights
        # Frozen rows come first in their matrix, so the kernel treats a row as frozen if its
        # address is below that of the first row that is not frozen. Copies of hot rows may lie at
        # any address, but that is safe, because a matrix with frozen rows has no hot rows.
        if frozen[0]:
            self.state.first_free_input = self.address_of(weights.inputs, frozen[0])
        if frozen[1]:
            # One address cannot mark the frozen rows of both the outputs and the tree. But tiles
            # freeze a tree only for validation, which freezes every row, so the highest address
            # will do.
            self.state.first_free_output = (
                UINTPTR_MAX if planner.tree else self.address_of(weights.outputs, frozen[1]))
        self.state.scratch = self.buffers.take(w2v_tile_scratch_bytes(self.state.size))
        self.inputs = <int16_t **>self.buffers.take(planner.most_positions * sizeof(int16_t *))
        self.outputs = <int16_t **>self.buffers.take(planner.most_outputs * sizeof(int16_t *))
        self.input_shares = <int16_t *>self.buffers.take(
            2 * (planner.most_positions + W2V_TILE_INPUTS))
        self.output_shares = <int16_t *>self.buffers.take(2 * planner.most_outputs)
        settings, self.rates, self.noise_offsets = weights.model.settings, rates, noise_offsets
        self.has_normalizer = settings.traits.normalizer
        self.learns_normalizer = settings.learns_normalizer
        self.state.target_may_be_noise = not settings.traits.learns_pmi
        if self.has_normalizer or (planner.tree and planner.negative):
            self.offsets = <int16_t *>self.buffers.take(2 * planner.most_outputs)
        if self.is_scaled:
            self.state.input_columns = <int16_t *>self.buffers.take(self.row_bytes)
            self.state.output_columns = <int16_t *>self.buffers.take(self.row_bytes)

    cdef uintptr_t address_of(self, matrix, size_t row) except 0:
        return <uintptr_t>first_row(matrix) + row * self.row_bytes

    def most_rows(self, tokens):
        """Returns an upper bound on the distinct rows that a piece uses.

        `tokens` is ignored, because the planner knows the length of a piece.
        """
        return self.planner.most_positions + self.planner.most_outputs

    cdef int prepare(self) except -1:
        self.state.bits = self.weights.bits
        # A dot product overflows at 2^31, and a score is clipped to 16 bits. The alarm is raised at
        # half of the dot product's limit, or at the score's limit if that is lower.
        cdef int score_shift = 2 * self.state.bits - W2V_SCORE_BITS
        self.large_score = min(1 << (30 - score_shift), INT16_MAX)
        if self.state.bits <= ROOMY_BITS:
            self.large_score = INT16_MAX + 1
        if self.is_scaled:
            self.word_shares = self.rates.shares_of_top
        cdef int column
        for column in range(self.state.size if self.is_scaled else 0):
            self.state.input_columns[column] = <int16_t>(self.column_rates[0, column] * INT16_MAX)
            self.state.output_columns[column] = <int16_t>(self.column_rates[1, column] * INT16_MAX)
        return 0

    cdef int use_copies(self, RowFinder copies) except -1:
        # The kernel may change a lane's copies of frozen rows, because they are never merged.
        self.state.first_free_input = self.state.first_free_output = 0
        return Worker.use_copies(self, copies)

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        self.planner.plan(piece, seed)
        cdef w2v_piece planned = self.planner.piece
        if not planned.tile_count:
            return 0
        cdef int words = self.planner.positions + self.planner.noise
        # Hierarchical softmax alone has no output rows for words, so only the nodes are looked up.
        cdef int first = 0 if self.planner.negative else words
        self.rows.find(self.planner.words, self.planner.positions, <char **>self.inputs,
                       self.planner.words + first, words + self.planner.nodes - first,
                       <char **>self.outputs + first)
        planned.inputs = self.inputs
        planned.outputs = self.outputs
        planned.input_rates = self.input_shares
        planned.output_rates = self.output_shares
        planned.offsets = self.offsets
        cdef double alpha = self.alpha()
        self.set_rate(alpha)
        if self.is_scaled:
            self.list_rates()
        if self.offsets:
            self.list_offsets()
        else:
            self.state.offset = lround(ldexp(self.normalizer, W2V_SCORE_BITS))
        self.state.pull = self.state.loss = self.state.peak = self.state.score_peak = 0
        if self.planner.cbow:
            self.kernel.cbow(&self.state, &planned)
        else:
            self.kernel.skip_gram(&self.state, &planned)
        cdef int window = self.start_decay(piece, seed)
        while window < self.planner.windows:
            decay_word(self, self.planner.words[planned.centres[window]])
            window += DECAY_STRIDE
        if self.learns_normalizer:
            self.move_normalizer(alpha, ldexp(self.state.pull, -W2V_WEIGHT_BITS),
                                 self.planner.predictions)
        self.loss += ldexp(self.state.loss, -W2V_WEIGHT_BITS)
        self.predictions += self.planner.predictions
        self.scores += self.planner.scores
        self.watch(self.state.peak)
        if self.state.score_peak >= self.large_score:
            atomic_or(&self.alarms[0], NEEDS_ROOM, RELAXED)
        return 0

    cdef void list_rates(self) noexcept nogil:
        """Looks up the learning rate share of each of the piece's inputs and outputs."""
        cdef const uint32_t *words = self.planner.words
        cdef const int16_t *shares = &self.word_shares[0, 0]
        cdef int16_t *inputs = self.input_shares
        cdef int16_t *outputs = self.output_shares
        cdef int at, positions = self.planner.positions, nodes = positions + self.planner.noise
        for at in range(positions):
            inputs[at], outputs[at] = (shares[2 * <size_t>words[at]],
                                       shares[2 * <size_t>words[at] + 1])
        for at in range(positions, nodes):
            outputs[at] = shares[2 * <size_t>words[at] + 1]
        shares += 2 * self.input_rates.shape[0]
        for at in range(nodes, nodes + self.planner.nodes):
            outputs[at] = shares[2 * <size_t>(words[at] ^ 1u << NODE_SHIFT) + 1]

    cdef void list_offsets(self) noexcept nogil:
        """Lists the offset of each output's scores, in fixed point. Tree nodes get the offset 0."""
        cdef int at, words = self.planner.positions + self.planner.noise
        cdef float offset, normalizer = self.normalizer
        for at in range(words):
            offset = normalizer
            if self.has_normalizer:
                offset += self.noise_offsets[self.planner.words[at]]
            # Adding 0.5 and truncating rounds correctly only if the number is not negative. So
            # LARGEST_OFFSET is added before the rounding, and subtracted after it.
            offset = (min(max(offset, <float>-LARGEST_OFFSET), <float>LARGEST_OFFSET)
                      + LARGEST_OFFSET)
            self.offsets[at] = (<int>(offset * (1 << W2V_SCORE_BITS) + <float>0.5)
                                - (LARGEST_OFFSET << W2V_SCORE_BITS))
        memset(self.offsets + words, 0, 2 * self.planner.nodes)

    cdef void shrink(self, char *row) noexcept nogil:
        cdef int16_t *values = <int16_t *>row
        cdef int column, size = self.state.size
        for column in range(size):
            values[column] -= <int16_t>(values[column] + (1 << DECAY_BITS) // 2) >> DECAY_BITS

    cdef inline void set_rate(self, double alpha) noexcept nogil:
        """Gives the kernel the learning rate, as an integer and a shift."""
        cdef int exponent
        frexp(alpha, &exponent)
        self.state.rate_shift = min(-exponent, LONGEST_RATE_SHIFT)
        self.state.rate = <int>ldexp(max(alpha, 0), 15 + self.state.rate_shift)

    cdef inline void watch(self, int peak) noexcept nogil:
        """Raises an alarm if `peak`, the largest magnitude among some rows' values, is too high."""
        if peak >= LARGE_VALUE:
            atomic_or(&self.alarms[0], CLIPPED if peak >= CLIPPED_VALUE else NEEDS_ROOM, RELAXED)

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        self.watch(self.kernel.merge_copies(<int16_t *>row, <const int16_t *>base, self.state.size,
                                            <int16_t **>copies, count, <int>(share * 4096)))
