"""What a training thread does for either update: it finds rows, and follows the learning rate.

Most rows are in the shared matrices, which threads update without locks (Hogwild). A hot row is in
the thread's own copy.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from w2vcli._native.train.atomic cimport RELAXED, atomic_add, atomic_load
from w2vcli._native.ids cimport NODE_SHIFT
from w2vcli._native.random cimport mix
from w2vcli._native.train.kernel cimport first_row

# Each count of the pieces takes a cache line away from all other threads.
PIECES_PER_COUNT = 16
cdef double NORMALIZER_SLOWNESS = 1000  # A row learns this many times as fast as the normaliser.


cdef class RowFinder:
    """Says where in memory the rows with these ids are."""

    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil:
        pass


@cython.final
cdef class SharedRows(RowFinder):
    """Finds rows in the model's own matrices, or among the thread's copies of the hot rows."""

    def __init__(self, weights, copies):
        """`copies` has the copy of each matrix's first rows, by the matrix's name."""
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
        for i in range(input_count):  # These loops index, as branches would mispredict.
            row = input_ids[i]
            inputs[i] = home.first[row < home.copied] + row * row_bytes
        for i in range(output_count):
            home = &homes[<int>OUTPUTS] + (output_ids[i] >> NODE_SHIFT)
            row = output_ids[i] & ~(1u << NODE_SHIFT)
            outputs[i] = home.first[row < home.copied] + row * row_bytes


cdef class Worker(Sink):
    """Trains on pieces of text. No other thread reads its state."""

    def __init__(self, weights, int64_t[::1] begun, rates=None):
        """All workers count the pieces of the epoch that they have begun in `begun[0]`."""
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
        """Trains on the pieces in turn. Returns the summed loss, and the numbers of predictions
        and of scores. If the weights need more room, it stops early, after `pieces_done` pieces.

        The epoch's piece number `first` has the rate `alpha`, and each later one `alpha_step` more.
        Pieces are numbered as they are begun, and not as they were claimed: a thread that has
        stalled must not come back with the high rate of long ago.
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
        """Trains these rows in copies from now on. Call `fetch_hot_rows` before training."""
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
        """Copies the hot rows. The model may have changed in any way since they were merged."""
        cdef Tier tier
        self.pieces_since_fetch = 0
        with nogil:
            for tier in self.tiers[:self.tier_count]:
                memcpy(tier.base, tier.shared, tier.rows * self.row_bytes)
                memcpy(tier.own, tier.base, tier.rows * self.row_bytes)

    def merge_hot_rows(self):
        """Hands the model all the changes that it does not have yet."""
        with nogil:
            self.merge_tiers(True)

    def most_rows(self, tokens):
        """Returns how many rows a piece of so many tokens can use."""
        raise NotImplementedError

    def ignore_alarms(self):
        """Makes a worker that only measures the loss neither stop nor disturb the run."""
        self.alarms = self.alarms.copy()
        self.heeded = 0

    cdef int prepare(self) except -1:
        """Takes note of anything that has changed while the threads stood still."""
        return 0

    cdef int use_copies(self, RowFinder copies) except -1:
        """Trains on a lane's copies of the rows from now on."""
        self.rows = copies
        return 0

    cdef double alpha(self) noexcept nogil:
        cdef int64_t later = atomic_load(&self.begun[0], RELAXED) + self.uncounted - 1 - self.first
        return self.first_alpha + later * self.alpha_step

    cdef void merge_tiers(self, bint is_final) noexcept nogil:
        """Merges the tiers whose period has ended, or all, and fetches their rows again."""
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
        return 0

    cdef void move_normalizer(self, double alpha, double pull, int64_t predictions) noexcept nogil:
        """Takes one step for many predictions, which is damped so that it cannot overshoot."""
        self.normalizer += alpha * pull / (NORMALIZER_SLOWNESS + alpha * predictions)

    cdef int start_decay(self, int64_t piece, uint64_t seed) noexcept nogil:
        """Gets ready for `decay_word` on every DECAY_STRIDE-th word of a piece.

        Returns the number of the first such word, which is past the end if there is no decay.
        """
        cdef uint64_t random = mix(~seed + piece)
        self.decay_step = self.alpha() * (<int64_t>DECAY_STRIDE << (24 + DECAY_BITS))
        self.decay_owed = random >> 40
        return random % DECAY_STRIDE if self.has_decay and self.decay_step > 0 else 1 << 30

    cdef void shrink_word(self, uint32_t word) noexcept nogil:
        cdef char *input_row
        cdef char *output_row
        self.rows.find(&word, 1, &input_row, &word, self.has_own_outputs, &output_row)
        self.shrink(input_row)
        if self.has_own_outputs:
            self.shrink(output_row)

    cdef void shrink(self, char *row) noexcept nogil:
        """Takes 2^-DECAY_BITS of its values off a row."""

    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil:
        """Moves a row by a share of the changes that its copies have had since `base`."""
