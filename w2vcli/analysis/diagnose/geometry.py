"""Checks of how the vectors are distributed in space, each with a control for comparison."""

import math

import numpy as np

from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.queries.transform import center, whiten
from w2vcli.basics.arrays import Doubles, Floats, row_slices
from w2vcli.basics.parallel import interruptibly
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize

MOST_WORDS = 200_000  # Only this many of the first words are measured, to bound time and memory.
DIRECTIONS = 500
PROJECTIONS = 16
PROJECTED_WORDS = 20_000


def partition(model: Model) -> Check:
    """Checks that the partition function Z(c) is nearly the same for all unit vectors c.

    Z(c) is the sum of exp(v · c) over the output vectors v. Each figure is the share of directions
    c for which Z is within 10 % of its mean: `raw` for random directions, `centered` for the same
    directions and centred outputs, and `own_inputs` for the directions of input vectors.
    """
    outputs = (model.inputs if model.outputs is None else model.outputs)[:MOST_WORDS]
    random = np.random.default_rng(0)
    counts = model.vocabulary.counts[:MOST_WORDS]
    anywhere = _random_unit(random, DIRECTIONS, model.settings.size)
    own = normalize(model.inputs[random.choice(len(counts), DIRECTIONS, p=counts / counts.sum())])
    samples = {
        "raw": _relative_sums(outputs, anywhere),
        "centered": _relative_sums(center(outputs.copy(), None), anywhere),
        "own_inputs": _relative_sums(outputs, own),
    }
    figures = {name: float(np.mean(abs(sums - 1) <= 0.1)) for name, sums in samples.items()}
    reading = (
        "the partition function is within 10 % of its mean for {raw:.0%} of directions, and for "
        "{centered:.0%} after centring"
    )
    note = "hs has no output vectors, so the inputs are used" if model.outputs is None else None
    return Check(figures, reading.format(**figures), dict(samples), note)


def _relative_sums(outputs: Floats, directions: Floats) -> Doubles:
    """Returns Z(c) for each direction c, divided by the mean of Z over the directions."""
    logs = np.full(len(directions), -np.inf)
    for rows in row_slices(len(outputs), len(directions), 1 << 21):
        scores = outputs[rows] @ directions.T
        top = scores.max(axis=0)
        logs = np.logaddexp(logs, top + np.log(np.exp(scores - top).sum(axis=0)))
    sums: Doubles = np.exp(logs - logs.max())
    return sums / float(sums.mean())


def sphere(model: Model) -> Check:
    """Checks how evenly the input vectors, weighted by their counts, cover the unit sphere.

    The axes of a random orthonormal basis and their opposites give 2 * size directions. Each vector
    is assigned to the nearest direction, and the vectors of one direction form a cell. Each figure
    is the KL divergence of the cells' shares from a uniform distribution: for the `raw`, `centered`
    and `whitened` vectors, and for `random` vectors as a control.
    """
    inputs, counts = model.inputs[:MOST_WORDS], model.vocabulary.counts[:MOST_WORDS]
    random = np.random.default_rng(0)
    size = model.settings.size
    rotation = interruptibly(lambda: np.linalg.qr(random.standard_normal((size, size))))[0]
    rotation = rotation.astype(np.float32)

    def shares(matrix: Floats) -> Doubles:
        cells = np.empty(len(matrix), np.int64)
        for rows in row_slices(*matrix.shape):
            turned = matrix[rows] @ rotation
            cells[rows] = np.hstack([turned, -turned]).argmax(axis=1)
        return np.sort(np.bincount(cells, counts, 2 * size) / float(counts.sum()))[::-1]

    samples = {
        "raw": shares(inputs),
        "centered": shares(center(inputs.copy(), counts)),
        "whitened": shares(whiten(inputs.copy(), counts)),
        "random": shares(_random_unit(random, *inputs.shape)),
    }
    figures = {
        name: float(share[share > 0] @ np.log(share[share > 0] * 2 * size))
        for name, share in samples.items()
    }
    even = [
        name for name in ("raw", "centered", "whitened") if figures[name] < 1.15 * figures["random"]
    ]
    when = {"raw": "even without centring", "centered": "once centred", "whitened": "once whitened"}
    reading = (
        f"the vectors cover the sphere as evenly as random ones, {when[even[0]]}"
        if even
        else "the vectors crowd into part of the sphere, even once whitened"
    )
    return Check(figures, reading, dict(samples))


def projection(model: Model) -> Check:
    """Checks that the normalised input vectors have normally distributed projections.

    For vectors that are uniform on the sphere, the projection onto a random direction, multiplied
    by sqrt(size), is close to N(0, 1). The figures are the projections' variance, their excess
    kurtosis and their Kolmogorov-Smirnov distance from N(0, 1), averaged over several directions.
    """
    random = np.random.default_rng(0)
    size = model.settings.size
    unit = normalize(model.inputs[random.permutation(len(model.inputs))[:PROJECTED_WORDS]])
    directions = _random_unit(random, PROJECTIONS, size) * math.sqrt(size)
    values = (directions @ unit.T).astype(np.float64)
    control = (directions[0] @ _random_unit(random, *unit.shape).T).astype(np.float64)
    variances = np.maximum(values.var(axis=1), 1e-30)
    moments = ((values - values.mean(axis=1, keepdims=True)) ** 4).mean(axis=1)
    figures = {
        "variance_ratio": float(variances.mean()),
        "kurtosis": float((moments / variances**2).mean() - 3),
        "ks": float(np.mean([_distance_from_normal(row) for row in values])),
    }
    verdict = "close to" if figures["ks"] < 0.05 else "not"
    reading = f"projections are {verdict} the bell curve that a uniform sphere would give"
    return Check(figures, reading, {"model": values[0], "random": control})


def _distance_from_normal(values: Doubles) -> float:
    """Returns the Kolmogorov-Smirnov distance between the values and N(0, 1)."""
    normal = np.array(
        [0.5 * math.erfc(-value / math.sqrt(2)) for value in np.sort(values).tolist()]
    )
    steps = np.arange(len(values) + 1) / len(values)
    return float(max((steps[1:] - normal).max(), (normal - steps[:-1]).max()))


def _random_unit(random: np.random.Generator, rows: int, size: int) -> Floats:
    return normalize(random.standard_normal((rows, size), np.float32))
