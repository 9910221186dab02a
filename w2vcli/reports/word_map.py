"""Draws words and their neighbours on their first two principal components."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from w2vcli.analysis.queries.neighbors import near_each
from w2vcli.basics.arrays import Floats
from w2vcli.model.vectors import Vectors
from w2vcli.reports.canvas import new_figure, styled
from w2vcli.reports.labels import render_labelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@styled()
def draw_words(vectors: Vectors, asked: Vectors, count: int, format: str) -> bytes:
    """Returns a map of some words and their neighbours, as the bytes of an image file.

    Args:
        vectors: The vectors in which to look for neighbours.
        asked: The words that the user asked for, with their vectors. Each of these words is drawn
            larger than its neighbours. A word and its neighbours have the same colour.
        count: The number of neighbours for each word, which may be 0.
        format: The image format, such as "svg" or "png".
    """
    groups = {word: group for group, word in enumerate(asked.words)}
    for group, ranking in enumerate(near_each(vectors, asked, count) if count else []):
        for word, _ in ranking:
            groups.setdefault(word, group)
    colours = [f"C{group % 10}" for group in groups.values()]
    side = max(7.0, 1.1 * len(groups) ** 0.5)
    axes = new_figure(1.3 * side, side).add_subplot()
    plane = scatter_flat(axes, vectors.of_words(list(groups)).unit(), colours, len(asked))
    return render_labelled(axes, list(groups), plane, colours, len(asked), format)


def scatter_flat(
    axes: "Axes", unit: Floats, colours: list[str], large: int, hollow: Sequence[bool] = ()
) -> Floats:
    """Draws vectors as points on their first two principal components, and returns the coordinates.

    Args:
        axes: The axes to draw on.
        unit: The vectors, one in each row.
        colours: The colour of each point.
        large: How many points, counted from the first, are drawn larger.
        hollow: Whether each point is drawn as an outline. By default all points are filled.
    """
    plane = flattened(unit)
    sizes = [60 if place < large else 16 for place in range(len(plane))]
    faces = ["white" if is_hollow else colour for colour, is_hollow in zip_longest(colours, hollow)]
    axes.scatter(plane[:, 0], plane[:, 1], sizes, faces, edgecolors=colours)
    axes.margins(0.14)
    axes.set_axis_off()
    return plane


def flattened(rows: Floats) -> Floats:
    """Projects the rows onto their first two principal components.

    If there is only one row or one column, the second coordinate is 0.
    """
    centred = rows - rows.mean(axis=0)
    plane = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    return np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))
