cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.block_plan cimport Sink
from w2vcli._native.train.kernel cimport Buffers

# The weight decay for one use of a row is too small to change a 16-bit value. So the decay is added
# up, and is applied in larger steps, each of which shrinks a row by 2^-DECAY_BITS.
cdef enum:
    DECAY_BITS = 5
    # Decay is computed for only one token in this many, and is multiplied by this number. That
    # saves a table lookup for the other tokens.
    DECAY_STRIDE = 8


cdef class RowFinder:
    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil


cdef enum:
    INPUTS, OUTPUTS, NODES, MATRICES


# Where a thread finds the rows of one matrix.
cdef struct Homes:
    # These point to the shared matrix, and to the thread's copy of the matrix's hot rows.
    char *first[2]
    size_t copied  # The matrix's first `copied` rows are hot.


# A tier is consecutive hot rows of one matrix, which are merged after every `period` pieces.
# training/engine/hot_rows.py plans the tiers.
cdef struct Tier:
    char *shared  # These are the rows in the shared matrix.
    char *own  # These are the thread's copies, which the thread trains.
    char *base  # These are the rows as they were when they were last copied.
    int64_t rows, period
    bint is_input


@cython.final
cdef class SharedRows(RowFinder):
    cdef Homes homes[MATRICES]
    cdef uint32_t row_bytes


cdef class Worker(Sink):
    cdef char padding[128]  # This keeps other threads' data off this object's cache lines.
    cdef readonly object weights
    cdef RowFinder rows
    cdef Buffers buffers
    cdef size_t row_bytes

    cdef int64_t[::1] begun, alarms
    cdef int64_t heeded  # The worker stops if an alarm bit in this mask is set.
    # `begun[0]` is the threads' shared count of the pieces that they have begun. A worker counts
    # its own pieces in `uncounted`, and adds them to the shared count whenever there are
    # `pieces_per_count` of them. `Worker.train` describes `first`.
    cdef int64_t first, uncounted, pieces_per_count
    cdef double first_alpha, alpha_step

    cdef readonly object hot_rows
    cdef Tier *tiers
    cdef int tier_count
    cdef float share  # A merge adds this share of a copy's change to the shared row.
    cdef int64_t pieces_since_fetch, shortest_period

    cdef bint is_scaled  # If false, the worker uses plain SGD, and the arrays below are not set.
    cdef const float[::1] input_rates, output_rates, decay
    cdef const float[:, :] column_rates
    cdef float decay_step
    # The decay that has not been applied yet, as a number of calls of `shrink_word`, with 24
    # fraction bits. It is an integer, so that the sum is the same on every CPU.
    cdef int64_t decay_owed
    cdef bint has_decay, has_own_outputs

    # This is added to the words' scores. NCE learns it, and negative sampling keeps it fixed.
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
    """Adds a word's weight decay to a running total that all words share.

    Whenever the total amounts to one call of `shrink_word`, that call is made for the current word.
    The chance that a word triggers the call is in proportion to what the word has added. So on
    average each word gets its own amount of decay.
    """
    worker.decay_owed += <int64_t>(worker.decay_step * worker.decay[word])
    while worker.decay_owed >> 24:
        worker.decay_owed -= 1 << 24
        worker.shrink_word(word)
