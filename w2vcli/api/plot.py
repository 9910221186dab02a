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
    """The result of `plot`. A notebook displays a PNG or SVG picture automatically.

    Attributes:
        query: The requested words that were found, each spelled as it is in the vocabulary.
        format: "png", "svg" or "pdf".
        data: The bytes of the image file.
    """

    query: list[str]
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
    """Draws words and their neighbours on the first two principal components of their vectors.

    Args:
        words: A word or several words. If there are several, unknown words are skipped with a
            warning.
        output: The path of the picture to write. By default nothing is written.
        n: The number of neighbours to draw for each word, which may be 0.
        format: "png", "svg" or "pdf". The default is the suffix of `output`, or "png" if there is
            no `output`.

    Returns:
        A `Picture`, which a notebook displays. Its `data` holds the bytes of the image.

    Raises:
        UnknownWord: The only given word has no vector, or is untrained.
        SettingsError: An argument is invalid, `words` is empty, or the picture would have more than
            500 labels.
        W2VError: None of several words has a vector, a file cannot be read or written, or
            matplotlib is not installed.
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
        raise SettingsError(
            f"a picture with more than {limits.MOST_LABELS} labels is unreadable; lower `n`"
        )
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
