"""Builds the sorted lists of neighbours that walks follow. They are CSR arrays."""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t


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
