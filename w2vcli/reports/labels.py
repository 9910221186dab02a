"""Labels the points of a plot with words, avoiding overlaps and choosing fonts for any script."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from w2vcli.errors import warn
from w2vcli.reports.canvas import render
from w2vcli.reports.fonts import families_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Annotation

LONGEST_LABEL = 40
# A label may be placed at these distances (in typographic points) and angles from its point. The
# nearest places are preferred.
RADII = (5, 14, 26, 40, 58, 80, 110)
ANGLES = np.radians([0, 180, 45, 315, 135, 225, 90, 270, 20, 340, 160, 200])


def render_labelled(
    axes: "Axes",
    words: list[str],
    points: NDArray[np.floating],
    colours: list[str],
    large: int,
    format: str,
    obstacles: Sequence[NDArray[np.floating]] = (),
) -> bytes:
    """Labels the points with words, and returns the figure as the bytes of an image file.

    Warns if a label has a character that is missing from all installed fonts. There is no warning
    for SVG, because the viewer picks the fonts.

    Args:
        axes: The axes on which the points have already been drawn.
        words: The label of each point.
        points: The x and y of each point, in data coordinates.
        colours: The colour of each label.
        large: How many labels, counted from the first, get a larger font.
        format: The image format, such as "svg" or "png".
        obstacles: Arrays of further points, such as points along an arrow. The labels avoid these
            points as well as `points`.
    """
    labels = list(map(_label, words))
    figure = cast("Figure", axes.figure)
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
        style: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
        style["family"] = [*families, "sans-serif"]
        texts = [
            axes.annotate(label, point, (0, 0), color=colour, size=14 if n < large else 10, **style)
            for n, (label, point, colour) in enumerate(zip(labels, points, colours, strict=True))
        ]
        _spread(axes, texts, np.vstack([points, *obstacles]))
        return render(figure, format)


def _label(word: str) -> str:
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in word)
    return shown if len(shown) <= LONGEST_LABEL else shown[: LONGEST_LABEL - 3] + "..."


def _spread(axes: "Axes", texts: list["Annotation"], taken: NDArray[np.floating]) -> None:
    """Moves each label to the nearest free place, or else to the place with the least overlap.

    `taken` has the points to avoid. A label that lands far from its point gets a line to the point.
    """
    per_point = axes.figure.dpi / 72
    points = axes.transData.transform([text.xy for text in texts])
    centres, halves = axes.transData.transform(taken), np.full(taken.shape, 2 * per_point)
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
