"""Draws words in two dimensions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from w2vcli.analysis import lookup
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.shared.arguments import Path, documented, one_or_many, output_path, paths_among
from w2vcli.api.shared.progress import Status, each_answer, status_for
from w2vcli.api.shared.writing import checked_drawing, write_drawing
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks, limits
from w2vcli.config.defaults import PLOT_FORMATS
from w2vcli.config.reading import Decoding
from w2vcli.errors import SettingsError
from w2vcli.model.vocabulary import Word
from w2vcli.reports.word_map import draw_words


@dataclass
class Picture:
    """A drawing, which a notebook shows by itself."""

    query: list[str]  # These are the words that were found.
    format: str
    data: bytes = field(repr=False)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None


@documented()
def plot(
    vectors: VectorsOrPath,
    words: Word | Iterable[Word],
    output: Path | None = None,
    *,
    n: int = 10,
    format: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> Picture:
    """Draws words, and `n` neighbours of each, in two dimensions.

    Args:
        words: One word or several.
        output: The path of a picture to write.
        n: How many neighbours of each word to draw.
        format: "png", "svg" or "pdf", if not the suffix's.
    """
    listed = one_or_many(words)
    n = checks.whole("n", n, 0)
    status = status_for(progress)
    output = output_path("output", output)
    format = format or (os.path.splitext(output)[1][1:].lower() if output else "png")
    if format not in PLOT_FORMATS:
        raise SettingsError(
            f"{output or format}: name a .png, .svg or .pdf file, or give its `format`"
        )
    if not listed:
        raise SettingsError("there are no words to draw")
    if len(listed) * (n + 1) > limits.MOST_LABELS:
        raise SettingsError(f"more than {limits.MOST_LABELS} labels cannot be read; lower `n`")
    checked_drawing("output", output, paths_among(vectors))
    loaded = vectors_of(vectors, Decoding(encoding, errors))
    known = list(dict.fromkeys(lookup.find_word(loaded, word) for word in listed))
    if len(known) > 1:

        def drawable(word: str) -> str:
            return loaded.of_words([word]).require_trained().words[0]

        known = list(each_answer(known, drawable, status.line))
    with matrix_threads(threads):
        picture = draw_words(loaded, lookup.query_vectors(loaded, known), n, format)
    write_drawing(output, lambda: picture, status)
    return Picture(known, format, picture)
