"""Generates random walks with the bias of node2vec. docs/methods.md explains the method.

An edge is identified by its index in the sorted adjacency lists. Edges are drawn by inverse-CDF
sampling on integer weights. A node's mass is the sum of the integer weights of its edges, and each
weight is 1 in an unweighted graph. A random integer below the mass selects the edge in whose range
of the cumulative weights it falls.

The bias is applied by rejection sampling: an edge is proposed by its weight alone, and is accepted
with a probability that is proportional to its bias factor.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.cap cimport __builtin_prefetch
from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.random cimport below, mix, next_random

cdef enum:
    IN_TURN = 32  # This many walks advance in turn, so that their cache misses overlap.
    FEWEST_TRIES = 8
    NO_EDGE = -1


cdef struct Walk:
    uint64_t random
    uint32_t *last  # This points to the walk's current node in the output array.
    int64_t length, rejections
    int64_t proposal


@cython.final
cdef class Walker:
    """Generates node2vec walks. A walker is immutable, so all threads can share it."""

    cdef const int64_t[::1] starts
    cdef const uint32_t[::1] neighbors, bounds
    cdef bint is_weighted, is_biased
    cdef int64_t most_neighbors
    # An edge's bias factor is `back` (1 / p) if the edge leads to the previous node, 1 if it leads
    # to a neighbour of the previous node, and otherwise `away` (1 / q).
    cdef double back, away
    cdef double lowest, highest  # These are the minimum and the maximum of 1 and `away`.

    def __init__(self, starts, neighbors, bounds, double p, double q):
        """Takes the graph's adjacency lists as CSR arrays, and node2vec's parameters p and q.

        `bounds` has the cumulative integer weights of each node's edges. It is empty if the graph
        is unweighted.
        """
        self.starts = starts
        self.neighbors = neighbors
        self.bounds = bounds
        self.is_weighted = len(bounds) > 0
        self.is_biased = p != 1 or q != 1
        self.most_neighbors = np.diff(starts).max()
        self.back = 1 / p
        self.away = 1 / q
        self.lowest = min(self.away, 1.0)
        self.highest = max(self.away, 1.0)

    def walks(self, const uint32_t[::1] origins, const int64_t[::1] numbers, uint64_t seed,
              int64_t length):
        """Returns an array with one walk in each row, padded with at least one LINE_END id.

        Args:
            origins: The start node of each walk. A node without outgoing edges gives an empty walk.
            numbers: A number for each walk. The walk's random choices depend only on this number
                and on `seed`.
            length: The largest number of nodes in a walk.
        """
        rows = np.full((origins.shape[0], length + 1), LINE_END_ID, np.uint32)
        cdef uint32_t[:, ::1] nodes = rows
        cdef int64_t[::1] near = np.empty(self.most_neighbors + 1, np.int64)
        cdef Walk[IN_TURN] walks
        cdef Py_ssize_t row = 0, active = 0
        with nogil:
            while row < origins.shape[0] or active:
                if row < origins.shape[0] and active < IN_TURN:
                    if self.degree(origins[row]):
                        nodes[row, 0] = origins[row]
                        walks[active] = Walk(mix(seed + mix(numbers[row])), &nodes[row, 0], 1, 0, 0)
                        active += 1
                    row += 1
                else:
                    active = self.propose_all(walks, active, length)
                    self.decide_all(walks, active, &near[0])
        return rows

    cdef Py_ssize_t propose_all(self, Walk *walks, Py_ssize_t active,
                                int64_t length) noexcept nogil:
        """Removes the finished walks, and proposes an edge by weight for each remaining walk.

        Returns the number of remaining walks.
        """
        cdef Py_ssize_t i = 0
        cdef Walk *walk
        cdef uint32_t node
        while i < active:
            walk = walks + i
            node = walk.last[0]
            if walk.length == length or not self.degree(node):
                active -= 1
                walks[i] = walks[active]
                continue
            walk.proposal = self.edge_at(node, below(next_random(&walk.random), self.mass(node)))
            __builtin_prefetch(&self.neighbors[walk.proposal])
            i += 1
        return active

    cdef void decide_all(self, Walk *walks, Py_ssize_t active, int64_t *near) noexcept nogil:
        cdef Py_ssize_t i
        cdef Walk *walk
        cdef int64_t edge
        for i in range(active):
            walk = walks + i
            edge = self.biased(walk, near) if self.is_biased and walk.length > 1 else walk.proposal
            if edge == NO_EDGE:
                walk.rejections += 1
                continue
            walk.last += 1
            walk.last[0] = self.neighbors[edge]
            walk.length += 1
            walk.rejections = 0
            __builtin_prefetch(&self.starts[walk.last[0]])

    cdef inline int64_t biased(self, Walk *walk, int64_t *near) noexcept nogil:
        """Accepts or rejects the proposal. Returns the edge to take, or NO_EDGE to try again."""
        cdef uint32_t previous = (walk.last - 1)[0], node = walk.last[0]
        cdef uint32_t proposed = self.neighbors[walk.proposal]
        cdef int64_t way_back = NO_EDGE
        cdef double top = self.highest
        # After this many rejections, the tries have cost about as much as a direct draw.
        if walk.rejections > FEWEST_TRIES + min(self.degree(previous), self.degree(node)) // 2:
            return self.exact(walk, near)
        # If `back` exceeds `highest`, the return edge's factor above `highest` is sampled as a
        # separate outcome. Raising the rejection bound to `back` for all edges would reject most
        # proposals.
        if self.back > top:
            way_back = self.edge_to(node, previous)
        if way_back != NO_EDGE:
            top += (self.back - top) * self.share(node, way_back) / self.mass(node)
        cdef double factor, height = uniform(&walk.random) * top
        if height >= self.highest:
            return way_back
        if proposed == previous:
            factor = self.back
        elif height < self.lowest:
            return walk.proposal
        else:
            factor = self.away if self.edge_to(previous, proposed) == NO_EDGE else 1
        return walk.proposal if height < factor else NO_EDGE

    cdef int64_t exact(self, Walk *walk, int64_t *near) noexcept nogil:
        """Draws the next edge directly, without rejection sampling.

        The time grows with the smaller of the degrees of the current and the previous node. An edge
        is "near" if it leads to the previous node or to one of that node's neighbours.
        """
        cdef uint32_t previous = (walk.last - 1)[0], node = walk.last[0]
        cdef int64_t i, count = self.list_near(previous, node, near)
        cdef int64_t far_mass = self.mass(node)
        cdef double total = 0
        for i in range(count):
            far_mass -= self.share(node, near[i])
            total += self.near_weight(previous, node, near[i])
        cdef double left = uniform(&walk.random) * (total + far_mass * self.away)
        for i in range(count):
            left -= self.near_weight(previous, node, near[i])
            if left < 0:
                return near[i]
        if not far_mass:  # Only rounding can lead here.
            return NO_EDGE
        cdef int64_t point = below(next_random(&walk.random), far_mass)
        # `point` was drawn among the far edges only. Map it to the node's whole mass by stepping
        # over the near edges' weights.
        for i in range(count):
            if self.mass_before(node, near[i]) <= point:
                point += self.share(node, near[i])
        return self.edge_at(node, point)

    cdef int64_t list_near(self, uint32_t previous, uint32_t node, int64_t *near) noexcept nogil:
        """Fills `near` with the node's near edges in ascending order, and returns their count."""
        cdef int64_t at, edge, count = 0
        if self.degree(node) <= self.degree(previous):
            for edge in range(self.starts[node], self.starts[node + 1]):
                near[count] = edge
                count += self.edge_to(previous, self.neighbors[edge]) != NO_EDGE
        else:
            for at in range(self.starts[previous], self.starts[previous + 1]):
                near[count] = self.edge_to(node, self.neighbors[at])
                count += near[count] != NO_EDGE
        edge = self.edge_to(node, previous)
        if edge == NO_EDGE:
            return count
        at = count
        while at and near[at - 1] > edge:
            near[at] = near[at - 1]
            at -= 1
        near[at] = edge
        return count + 1

    cdef inline double near_weight(self, uint32_t previous, uint32_t node,
                                   int64_t edge) noexcept nogil:
        return self.share(node, edge) * (self.back if self.neighbors[edge] == previous else 1)

    cdef inline int64_t degree(self, uint32_t node) noexcept nogil:
        return self.starts[node + 1] - self.starts[node]

    cdef inline int64_t mass(self, uint32_t node) noexcept nogil:
        return 0xffffffffLL if self.is_weighted else self.degree(node)

    cdef inline int64_t mass_before(self, uint32_t node, int64_t edge) noexcept nogil:
        if not self.is_weighted:
            return edge - self.starts[node]
        return self.bounds[edge - 1] if edge > self.starts[node] else 0

    cdef inline int64_t share(self, uint32_t node, int64_t edge) noexcept nogil:
        return self.bounds[edge] - self.mass_before(node, edge) if self.is_weighted else 1

    cdef inline int64_t edge_at(self, uint32_t node, int64_t point) noexcept nogil:
        """Returns the edge whose range of the node's cumulative weights contains `point`."""
        cdef int64_t first = self.starts[node]
        if not self.is_weighted:
            return first + point
        return first + first_at_least(&self.bounds[first], self.degree(node), point + 1)

    cdef inline int64_t edge_to(self, uint32_t node, uint32_t other) noexcept nogil:
        cdef int64_t edge = self.starts[node]
        if not self.degree(node):
            return NO_EDGE
        edge += first_at_least(&self.neighbors[edge], self.degree(node), other)
        return edge if self.neighbors[edge] == other else NO_EDGE


cdef inline int64_t first_at_least(const uint32_t *values, int64_t count,
                                   uint32_t wanted) noexcept nogil:
    """Returns the index of the first value that is at least `wanted`, or else the last index.

    The values must be sorted. The binary search has no branch that depends on the values.
    """
    cdef int64_t half, first = 0
    while count > 1:
        half = count >> 1
        first += half & -<int64_t>(values[first + half - 1] < wanted)
        count -= half
    return first


cdef inline double uniform(uint64_t *state) noexcept nogil:
    return <int64_t>(next_random(state) >> 11) * (1.0 / 9007199254740992.0)
