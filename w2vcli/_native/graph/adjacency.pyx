"""Builds the sorted lists of neighbours that walks follow, as CSR arrays, and sums over them."""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t

from w2vcli._native.ids cimport UNKNOWN_ID


def append_to_lists(const uint32_t[:] owners, const uint32_t[:] members, const float[:] weights,
                    int64_t[::1] ends, uint32_t[::1] all_members, float[::1] all_weights):
    """Puts each member at the end of its owner's list. Empty arrays mean that nothing is weighted.
    """
    cdef Py_ssize_t i, place
    with nogil:
        for i in range(owners.shape[0]):
            place = ends[owners[i]]
            ends[owners[i]] += 1
            all_members[place] = members[i]
            if weights.shape[0]:
                all_weights[place] = weights[i]


def merge_repeats(int64_t[::1] starts, uint32_t[::1] members, const float[::1] weights,
                  uint32_t[::1] bounds):
    """Keeps one of each run of equal members, in place, and sums their weights.

    Each list's weights become running totals in `bounds`, scaled to end at 2^32 - 1. `bounds` may
    share its memory with `weights`.
    """
    cdef Py_ssize_t node, at, start, stop = 0, kept = 0
    cdef bint is_weighted = weights.shape[0] > 0
    cdef double total, so_far
    with nogil:
        for node in range(starts.shape[0] - 1):
            start, stop = stop, starts[node + 1]
            total = so_far = 0
            for at in range(start, stop if is_weighted else start):
                total += weights[at]
            for at in range(start, stop):
                if is_weighted:
                    so_far += weights[at]
                if at + 1 == stop or members[at + 1] != members[at]:
                    members[kept] = members[at]
                    if is_weighted:
                        bounds[kept] = <uint32_t>(so_far / total * UINT32_MAX)
                    kept += 1
            starts[node + 1] = kept


def add_neighbor_rows(const int64_t[::1] starts, const uint32_t[::1] members,
                      const uint32_t[::1] bounds, bint both_ways, const uint32_t[::1] source_rows,
                      const float[:, :] source, const uint32_t[::1] sum_rows, float[:, ::1] sums,
                      float[::1] totals):
    """Adds to each node's sum its neighbours' rows times their weights, and to its total those.

    `source_rows` and `sum_rows` give each node's row, or UNKNOWN to leave it out.
    """
    cdef Py_ssize_t node, at, way, column
    cdef uint32_t to, taken, before
    cdef float weight = 1
    cdef const float *row
    cdef float *total
    with nogil:
        for node in range(starts.shape[0] - 1):
            before = 0
            for at in range(starts[node], starts[node + 1]):
                if bounds.shape[0]:
                    weight = <float>(bounds[at] - before) / UINT32_MAX
                    before = bounds[at]
                for way in range(1 + both_ways):
                    to = sum_rows[members[at] if way else node]
                    taken = source_rows[node if way else members[at]]
                    if to != UNKNOWN_ID and taken != UNKNOWN_ID:
                        row, total = &source[taken, 0], &sums[to, 0]
                        totals[to] += weight
                        for column in range(sums.shape[1]):
                            total[column] += weight * row[column]


def spread(const int64_t[::1] starts, const uint32_t[::1] members, const float[::1] weights,
           const float[:, ::1] before, float[:, ::1] after):
    """In each row, adds each node's value times its weight to the values of its neighbours."""
    cdef Py_ssize_t row, node, at
    cdef float value
    with nogil:
        for row in range(before.shape[0]):
            for node in range(before.shape[1]):
                if before[row, node]:
                    value = before[row, node] * weights[node]
                    for at in range(starts[node], starts[node + 1]):
                        after[row, members[at]] += value
