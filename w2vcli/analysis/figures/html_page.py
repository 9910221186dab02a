"""The frame of a report: one HTML page that needs no other file, and runs no script."""

from base64 import b64encode

HEAD = """<!doctype html>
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
</style>
"""  # This starts a format string, so its braces are doubled.


def figures(images: dict[str, bytes]) -> str:
    """Returns HTML for SVG images by title. As an <img>, an SVG can run no script."""
    return "\n".join(
        f'<figure><figcaption>{title}</figcaption><img alt="{title}" '
        f'src="data:image/svg+xml;base64,{b64encode(image).decode()}"></figure>'
        for title, image in images.items()
    )
