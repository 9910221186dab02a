"""Builds the tables that have an entry for each word: the alias table and the Huffman paths."""

import numpy as np

from libc.stdint cimport int64_t, uint32_t


def alias_table(probabilities):
    """Returns a row for each cell: its own word's share out of 2^32, and the other word."""
    cdef double[::1] mass = probabilities * len(probabilities)
    cdef Py_ssize_t words = mass.shape[0], cell, small = 0, large = words
    cdef uint32_t[:, ::1] table = np.empty((words, 2), np.uint32)
    cdef uint32_t[::1] stacks = np.empty(words, np.uint32)  # small cells left, large ones right
    cdef uint32_t donor
    for cell in range(words):
        table[cell, 0], table[cell, 1] = 0, cell
        if mass[cell] < 1:
            stacks[small] = cell
            small += 1
        else:
            large -= 1
            stacks[large] = cell
    while small and large < words:
        small -= 1
        cell, donor = stacks[small], stacks[large]
        table[cell, 0], table[cell, 1] = <uint32_t>(mass[cell] * 4294967296.0), donor
        mass[donor] = (mass[donor] + mass[cell]) - 1
        if mass[donor] < 1:
            large += 1
            stacks[small] = donor
            small += 1
    return np.asarray(table)


def huffman_paths(counts):
    """Returns each word's path from the root as CSR arrays. A step is 2 * node + label.

    Node 0 is the root. Stored models rely on the same counts always giving the same tree.
    """
    cdef Py_ssize_t words = len(counts), leaf = 0, inner = words, made, child, word, at
    cdef Py_ssize_t root = 2 * words - 2
    cdef int64_t[::1] rarest_first = np.argsort(-counts, kind="stable")[::-1].astype(np.int64)
    cdef int64_t[::1] weight = np.concatenate([counts, np.zeros(words - 1, np.int64)])
    cdef uint32_t[::1] step = np.zeros(root + 1, np.uint32)  # the step that leads to each node
    depths = np.zeros(root + 1, np.int64)
    cdef int64_t[::1] depth = depths
    cdef int label

    # Inner nodes are made in order of weight, so two queues do the work of a heap.
    for made in range(words, root + 1):
        for label in range(2):
            if leaf < words and (inner == made or weight[rarest_first[leaf]] <= weight[inner]):
                child = rarest_first[leaf]
                leaf += 1
            else:
                child = inner
                inner += 1
            weight[made] += weight[child]
            step[child] = 2 * (root - made) + label
    for child in range(root - 1, -1, -1):
        depth[child] = depth[root - (step[child] >> 1)] + 1

    cdef int64_t[::1] starts = np.concatenate([[0], np.cumsum(depths[:words])])
    cdef uint32_t[::1] paths = np.empty(starts[words], np.uint32)
    for word in range(words):
        child = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            paths[at] = step[child]
            child = root - (step[child] >> 1)
    return np.asarray(starts), np.asarray(paths)
