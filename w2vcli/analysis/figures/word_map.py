"""Some words and their neighbours, on the plane that shows most of their spread."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from w2vcli.analysis.figures.canvas import new_figure, render, styled
from w2vcli.analysis.figures.fonts import families_for
from w2vcli.analysis.neighbors import near_each
from w2vcli.errors import warn
from w2vcli.vectors import Vectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

LONGEST_LABEL = 40
# Where a label may stand, in points from its word: rings, the nearest first.
RADII = (5, 14, 26, 40, 58, 80, 110)
ANGLES = np.radians([0, 180, 45, 315, 135, 225, 90, 270, 20, 340, 160, 200])


def draw_map(unit: Vectors, queries: Sequence[int], count: int, format: str) -> bytes:
    """`draw_words`, for words that are given as rows."""
    return draw_words(unit, unit.take(queries), count, format)


@styled()
def draw_words(vectors: Vectors, asked: Vectors, count: int, format: str) -> bytes:
    groups = {word: group for group, word in enumerate(asked.words)}
    for group, ranking in enumerate(near_each(vectors, asked, count) if count else []):
        for word, _ in ranking:
            groups.setdefault(word, group)
    labels = list(map(_label, groups))
    colours = [f"C{group % 10}" for group in groups.values()]
    unit = vectors.of_words(list(groups)).unit()
    centred = unit - unit.mean(axis=0)
    plane = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    plane = np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))

    side = max(7.0, 1.1 * len(groups) ** 0.5)
    figure = new_figure(1.3 * side, side)
    axes = figure.add_subplot()
    sizes = [60 if place < len(asked) else 16 for place in range(len(groups))]
    axes.scatter(plane[:, 0], plane[:, 1], sizes, colours)
    axes.margins(0.14)
    axes.set_axis_off()
    families, missing = families_for("".join(labels))
    if missing and format != "svg":
        warn(
            f"no installed font has {''.join(sorted(missing)[:5])!r}; for Chinese, install Noto "
            "Sans CJK (apt install fonts-noto-cjk), or write an .svg"
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        texts = [
            axes.annotate(
                label,
                point,
                (0, 0),
                textcoords="offset points",
                ha="center",
                va="center",
                color=colour,
                family=[*families, "sans-serif"],
                size=14 if place < len(asked) else 10,
            )
            for place, (label, point, colour) in enumerate(zip(labels, plane, colours, strict=True))
        ]
        _spread(axes, texts)
        return render(figure, format)


def _label(word: str) -> str:
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in word)
    return shown if len(shown) <= LONGEST_LABEL else shown[: LONGEST_LABEL - 3] + "..."


def _spread(axes: "Axes", texts: list["Annotation"]) -> None:
    """Moves each label to the nearest place that is free, with a line back if that is far."""
    per_point = axes.figure.dpi / 72
    points = axes.transData.transform([text.xy for text in texts])
    centres, halves = points.copy(), np.full(points.shape, 2 * per_point)  # the markers
    directions = np.tile(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), (len(RADII), 1))
    radii = np.repeat(RADII, len(ANGLES))[:, None] * per_point
    for text, point in zip(texts, points, strict=True):
        half = np.array(text.get_window_extent().size) / 2 + per_point
        places = point + directions * radii + np.clip(2 * directions, -1, 1) * half
        overlaps = (half + halves - abs(places[:, None] - centres)).clip(0).prod(axis=2).sum(axis=1)
        outside = ((places < half) | (places + half > axes.figure.bbox.size)).any(axis=1)
        choice = np.argmin(overlaps + 1e9 * outside)
        text.xyann = tuple((places[choice] - point) / per_point)
        centres, halves = np.vstack([centres, places[choice]]), np.vstack([halves, half])
        if choice >= len(ANGLES):
            end = point + directions[choice] * radii[choice]
            line = axes.transData.inverted().transform([point, end])
            axes.plot(
                *line.T, color=text.get_color(), lw=0.5, alpha=0.6, scalex=False, scaley=False
            )
