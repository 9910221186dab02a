"""The diagnostic report: one HTML page that needs no other file, and runs no script."""

from base64 import b64encode
from html import escape

from w2vcli.analysis.diagnostics.check import Check
from w2vcli.analysis.figures.charts import draw_charts
from w2vcli.model import Model

FIRST_WORDS = 20
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>What {name} has learned</title>
<style>
body {{ font: 15px/1.45 sans-serif; max-width: 1080px; margin: 2em auto; padding: 0 1em }}
h1, p {{ overflow-wrap: anywhere }}
table {{ border-collapse: collapse; width: 100% }}
td, th {{ text-align: left; vertical-align: top; padding: .45em .6em; border-top: 1px solid #ddd }}
small {{ color: #666; display: block }}
main {{ display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)) }}
figure {{ margin: 1.2em 1em 0 0 }}
figcaption {{ font-weight: 600 }}
img {{ width: 100% }}
</style>
<h1>What {name} has learned</h1>
<p>{summary}<small>First words: {words}</small></p>
<table>
<tr><th>Check<th>Figures<th>Reading
{rows}
</table>
<main>
{figures}
</main>
</html>
"""


def report_page(name: str, model: Model, checks: dict[str, Check]) -> bytes:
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
    figures = (
        f'<figure><figcaption>{title}</figcaption><img alt="{title}" '
        f'src="data:image/svg+xml;base64,{b64encode(image).decode()}"></figure>'
        for title, image in draw_charts(model, checks).items()
    )
    page = PAGE.format(
        name=escape(name),
        summary=escape(summary),
        words=escape(" ".join(model.words[:FIRST_WORDS])),
        rows="\n".join(rows),
        figures="\n".join(figures),
    )
    return page.encode(errors="replace")
