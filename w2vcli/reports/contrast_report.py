"""The HTML report of `contrast`, which shows how words' contexts differ between corpus slices.

A slice is a group of documents, such as those of one year.
"""

import math
from html import escape
from itertools import pairwise

import numpy as np

from w2vcli.analysis.contrast.findings import Difference, InSlice
from w2vcli.analysis.contrast.slices import Slice
from w2vcli.basics.arrays import Floats
from w2vcli.model.vectors import normalize
from w2vcli.reports import html_page
from w2vcli.reports.canvas import CONTROL_COLOUR, new_figure, styled
from w2vcli.reports.html_page import shown
from w2vcli.reports.labels import render_labelled
from w2vcli.reports.word_map import flattened

MOST_WORDS = 200
MOST_MAPS = 20
MAP_INCHES = 5
# A map's x axis runs from -MAP_REACH to MAP_REACH. The points are a few unit vectors minus their
# mean, so they rarely fall outside this range.
MAP_REACH = 1.2
STYLE = """section { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: start }
section > table { flex: 3 1 420px; width: auto; overflow-wrap: anywhere }
section > img { flex: 2 1 320px; min-width: 0; width: 320px }
h2 { margin: 1.6em 0 .4em; overflow-wrap: anywhere }
h2 small { font: 15px/1.45 sans-serif }
td:first-child { width: 11em }"""
TOP = """<h1>How words differ by {field}</h1>
<p>{verdict}<small>Documents in each slice: {slices}. A difference of 0 means that a word has the
same contexts in all slices, and 1 means that its contexts are unrelated. Grey neighbours also
appear in the previous slice. On a map, the distance between two slices shows how much the word's
contexts differ, including any difference that is due to chance.</small></p>"""


@styled()
def contrast_page(
    field: str, slices: list[Slice], verdict: str, words: list[Difference], means: Floats
) -> bytes:
    """Returns the report as the bytes of an HTML file.

    Args:
        field: The name of the field by which the documents were divided into slices.
        slices: The slices, in the order in which to show them.
        verdict: A summary of the result, as plain text.
        words: The results for the words to list. The first MOST_WORDS are shown, and the first
            MOST_MAPS also get a map.
        means: Each word's mean context vector in each slice, with the shape (words, slices, size).
    """
    sections = [
        _section(word, means[place] if place < MOST_MAPS else None)
        for place, word in enumerate(words[:MOST_WORDS])
    ]
    if len(words) > MOST_WORDS:
        sections.append(f"<p>These are the first {MOST_WORDS} of {len(words):,} words.</p>")
    sizes = "; ".join(f"{shown(one.name)}, {one.documents:,}" for one in slices)
    top = TOP.format(field=shown(field), verdict=escape(verdict), slices=sizes)
    return html_page.page(f"Words by {field}", [top, *sections], STYLE)


def _section(word: Difference, means: Floats | None) -> str:
    rows, before = [], set[str]()
    for one in word.slices:
        rows.append(_row(one, before))
        before = {near for near, _ in one.neighbors} or before
    picture = ""
    if means is not None and not math.isnan(word.difference):
        picture = html_page.image(_way(word, means), "A map of the word's use in each slice")
    return (
        f"<h2>{shown(word.word)}<small>{word}</small></h2>\n"
        f"<section><table>{''.join(rows)}</table>{picture}</section>"
    )


def _row(one: InSlice, before: set[str]) -> str:
    near = (f"<span>{shown(w)}</span>" if w in before else shown(w) for w, _ in one.neighbors)
    return (
        f"<tr><td><b>{shown(one.name)}</b><small>{one.count:,} uses in {one.documents:,} "
        f"documents</small><td>{', '.join(near) or '<span>too few documents</span>'}"
    )


def _way(word: Difference, means: Floats) -> bytes:
    """Draws a word's mean context vector in each slice, with arrows from each slice to the next.

    The vectors are normalized, and projected onto their first two principal components.
    """
    known = np.flatnonzero(means.any(axis=1))
    plane = flattened(normalize(means[known]))
    plane[:, 0] *= 1 if plane[0, 0] <= plane[-1, 0] else -1  # The path runs from left to right.
    colours = [f"C{number % 10}" for number in known]
    low, high = plane[:, 1].min() - 0.2, plane[:, 1].max() + 0.2
    axes = new_figure(MAP_INCHES, MAP_INCHES * (high - low) / (2 * MAP_REACH)).add_subplot()
    axes.scatter(plane[:, 0], plane[:, 1], 50, colours, zorder=2)
    for start, end in pairwise(plane):
        arrow = {"arrowstyle": "-|>", "color": CONTROL_COLOUR, "shrinkA": 5, "shrinkB": 5}
        axes.annotate("", end, start, arrowprops=arrow)
    # All maps have the same scale, so that a small difference looks small.
    axes.set(xlim=(-MAP_REACH, MAP_REACH), ylim=(low, high), aspect="equal")
    axes.set_axis_off()
    slices = [word.slices[number] for number in known]
    labels = [f"{s.name}: {s.neighbors[0][0]}" if s.neighbors else s.name for s in slices]
    arrows = [np.linspace(start, end, 50) for start, end in pairwise(plane)]
    return render_labelled(axes, labels, plane, colours, 0, "svg", arrows)
