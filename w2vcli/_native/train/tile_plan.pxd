cimport cython
from libc.stdint cimport int16_t, int64_t, uint32_t, uint64_t

from w2vcli._native.train.kernel cimport Buffers, w2v_piece, w2v_tile
from w2vcli._native.train.pieces cimport PieceReader


@cython.final
cdef class TilePlanner:
    cdef char padding[128]
    cdef Buffers buffers
    cdef PieceReader reader
    cdef const uint32_t[:, ::1] alias
    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] paths
    cdef int window, negative
    cdef bint cbow, fixed_window, tree
    cdef int64_t slices, slice_step, piece_step
    cdef int16_t *pair_weights
    cdef int *reach_weights
    cdef int most_positions, most_outputs

    # `count_fitting` counts words here, by their id modulo 1024, and resets the counts to 0.
    cdef unsigned char repeats[1024]
    cdef uint64_t random
    cdef w2v_piece piece
    # This holds the id of the word at each position, then the ids of the noise words, and then the
    # ids of the tree's nodes.
    cdef uint32_t *words
    cdef int positions, windows, noise, nodes
    cdef int64_t predictions, scores
    cdef char more_padding[128]

    cdef int plan(self, int64_t piece, uint64_t seed) except -1 nogil
    cdef void add_lines(self) noexcept nogil
    cdef int count_fitting(self, int first, int step, int most, int repeats) noexcept nogil
    cdef w2v_tile *add_tile(self, int first, int count, int step, int noise) noexcept nogil
    cdef void plan_cbow(self) noexcept nogil
    cdef void plan_skip_gram(self, int first, int count) noexcept nogil
    cdef void plan_paths(self, int first, int count) noexcept nogil
    cdef void list_nodes(self) noexcept nogil
    cdef void count_steps(self, int weight, int pairs, int targets, int *steps,
                          int *noise) noexcept nogil
