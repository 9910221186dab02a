"""The HTML report of `compare`, which shows how words have changed between two models."""

from html import escape

import numpy as np

from w2vcli.analysis.compare.findings import Findings, Neighborhoods
from w2vcli.analysis.top_k import Ranking
from w2vcli.reports import html_page
from w2vcli.reports.canvas import CONTROL_COLOUR, new_figure, styled
from w2vcli.reports.html_page import shown
from w2vcli.reports.labels import render_labelled
from w2vcli.reports.word_map import scatter_flat

LABELLED = 12
MAPPED = 6
MAPPED_NEIGHBORS = 3
MAP_TITLE = (
    "How words moved. Each arrow leads from a word's old position to its new position. "
    "Lost neighbours are marked with -, and gained neighbours with +."
)
STYLE = "table { table-layout: fixed; overflow-wrap: anywhere } main { display: block }"
TOP = """<h1>How words differ between {0} and {1}</h1>
<p>{verdict}<small>A word's score is the number of standard deviations by which its change exceeds
the usual change for words of similar frequency and vector length. Grey neighbours appear in both
lists.</small></p>
<table>
<tr><th>Word<th>Neighbours in {0}<th>Neighbours in {1}"""


@styled()
def comparison_page(
    names: tuple[str, str], verdict: str, found: Findings, words: list[Neighborhoods]
) -> bytes:
    """Returns the report as the bytes of an HTML file.

    Args:
        names: The names of the two models.
        verdict: A summary of the result, as plain text.
        found: The change of every word that both models have, and the estimate of the noise.
        words: The words to list, each with its neighbours in both models.
    """
    rows = (
        f"<tr><td><b>{shown(w.word)}</b><small>{w.change or 'not trained in both models'}</small>"
        f"<td>{_listed(w.a, w.went)}<td>{_listed(w.b, w.came)}"
        for w in words
    )
    moved = [word for word in words if word.change and word.change.change]
    images = {"Change against frequency": _against_frequency(found, moved[:LABELLED])}
    if moved:
        images[MAP_TITLE] = _map(found, moved[:MAPPED])
    top = TOP.format(*map(shown, names), verdict=escape(verdict))
    body = top, *rows, "</table>", html_page.figures(images)
    return html_page.page(" and ".join(names), body, STYLE)


def _listed(near: Ranking, own: list[str]) -> str:
    """Returns one model's neighbours of a word as HTML.

    `own` lists the neighbours that only this model has. The other neighbours are grey.
    """
    return ", ".join(shown(w) if w in own else f"<span>{shown(w)}</span>" for w, _ in near)


def _against_frequency(found: Findings, moved: list[Neighborhoods]) -> bytes:
    """Plots each word's change against its frequency rank, and labels the words in `moved`."""
    from matplotlib.ticker import LogLocator

    axes = new_figure(10, 5).add_subplot()
    ranks, change = np.arange(len(found.shared)) + 1, np.exp(found.noise.adjusted)
    axes.scatter(ranks, change, 5, CONTROL_COLOUR, linewidths=0, alpha=0.5, rasterized=True)
    beyond = found.is_beyond
    axes.scatter(
        ranks[beyond], change[beyond], 16, "C3", linewidths=0, rasterized=True, label="stands out"
    )
    for own, colour, label in (
        (found, "C0", "range of noise"),
        (found.control, "C2", "range of noise in the control"),
    ):
        if own:
            at = np.unique(np.geomspace(1, len(own.shared), 200).astype(int)) - 1
            usual, spread = own.noise.usual[at], own.noise.spread[at]
            low = np.exp(usual - 2 * spread)
            high = np.exp(usual + own.noise.bar * spread)
            axes.fill_between(at + 1, low, high, color=colour, alpha=0.15, lw=0, label=label)
            axes.plot(at + 1, np.exp(usual), color=colour, lw=1)
    axes.set(xscale="log", yscale="log", xlabel="rank by frequency")
    axes.set(ylabel="change, adjusted for vector length")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.legend(loc="upper left")
    words = [word.change.word for word in moved if word.change]
    points = np.column_stack([ranks, change])[found.shared.a.rows_among(words)]
    return render_labelled(axes, words, points, ["black"] * len(words), 0, "svg")


def _map(found: Findings, moved: list[Neighborhoods]) -> bytes:
    """Draws each word's move as an arrow, among the neighbours that the word lost and gained."""
    shared = found.shared.a
    colours = [f"C{place}" for place in range(len(moved))]
    words = [word.change.word for word in moved if word.change]
    back = {other: word for word, other in (found.shared.dictionary or {}).items()}
    near: dict[str, tuple[str, str]] = {}  # Each neighbour has a label and a colour.
    for one, colour in zip(moved, colours, strict=True):
        for mark, some in (("-", one.went), ("+", one.came)):
            keys = {word: back.get(word, word) if mark == "+" else word for word in some}
            mapped = [
                word for word in some if keys[word] in shared.index and keys[word] not in words
            ]
            near |= {keys[word]: (f"{mark} {word}", colour) for word in mapped[:MAPPED_NEIGHBORS]}
    before, after = found.moves.places(shared.rows_among(words))
    others = np.mean(found.moves.places(shared.rows_among(near)), axis=0)
    labels = words + [label for label, _ in near.values()]
    is_old = [False] * len(words) + [label[0] == "-" for label, _ in near.values()]
    colours += [colour for _, colour in near.values()]
    axes = new_figure(10, 7).add_subplot()
    plane = scatter_flat(
        axes,
        np.vstack([after, others, before]),
        colours + colours[: len(words)],
        len(words),
        hollow=is_old + [True] * len(words),
    )
    for start, end, colour in zip(plane[len(labels) :], plane, colours, strict=False):
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkB": 5}
        axes.annotate("", end, start, arrowprops=arrow)
    return render_labelled(axes, labels, plane[: len(labels)], colours, len(words), "svg")
