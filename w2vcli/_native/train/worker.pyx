"""The base class of the workers, each of which does the training of one thread.

A worker loops over pieces of the corpus, follows the learning rate schedule, and finds the rows in
memory. Most rows are in the shared matrices, which the threads update without locks (Hogwild). The
most used rows are *hot rows*: each thread trains its own copies of them, and merges those copies
into the shared matrices from time to time. training/engine/hot_rows.py gives the reasons.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from w2vcli._native.train.atomic cimport RELAXED, atomic_add, atomic_load
from w2vcli._native.ids cimport NODE_SHIFT
from w2vcli._native.random cimport mix
from w2vcli._native.train.kernel cimport first_row

# A thread updates the shared count of pieces only once in this many pieces, because each update
# takes the counter's cache line away from all other threads.
PIECES_PER_COUNT = 16
# A row's learning rate is this many times the learning rate of NCE's normaliser.
cdef double NORMALIZER_SLOWNESS = 1000


cdef class RowFinder:
    """The base class of objects that translate row ids into addresses.

    `find` fills `inputs` with the address of each input id's row, and `outputs` with the address of
    each output id's row. An output id with the bit NODE_SHIFT set is a node of the Huffman tree.
    """

    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil:
        pass


@cython.final
cdef class SharedRows(RowFinder):
    """Finds rows in the model's own matrices, or among the thread's copies of the hot rows."""

    def __init__(self, weights, copies):
        """`copies` maps a matrix's name to the thread's copy of that matrix's first rows."""
        self.row_bytes = weights.inputs.strides[0]
        outputs = "inputs" if weights.outputs is weights.inputs else "outputs"
        for place, name in enumerate(("inputs", outputs, "nodes")):
            if name in weights.matrices:
                self.homes[place].first[0] = first_row(weights.matrices[name])
            if name in copies:
                self.homes[place].first[1] = first_row(copies[name])
                self.homes[place].copied = len(copies[name])

    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil:
        cdef Homes homes[MATRICES]
        cdef const Homes *home = &homes[<int>INPUTS]
        cdef size_t i, row, row_bytes = self.row_bytes
        homes = self.homes
        # These loops choose between the matrix and the copy by indexing, because a branch would
        # often be mispredicted.
        for i in range(input_count):
            row = input_ids[i]
            inputs[i] = home.first[row < home.copied] + row * row_bytes
        for i in range(output_count):
            home = &homes[<int>OUTPUTS] + (output_ids[i] >> NODE_SHIFT)
            row = output_ids[i] & ~(1u << NODE_SHIFT)
            outputs[i] = home.first[row < home.copied] + row * row_bytes


cdef class Worker(Sink):
    """Trains on pieces of text, in one thread. No other thread reads a worker's state.

    A subclass implements `train_piece`, `most_rows` and `merge_copies`. A subclass that applies
    weight decay also implements `shrink`.
    """

    def __init__(self, weights, int64_t[::1] begun, rates=None):
        """Sets the worker up to train the shared matrices directly, with no hot rows.

        Args:
            weights: The matrices to train.
            begun: An array of one number, which all threads share. It counts the epoch's pieces
                that the threads have begun, and so determines the learning rate.
            rates: The scaled optimizer's `Rates`, or None for plain SGD.
        """
        self.weights = weights
        self.begun = begun
        self.alarms = weights.alarms
        self.heeded = -1
        self.rows = SharedRows(weights, {})
        self.row_bytes = weights.inputs.strides[0]
        self.pieces_per_count = PIECES_PER_COUNT
        self.buffers = Buffers()
        if rates:
            self.is_scaled = True
            self.input_rates, self.output_rates = rates.inputs, rates.outputs
            self.column_rates, self.decay = rates.columns, rates.decay
            self.has_decay = rates.decay.any()
            self.has_own_outputs = "outputs" in weights.matrices

    def train(self, const int64_t[::1] pieces, int64_t first, double alpha, double alpha_step,
              uint64_t seed):
        """Trains on the pieces in order.

        If any worker raises an alarm because the 16-bit values need a larger range, training stops
        early. `pieces_done` then says how many of the pieces were trained.

        The learning rate follows the number of pieces that all threads have begun, and not the
        order in which the pieces were claimed. So a stalled thread resumes at the current learning
        rate.

        Args:
            pieces: The numbers of the pieces.
            first: The index, in the epoch's order of pieces, at which the learning rate is `alpha`.
            alpha: The learning rate at that index.
            alpha_step: The change of the learning rate from one piece to the next.
            seed: The epoch's random seed.

        Returns:
            The summed loss, the number of predictions, and the number of scores.
        """
        self.first = first
        self.first_alpha = alpha
        self.alpha_step = alpha_step
        self.loss = self.predictions = self.scores = self.pieces_done = 0
        self.prepare()
        with nogil:
            while self.pieces_done < pieces.shape[0]:
                if atomic_load(&self.alarms[0], RELAXED) & self.heeded:
                    break
                self.uncounted += 1
                self.train_piece(pieces[self.pieces_done], seed)
                self.pieces_done += 1
                self.pieces_since_fetch += 1
                if self.tier_count and self.pieces_since_fetch % self.shortest_period == 0:
                    self.merge_tiers(False)
                if self.uncounted == self.pieces_per_count:
                    atomic_add(&self.begun[0], self.uncounted, RELAXED)
                    self.uncounted = 0
            atomic_add(&self.begun[0], self.uncounted, RELAXED)
            self.uncounted = 0
        return self.loss, self.predictions, self.scores

    def copy_hot_rows(self, hot_rows):
        """Makes the worker train the rows of a `HotRows` plan in copies of its own.

        This only allocates the copies. Call `fetch_hot_rows` to fill them before training.
        """
        heights = {tier.matrix: tier.rows.stop for tier in hot_rows.tiers}
        own, bases = ({name: self.weights.zero_rows(height) for name, height in heights.items()}
                      for _ in range(2))
        self.hot_rows = hot_rows, own, bases  # This keeps the arrays alive.
        self.rows = SharedRows(self.weights, own)
        self.share = hot_rows.share
        self.shortest_period = min([tier.period for tier in hot_rows.tiers], default=0)
        self.tier_count = len(hot_rows.tiers)
        self.tiers = <Tier *>self.buffers.take(self.tier_count * sizeof(Tier))
        for number, (name, rows, period) in enumerate(hot_rows.tiers):
            self.tiers[number] = Tier(
                first_row(self.weights.matrices[name][rows]), first_row(own[name][rows]),
                first_row(bases[name][rows]), rows.stop - rows.start, period, name == "inputs")

    def fetch_hot_rows(self):
        """Overwrites the thread's copies of the hot rows with the shared rows.

        Call this after every pause, because the model may have changed in any way since the copies
        were merged.
        """
        cdef Tier tier
        self.pieces_since_fetch = 0
        with nogil:
            for tier in self.tiers[:self.tier_count]:
                memcpy(tier.base, tier.shared, tier.rows * self.row_bytes)
                memcpy(tier.own, tier.base, tier.rows * self.row_bytes)

    def merge_hot_rows(self):
        """Merges all remaining changes of the thread's hot rows into the shared matrices."""
        with nogil:
            self.merge_tiers(True)

    def most_rows(self, tokens):
        """Returns an upper bound on the distinct rows that a piece of `tokens` tokens uses."""
        raise NotImplementedError

    def ignore_alarms(self):
        """Disconnects the worker from the run's alarms, for a worker that only measures the loss.

        The worker then does not stop for an alarm, and its own alarms do not reach other workers.
        """
        self.alarms = self.alarms.copy()
        self.heeded = 0

    cdef int prepare(self) except -1:
        """Reloads whatever may have changed during a pause, such as the column rates."""
        return 0

    cdef int use_copies(self, RowFinder copies) except -1:
        """Makes the worker find its rows through `copies`, as a reproducible run's lanes need."""
        self.rows = copies
        return 0

    cdef double alpha(self) noexcept nogil:
        """Returns the current learning rate, which follows the progress of all threads."""
        cdef int64_t later = atomic_load(&self.begun[0], RELAXED) + self.uncounted - 1 - self.first
        return self.first_alpha + later * self.alpha_step

    cdef void merge_tiers(self, bint is_final) noexcept nogil:
        """Merges hot rows into the shared matrices, and takes the results as the new copies.

        Without `is_final`, it merges the tiers whose period has just ended. With `is_final`, it
        merges all other tiers. A tier whose period has just ended needs no final merge, because
        `train` has merged that tier after the last piece.
        """
        cdef Tier tier
        cdef int64_t row, at, row_bytes = self.row_bytes
        cdef char *own
        for tier in self.tiers[:self.tier_count]:
            if (self.pieces_since_fetch % tier.period > 0) != is_final:
                continue
            for row in range(tier.rows):
                at = row * row_bytes
                own = tier.own + at
                if memcmp(own, tier.base + at, row_bytes):
                    self.merge_copies(tier.shared + at, tier.base + at, tier.is_input, &own, 1,
                                      self.share)
                memcpy(own, tier.shared + at, row_bytes)
                memcpy(tier.base + at, own, row_bytes)

    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil:
        """Trains on one piece, and adds to `loss`, `predictions` and `scores`."""
        return 0

    cdef void move_normalizer(self, double alpha, double pull, int64_t predictions) noexcept nogil:
        """Updates NCE's normaliser in one step for many predictions.

        `pull` is the sum of label - sigmoid(score) over those predictions. The step is damped by
        their number, so that it cannot overshoot.
        """
        self.normalizer += alpha * pull / (NORMALIZER_SLOWNESS + alpha * predictions)

    cdef int start_decay(self, int64_t piece, uint64_t seed) noexcept nogil:
        """Prepares for calls of `decay_word` on one word in every DECAY_STRIDE words of a piece.

        Returns the index of the first such word. Without weight decay, the index is past the end of
        any piece.
        """
        cdef uint64_t random = mix(~seed + piece)
        self.decay_step = self.alpha() * (<int64_t>DECAY_STRIDE << (24 + DECAY_BITS))
        self.decay_owed = random >> 40
        return random % DECAY_STRIDE if self.has_decay and self.decay_step > 0 else 1 << 30

    cdef void shrink_word(self, uint32_t word) noexcept nogil:
        """Applies one step of weight decay to a word's input row and to any separate output row."""
        cdef char *input_row
        cdef char *output_row
        self.rows.find(&word, 1, &input_row, &word, self.has_own_outputs, &output_row)
        self.shrink(input_row)
        if self.has_own_outputs:
            self.shrink(output_row)

    cdef void shrink(self, char *row) noexcept nogil:
        """Multiplies a row by 1 - 2^-DECAY_BITS."""

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        """Adds to `row` the sum of the copies' differences from `base`, times `share`.

        `base` may be the row itself. `is_input` says whether the row is in the input matrix.
        """
