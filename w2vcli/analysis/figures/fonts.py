"""Finds installed fonts that between them can draw some text."""

import atexit
import os
import re
import tempfile
from contextlib import suppress
from functools import cache

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The font families to try in turn, and the characters that none of them has."""
    from matplotlib import font_manager

    def lacking(path: str, characters: set[str]) -> set[str]:
        glyphs = font_manager.get_font(path).get_charmap()
        return {character for character in characters if ord(character) not in glyphs}

    families = [DEFAULT_FAMILY]
    missing = lacking(font_manager.findfont(DEFAULT_FAMILY), set(text))
    # The system is asked, not matplotlib's cache, which misses fonts installed since.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("Sans" not in path, "Regular" not in path, path)):
        with suppress(RuntimeError, OSError):  # not a font that FreeType can scale
            if missing and (left := lacking(path, missing)) != missing:
                path = _face_for(path, _region_of(text))
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, missing


def _region_of(text: str) -> str:
    """Whose forms of the Han characters the text wants, as Noto's faces name them."""
    if re.search("[\u3041-\u30ff]", text):
        return "JP"
    if re.search("[\uac00-\ud7a3]", text):
        return "KR"
    simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
    return "TC" if traditional > simplified else "SC"


@cache
def _face_for(path: str, region: str) -> str:
    """A collection's face for the region, as a file of its own.

    The first face of Noto's is the Japanese one, and matplotlib before 3.11 can open no other."""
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
