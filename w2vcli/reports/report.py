"""The HTML report of `diagnose`."""

from html import escape

from w2vcli.analysis.diagnose.check import Check
from w2vcli.model.model import Model
from w2vcli.reports import html_page
from w2vcli.reports.charts import draw_charts

FIRST_WORDS = 20


def report_page(name: str, model: Model, checks: dict[str, Check]) -> bytes:
    """Returns the report as the bytes of an HTML file, with a table of the checks and the charts.

    `name` is the model's name for the title, and `checks` is keyed by check name.
    """
    settings = model.settings
    summary = (
        f"{'CBOW' if settings.cbow else 'Skip-gram'} with the objective {settings.objective}: "
        f"{len(model.words):,} words, size {settings.size}, window {settings.window}, "
        f"sample {settings.sample:g}, {len(model.losses)} epochs."
    )
    rows = (
        f"<tr><td>{key}<td>{escape(check.summary())}<td>{escape(check.reading)}"
        f"<small>{escape(check.note or '')}</small>"
        for key, check in checks.items()
    )
    title, words = f"What {name} has learned", " ".join(model.words[:FIRST_WORDS])
    body = (
        f"<h1>{escape(title)}</h1>",
        f"<p>{escape(summary)}<small>First words: {escape(words)}</small></p>",
        "<table>\n<tr><th>Check<th>Figures<th>Interpretation",
        *rows,
        "</table>",
    )
    return html_page.page(title, [*body, html_page.figures(draw_charts(model, checks))])
