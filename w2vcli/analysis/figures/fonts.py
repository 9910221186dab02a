"""Finds installed fonts that between them can draw some text."""

from contextlib import suppress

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
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, missing
