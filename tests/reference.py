"""Every objective in float64 NumPy: the loss, and the step that the kernel must make."""

import numpy as np

PANEL_OUTPUTS = 6


def logistic_loss(hidden, outputs, labels, offsets):
    z = hidden @ outputs.T + offsets
    return np.logaddexp(0, np.where(labels, -z, z)).sum()


def logistic_errors(hidden, outputs, labels, offsets):
    return labels - np.exp(-np.logaddexp(0, -(hidden @ outputs.T + offsets)))


def softmax_loss(hidden, outputs, labels, offsets):
    scores = hidden @ outputs.T
    return (np.logaddexp.reduce(scores, axis=1) - scores @ labels).sum()


def softmax_errors(hidden, outputs, labels, offsets):
    scores = hidden @ outputs.T
    return labels - np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def update(
    matrix, inputs, outputs, labels, offsets, alpha, average=False, unit_inputs=False, softmax=False
):
    """Returns the matrix after one block, the loss, and the offsets' pull."""
    matrix, labels, offsets = (np.array(a, np.float64) for a in (matrix, labels, offsets))
    loss_of, errors_of = (
        (softmax_loss, softmax_errors) if softmax else (logistic_loss, logistic_errors)
    )
    width = len(outputs) if softmax else PANEL_OUTPUTS
    mean, mean_change, loss, pull = matrix[inputs].mean(axis=0, keepdims=True), 0, 0, 0
    for first in range(0, len(outputs), width):
        panel = slice(first, first + width)
        hidden, rows = mean if average else matrix[inputs], matrix[outputs[panel]]
        errors = errors_of(hidden, rows, labels[panel], offsets[panel])
        loss += loss_of(hidden, rows, labels[panel], offsets[panel])
        pull += errors.sum()
        np.add.at(matrix, outputs[panel], alpha * errors.T @ hidden)
        if average:
            mean_change += alpha * errors @ rows
        else:
            np.add.at(matrix, inputs, alpha * errors @ rows)
    if average:
        np.add.at(matrix, inputs, mean_change)
    if unit_inputs:
        matrix[inputs] /= np.linalg.norm(matrix[inputs], axis=1, keepdims=True)
    return matrix, loss, pull


def ngrams(word, shortest, longest):
    marked = f"<{word}>"
    runs = (
        marked[start : start + length]
        for start in range(len(marked))
        for length in range(shortest, min(longest, len(marked) - start) + 1)
        if length > 1 or 0 < start < len(marked) - 1
    )
    return [] if word == "</s>" else list(runs)


def ngram_hash(ngram):
    value = 2166136261
    for byte in ngram.encode():
        value = (value ^ (byte | 0xFFFFFF00 if byte > 127 else byte)) * 16777619 % 2**32
    return value


def buckets(word, shortest, longest, count):
    return [ngram_hash(ngram) % count for ngram in ngrams(word, shortest, longest)]
