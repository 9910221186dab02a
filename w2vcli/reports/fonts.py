"""Finds installed fonts that together cover all the characters of a text."""

import atexit
import os
import re
import tempfile
from contextlib import suppress
from functools import cache

DEFAULT_FAMILY = "DejaVu Sans"  # This font comes with matplotlib.


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Returns font families for the text in fallback order, and the characters that no font has."""
    from matplotlib import font_manager

    def lacking(path: str, characters: set[str]) -> set[str]:
        glyphs = font_manager.get_font(path).get_charmap()
        return {character for character in characters if ord(character) not in glyphs}

    families = [DEFAULT_FAMILY]
    missing = lacking(font_manager.findfont(DEFAULT_FAMILY), set(text))
    # This searches the system, because matplotlib's cache lacks any font that was installed after
    # the cache was built.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Regular" not in path, path)):
        with suppress(RuntimeError, OSError):  # Skip a font that FreeType cannot scale.
            if missing and (left := lacking(path, missing)) != missing:
                path = _face_for(path, _region_of(text))
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, missing


def _region_of(text: str) -> str:
    """Returns which regional form of Han characters suits the text: JP, KR, TC or SC.

    Noto's CJK font faces have these suffixes in their names.
    """
    if re.search("[\u3041-\u30ff]", text):
        return "JP"
    if re.search("[\uac00-\ud7a3]", text):
        return "KR"
    simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
    return "TC" if traditional > simplified else "SC"


@cache
def _face_for(path: str, region: str) -> str:
    """Returns the path of a font file whose first face suits the region.

    matplotlib before 3.11 opens only the first face of a font collection, and in Noto CJK that face
    is Japanese. So the region's face is copied into a temporary file. If the font is not a
    collection or has no such face, `path` is returned unchanged.
    """
    from fontTools.ttLib import TTCollection

    if path.lower().endswith((".ttc", ".otc")):
        with TTCollection(path, lazy=True) as collection:
            for face in collection.fonts:
                if face["name"].getBestFamilyName().endswith(f" {region}"):
                    descriptor, copy = tempfile.mkstemp(".otf")
                    atexit.register(os.unlink, copy)
                    with open(descriptor, "wb") as file:
                        face.save(file)
                    return copy
    return path
