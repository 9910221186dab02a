"""Builds a graph's sorted adjacency lists as CSR arrays, and computes sums over neighbours.

The neighbours of node n are members[starts[n]:starts[n + 1]].
"""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t

from w2vcli._native.ids cimport UNKNOWN_ID


def append_to_lists(const uint32_t[:] owners, const uint32_t[:] members, const float[:] weights,
                    int64_t[::1] ends, uint32_t[::1] all_members, float[::1] all_weights):
    """Adds edges to the adjacency lists. Edge i leads from owners[i] to members[i].

    The edge's target is stored in `all_members`, and its weight, weights[i], in `all_weights`.

    `ends` has each node's next free position in `all_members` and `all_weights`, and is advanced.
    In an unweighted graph, both arrays of weights are empty.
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
    """Merges the repeated neighbours in each sorted list, in place, and sums their weights.

    Each list's cumulative weights are written to `bounds`, scaled to end at 2^32 - 1. `bounds` may
    share its memory with `weights`. In an unweighted graph, `weights` is empty.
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
    """Adds the weighted sum of each node's neighbours' vectors to that node's row of `sums`.

    Args:
        bounds: The cumulative weights from `merge_repeats`. If it is empty, every weight is 1.
        both_ways: Whether each edge is also followed backward.
        source_rows: Each node's row in `source`, or UNKNOWN to ignore the node as a neighbour.
        source: The vectors that are summed.
        sum_rows: Each node's row in `sums` and `totals`, or UNKNOWN if the node needs no sum.
        totals: The weights that go into each sum are added to this array.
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
    """Propagates values one step along the edges, separately for each row of `before`.

    Both matrices have a column for each node. A node's value in `before`, times the node's entry in
    `weights`, is added to the values of all its neighbours in `after`.
    """
    cdef Py_ssize_t row, node, at
    cdef float value
    with nogil:
        for row in range(before.shape[0]):
            for node in range(before.shape[1]):
                if before[row, node]:
                    value = before[row, node] * weights[node]
                    for at in range(starts[node], starts[node + 1]):
                        after[row, members[at]] += value
