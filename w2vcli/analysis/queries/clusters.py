"""The original's k-means: centroids of length 1, the largest dot product, and a fixed start."""

import numpy as np

from w2vcli.basics.arrays import Floats, Ints, row_slices
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import OnShare
from w2vcli.model.vectors import normalize

ROUNDS = 10


def k_means(matrix: Floats, classes: int, on_progress: OnShare = lambda share: None) -> Ints:
    classes = min(classes, len(matrix))
    labels = np.arange(len(matrix)) % classes
    for done in range(ROUNDS):
        on_progress(done / ROUNDS)
        # A class that has been emptied stays empty.
        live, members = CSR(np.arange(len(matrix) + 1), labels.astype(np.uint32)).transposed()
        centroids = np.zeros((len(live), matrix.shape[1]), np.float32)
        normalize(members.add_rows(matrix, centroids))
        for rows in row_slices(len(matrix), classes, 1 << 22):
            labels[rows] = live[(matrix[rows] @ centroids.T).argmax(axis=1)]
    return labels
