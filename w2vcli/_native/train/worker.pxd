cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.block_plan cimport Sink
from w2vcli._native.train.kernel cimport Buffers

# Weight decay is too small a change for each use of a row. So now and then, a row loses 2^-this.
cdef enum:
    DECAY_BITS = 5
    DECAY_STRIDE = 8  # One word in this many pays for them all, which spares the others a lookup.


cdef class RowFinder:
    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil


cdef enum:
    INPUTS, OUTPUTS, NODES, MATRICES


# Where a thread finds the rows of one matrix.
cdef struct Homes:
    char *first[2]  # These are the shared matrix, and the thread's copy of its hot rows.
    size_t copied


# One tier of a matrix's hot rows, as training/engine/hot_rows.py describes it.
cdef struct Tier:
    char *shared
    char *own
    char *base  # These are the copies as they were last fetched.
    int64_t rows, period
    bint is_input


@cython.final
cdef class SharedRows(RowFinder):
    cdef Homes homes[MATRICES]
    cdef uint32_t row_bytes


cdef class Worker(Sink):
    cdef char padding[128]
    cdef readonly object weights
    cdef RowFinder rows
    cdef Buffers buffers
    cdef size_t row_bytes

    cdef int64_t[::1] begun, alarms
    cdef int64_t heeded  # These are the bits of the alarms that stop it.
    cdef int64_t first, uncounted, pieces_per_count
    cdef double first_alpha, alpha_step

    cdef readonly object hot_rows
    cdef Tier *tiers
    cdef int tier_count
    cdef float share
    cdef int64_t pieces_since_fetch, shortest_period

    cdef bint is_scaled  # If not, it trains by plain SGD, and has none of these rates.
    cdef const float[::1] input_rates, output_rates, decay
    cdef const float[:, :] column_rates
    cdef float decay_step
    cdef int64_t decay_owed  # This has 24 fraction bits. Integers add up alike on every CPU.
    cdef bint has_decay, has_own_outputs

    cdef public double normalizer
    cdef readonly int64_t pieces_done
    cdef double loss
    cdef int64_t predictions, scores

    cdef int prepare(self) except -1
    cdef int use_copies(self, RowFinder copies) except -1
    cdef double alpha(self) noexcept nogil
    cdef void merge_tiers(self, bint is_final) noexcept nogil
    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil
    cdef void move_normalizer(self, double alpha, double pull, int64_t predictions) noexcept nogil
    cdef int start_decay(self, int64_t piece, uint64_t seed) noexcept nogil
    cdef void shrink_word(self, uint32_t word) noexcept nogil
    cdef void shrink(self, char *row) noexcept nogil
    cdef void merge_copies(self, char *row, const char *base, bint is_input, char **copies,
                           int count, float share) noexcept nogil


cdef inline void decay_word(Worker worker, uint32_t word) noexcept nogil:
    """Adds up the decay that words owe. The word that completes one shrinking gets it."""
    worker.decay_owed += <int64_t>(worker.decay_step * worker.decay[word])
    while worker.decay_owed >> 24:
        worker.decay_owed -= 1 << 24
        worker.shrink_word(word)
