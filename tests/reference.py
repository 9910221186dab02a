"""Every objective in float64 NumPy: the loss, and the step that the kernel must make."""

import itertools
from typing import NamedTuple

import numpy as np

PANEL_OUTPUTS = 6


class Scaling(NamedTuple):
    """The scaled optimizer: the rates of the rows and columns of each side, and the offsets.

    With a tree, the nodes are further outputs. `offsets` has a number for each output.
    """

    rows: np.ndarray
    columns: np.ndarray
    offsets: np.ndarray | None = None

    def offsets_of(self, outputs):
        return 0 if self.offsets is None else self.offsets[outputs]

    def add(self, side, matrix, rows, changes):
        """Adds gradient steps to rows of the inputs (side 0) or the outputs (side 1)."""
        np.add.at(matrix, rows, self.rows[side][rows][..., None] * self.columns[side] * changes)


def plain_sgd(matrix):
    return Scaling(np.ones((2, len(matrix))), np.ones((2, matrix.shape[1])))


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
    matrix,
    inputs,
    outputs,
    labels,
    offsets,
    alpha,
    average=False,
    unit_inputs=False,
    softmax=False,
    rates=None,
):
    """Returns the matrix after one block, the loss, and the offsets' pull."""
    matrix, labels, offsets = (np.array(a, np.float64) for a in (matrix, labels, offsets))
    loss_of, errors_of = (
        (softmax_loss, softmax_errors) if softmax else (logistic_loss, logistic_errors)
    )
    scaling = Scaling([rates[0]] * 2, rates[1]) if rates else plain_sgd(matrix)
    width = len(outputs) if softmax else PANEL_OUTPUTS
    mean, mean_change, loss, pull = matrix[inputs].mean(axis=0, keepdims=True), 0, 0, 0
    for first in range(0, len(outputs), width):
        panel = slice(first, first + width)
        hidden, rows = mean if average else matrix[inputs], matrix[outputs[panel]]
        errors = errors_of(hidden, rows, labels[panel], offsets[panel])
        loss += loss_of(hidden, rows, labels[panel], offsets[panel])
        pull += errors.sum()
        scaling.add(1, matrix, outputs[panel], alpha * errors.T @ hidden)
        if average:
            mean_change += alpha * errors @ rows
        else:
            scaling.add(0, matrix, inputs, alpha * errors @ rows)
    if average:
        scaling.add(0, matrix, inputs, mean_change)
    if unit_inputs:
        matrix[inputs] /= np.linalg.norm(matrix[inputs], axis=1, keepdims=True)
    return matrix, loss, pull


def pair_weights(distances, settings):
    """The chance that a window's random radius reaches each distance."""
    window = settings.window
    chances = 1 if settings.fixed_window else (window + 1 - distances) / window
    return np.where((distances > 0) & (distances <= window), chances, 0)


def weighted_step(matrices, hidden, outputs, labels, weights, alpha, scaling=None):
    """Takes one exact step. Each hidden row is the mean of a list of inputs. Returns the loss."""
    means = np.array([matrices[0][rows].mean(axis=0) for rows in hidden])
    targets = matrices[1][outputs]
    scaling = scaling or plain_sgd(matrices[0])
    scores = means @ targets.T + scaling.offsets_of(outputs)
    errors = alpha * weights * logistic_errors(means, targets, labels, scaling.offsets_of(outputs))
    scaling.add(1, matrices[1], outputs, errors.T @ means)
    for rows, change in zip(hidden, errors @ targets, strict=True):
        scaling.add(0, matrices[0], rows, change)
    return (weights * np.logaddexp(0, np.where(labels, -scores, scores))).sum()


def train_tiles(matrices, plan, settings, alpha, scaling=None):
    """Returns the input and output matrices after the tiles of a planned piece, and the loss."""
    matrices = matrices.copy()
    lists = (np.array(plan[name]) for name in ("words", "before", "after"))
    train = cbow_tiles if settings.cbow else skip_gram_tiles
    return matrices, train(
        matrices, plan, *lists, settings, alpha, scaling or plain_sgd(matrices[0])
    )


def own_outputs(plan, words, position, settings):
    """Returns the target at a position, or the nodes on its path, or both; and their labels."""
    path = range(*plan["paths"][position : position + 2]) if settings.traits.tree else []
    places = [position] * settings.traits.noise + [*path]
    return words[places], np.array([at == position or plan["labels"][at] > 0 for at in places])


def skip_gram_tiles(matrices, plan, words, before, after, settings, alpha, scaling):
    loss = 0
    for tile in plan["tiles"]:
        noise = words[tile["first_noise"] :][: tile["noise"]]
        inputs = tile["first"] + np.arange(tile["count"])
        distances = np.arange(len(before)) - inputs[:, None]
        in_line = (distances <= after[inputs, None]) & (-distances <= before[inputs, None])
        pairs = in_line * pair_weights(abs(distances), settings)
        targets = tile["first_target"] + tile["step"] * np.arange(tile["targets"])
        if len(noise):
            share = settings.negative / (tile["step"] * len(noise))
            counts = (words[: len(before), None] != noise) | (not settings.traits.learns_pmi)
            labels = np.arange(len(targets) + len(noise)) < len(targets)
            outputs = [*words[targets], *noise]
            weights = np.hstack([pairs[:, targets], share * pairs @ counts])
        else:
            ends = np.array(plan["paths"])[[*targets, targets[-1] + 1]]
            nodes = slice(ends[0], ends[-1])
            outputs, labels = words[nodes], np.array(plan["labels"][nodes]) > 0
            weights = pairs[:, np.repeat(targets, np.diff(ends))]
        loss += weighted_step(
            matrices, words[inputs, None], outputs, labels, weights, alpha, scaling
        )
    return loss


def cbow_tiles(matrices, plan, words, before, after, settings, alpha, scaling):
    """A window moves its target and its inputs just before the next one of its run is begun."""
    (inputs, outputs), loss, unfinished = matrices, 0, []
    for tile in [*plan["tiles"], plan["tiles"][0] | {"count": 0}]:
        noise = words[tile["first_noise"] :][: tile["noise"]]
        noise_rows, begun = outputs[noise], []
        centres = plan["centres"][tile["first"] :: tile["step"]][: tile["count"]]
        for at, waiting in itertools.zip_longest(centres, unfinished):
            if waiting:
                context, own, mean, errors, from_noise = waiting
                scaling.add(0, inputs, context, errors @ outputs[own] + from_noise)
                scaling.add(1, outputs, own, np.outer(errors, mean))
            if at is not None:
                left, right = np.minimum((before[at], after[at]), tile["radius"])
                context = np.delete(words[at - left : at + right + 1], left)
                mean = inputs[context].mean(axis=0)
                own, labels = own_outputs(plan, words, at, settings)
                scores = [*noise_rows, *outputs[own]] @ mean + scaling.offsets_of([*noise, *own])
                counts = (noise != words[at]) | (not settings.traits.learns_pmi)
                labels, weights = np.append(0 * noise, labels), np.append(counts, np.ones(len(own)))
                begun.append((context, own, mean, scores, labels, weights))
        unfinished = []
        for context, own, mean, scores, labels, weights in begun:
            errors = alpha * weights * (labels - 1 / (1 + np.exp(-scores)))
            loss += (weights * np.logaddexp(0, np.where(labels, -scores, scores))).sum()
            of_noise, of_own = np.split(errors, [len(noise)])
            scaling.add(1, outputs, noise, np.outer(of_noise, mean))
            unfinished.append((context, own, mean, of_own, of_noise @ noise_rows))
    return loss


def expected_step(matrices, lines, noise, settings, alpha):
    """The original's change over these lines, as the mean over all radii and all draws of noise."""
    change, words = np.zeros_like(matrices), np.arange(len(noise))
    radii = [settings.window] if settings.fixed_window else range(1, settings.window + 1)
    for line, radius in itertools.product(lines, radii):
        for at, target in enumerate(line):
            if context := line[max(at - radius, 0) : at] + line[at + 1 : at + radius + 1]:
                hidden = [context] if settings.cbow else [[word] for word in context]
                weights = np.where(words == target, 1, settings.negative * noise)
                moved = matrices.copy()
                weighted_step(moved, hidden, words, words == target, weights, alpha / len(radii))
                change += moved - matrices
    return change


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


def contrastive_loss(firsts, seconds, temperature):
    """The rows are unit vectors. Row i of `firsts` must pick row i of `seconds`."""
    scores = firsts @ seconds.T / temperature
    return (np.logaddexp.reduce(scores, axis=1) - scores.diagonal()).sum()


def contrastive_step(matrix, halves, temperature, rates):
    """Returns the matrix after one batch, and the loss. `halves` has two lists of rows a text.

    A row moves by its rate times the gradient of its half's direction. Unlike the row's own
    gradient, that step does not shrink as the half grows, nor grow as the temperature falls.
    """
    matrix = np.array(matrix, np.float64)
    sides = list(zip(*halves, strict=True))
    sums = np.array([[matrix[half].sum(axis=0) for half in side] for side in sides])
    firsts, seconds = units = sums / np.linalg.norm(sums, axis=2, keepdims=True)
    errors = softmax_errors(firsts / temperature, seconds, np.eye(len(halves)), 0)
    pulls = np.array([errors @ seconds, errors.T @ firsts])
    pulls -= units * (pulls * units).sum(axis=2, keepdims=True)
    for side, side_pulls in zip(sides, pulls, strict=True):
        for half, pull in zip(side, side_pulls, strict=True):
            np.add.at(matrix, half, np.outer(rates[half], pull))
    return matrix, contrastive_loss(firsts, seconds, temperature)
