"""Plots accuracy against time, from the results of the headline and presets suites."""

import json
from collections.abc import Iterator
from statistics import mean, median

from benchmarks.harness import Bench, Row
from w2vcli.reports.canvas import new_figure, render, styled

COLOURS = {"w2v": "C0", "original": "C3", "gensim": "C2"}


def plot(bench: Bench) -> Iterator[Row]:
    headline, presets = (
        json.loads((bench.folder / f"{suite}.json").read_text())
        for suite in ("headline", "presets")
    )
    (path := bench.folder / "accuracy-time.svg").write_bytes(_draw(headline, presets))
    yield {"plot": str(path)}


@styled()
def _draw(headline: list[Row], presets: list[Row]) -> bytes:
    figure = new_figure(7, 4.2)
    axes = figure.add_subplot()

    def label(text: str, point: tuple[float, float], below: bool = False) -> None:
        offset = 0, -12 if below else 6
        axes.annotate(text, point, offset, textcoords="offset points", ha="center", size=8)

    for program, colour in COLOURS.items():
        rows = [row for row in headline if row["program"] == program]
        if not rows:
            continue
        points = [(median(row["seconds"]), mean(row["analogy %"])) for row in rows]
        axes.plot(*zip(*points, strict=True), "o", color=colour, label=program)
        for row, point in zip(rows, points, strict=True):
            label(row["work"], point, below=program == "original")  # gensim lies just above it
    whole = [row for row in presets if row["corpus"] == presets[0]["corpus"]]
    rows = [row for row in whole if row["options"] in ("--preset fast", "--preset best")]
    points = [(row["seconds"], row["analogy %"]) for row in rows]
    for row, point in zip(rows, points, strict=True):
        label(row["options"], point)
    axes.plot(*zip(*points, strict=True), "s", color="C0", mfc="none", label="w2v, presets")
    axes.set(xscale="log", xlabel="seconds, whole process, 2 threads", ylabel="analogy accuracy, %")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xticks([5, 10, 20, 50, 100, 200, 500])
    axes.minorticks_off()
    axes.margins(0.1)
    axes.legend(loc="center right")
    return render(figure, "svg")
