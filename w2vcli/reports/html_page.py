"""The HTML that all reports have in common. A report is one self-contained page with no scripts."""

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
    """Returns a complete HTML page as UTF-8.

    Args:
        title: Plain text, which is escaped here.
        body: Lines of HTML, which the caller must have escaped.
        style: CSS to add after the common rules.
    """
    filled = FRAME.format(title=escape(title), body="\n".join(body), style=style)
    return filled.encode(errors="replace")


def shown(word: str) -> str:
    """Returns a word as escaped HTML.

    The <bdi> element keeps right-to-left words from reversing the order of a list of words.
    """
    return f"<bdi>{escape(printable(word))}</bdi>"


def image(svg: bytes, description: str) -> str:
    """Returns an <img> element that embeds an SVG image. Inside <img>, an SVG cannot run scripts.

    `description` becomes the alt text, and is not escaped.
    """
    data = b64encode(svg).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def figures(images: dict[str, bytes]) -> str:
    """Returns HTML for SVG images, each captioned with its key. The keys are not escaped."""
    shown = "\n".join(
        f"<figure><figcaption>{title}</figcaption>{image(svg, title)}</figure>"
        for title, svg in images.items()
    )
    return f"<main>\n{shown}\n</main>"
