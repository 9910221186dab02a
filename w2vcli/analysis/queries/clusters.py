"""Clusters words by k-means, in the same way as the original word2vec's -classes option."""

import numpy as np

from w2vcli.basics.arrays import Floats, Ints, row_slices
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import OnShare
from w2vcli.model.vectors import normalize

ROUNDS = 10


def k_means(matrix: Floats, classes: int, on_progress: OnShare = lambda share: None) -> Ints:
    """Returns the cluster number of each row of `matrix`, for at most `classes` clusters.

    Row i starts in cluster i % classes, so the result is deterministic. Each round scales the
    centroids to length 1, and assigns every row to the centroid with the largest dot product.
    """
    classes = min(classes, len(matrix))
    labels = np.arange(len(matrix)) % classes
    for done in range(ROUNDS):
        on_progress(done / ROUNDS)
        # A cluster that has lost all its rows stays empty.
        live, members = CSR(np.arange(len(matrix) + 1), labels.astype(np.uint32)).transposed()
        centroids = np.zeros((len(live), matrix.shape[1]), np.float32)
        normalize(members.add_rows(matrix, centroids))
        for rows in row_slices(len(matrix), classes, 1 << 22):
            labels[rows] = live[(matrix[rows] @ centroids.T).argmax(axis=1)]
    return labels
