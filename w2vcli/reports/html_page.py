"""The frame of a report: one HTML page that needs no other file, and runs no script."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

from w2vcli.basics.escapes import printable

FRAME = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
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
span {{ color: #888 }}
{style}</style>
<title>{title}</title>
{body}
</html>
"""


def page(title: str, body: Iterable[str], style: str = "") -> bytes:
    """Returns a whole page. The `title` is text, and the lines of the `body` are HTML."""
    filled = FRAME.format(title=escape(title), body="\n".join(body), style=style)
    return filled.encode(errors="replace")


def shown(word: str) -> str:
    """Returns a word as HTML. <bdi> keeps a right-to-left word from reversing its list."""
    return f"<bdi>{escape(printable(word))}</bdi>"


def image(svg: bytes, description: str) -> str:
    """Returns HTML for an SVG image. As an <img>, an SVG can run no script."""
    data = b64encode(svg).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def figures(images: dict[str, bytes]) -> str:
    """Returns HTML for SVG images by title."""
    shown = "\n".join(
        f"<figure><figcaption>{title}</figcaption>{image(svg, title)}</figure>"
        for title, svg in images.items()
    )
    return f"<main>\n{shown}\n</main>"
