"""Finds installed fonts that together can draw a text."""

import atexit
import os
import re
import tempfile
from contextlib import suppress
from functools import cache

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Returns the font families to try in turn, and the characters that none of them has."""
    from matplotlib import font_manager

    def lacking(path: str, characters: set[str]) -> set[str]:
        glyphs = font_manager.get_font(path).get_charmap()
        return {character for character in characters if ord(character) not in glyphs}

    families = [DEFAULT_FAMILY]
    missing = lacking(font_manager.findfont(DEFAULT_FAMILY), set(text))
    # The system is asked, not matplotlib's cache, which misses fonts installed since.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Regular" not in path, path)):
        with suppress(RuntimeError, OSError):  # FreeType cannot scale this font.
            if missing and (left := lacking(path, missing)) != missing:
                path = _face_for(path, _region_of(text))
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, missing


def _region_of(text: str) -> str:
    """Returns the region whose Han characters suit the text, as Noto's faces name it."""
    if re.search("[\u3041-\u30ff]", text):
        return "JP"
    if re.search("[\uac00-\ud7a3]", text):
        return "KR"
    simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
    return "TC" if traditional > simplified else "SC"


@cache
def _face_for(path: str, region: str) -> str:
    """Copies a font collection's face for the region into a file of its own.

    matplotlib before 3.11 opens only a collection's first face, and Noto's is the Japanese one.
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
