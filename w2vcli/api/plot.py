import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from w2vcli import checks, limits
from w2vcli.analysis.figures.canvas import require_matplotlib
from w2vcli.analysis.figures.word_map import draw_words
from w2vcli.api.batches import each_answer
from w2vcli.api.load import VectorsOrPath, vectors_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads
from w2vcli.api.word_lists import Word
from w2vcli.errors import SettingsError
from w2vcli.files.writing import check_outputs, write_file
from w2vcli.settings import PLOT_FORMATS


@dataclass
class Picture:
    """A notebook shows it."""

    query: list[str]  # the words that were known
    format: str
    data: bytes = field(repr=False)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None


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
    """Draws words, and `n` neighbours of each, in two dimensions."""
    listed = [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
    n, status = checks.whole("n", n, 0), status_for(progress)
    format = format or (os.path.splitext(output)[1][1:].lower() if output else "png")
    if format not in PLOT_FORMATS:
        raise SettingsError(
            f"{output or format}: name a .png, .svg or .pdf file, or give its `format`"
        )
    if not listed:
        raise SettingsError("there are no words to draw")
    if len(listed) * (n + 1) > limits.MOST_LABELS:
        raise SettingsError(f"more than {limits.MOST_LABELS} labels cannot be read; lower `n`")
    check_outputs(paths_among(output), paths_among(vectors))
    require_matplotlib()
    loaded = vectors_from(vectors, encoding, errors)
    known = list(dict.fromkeys(map(loaded._spelling, listed)))
    if len(known) > 1:
        known = list(
            each_answer(known, lambda word: loaded._vectors.of_words([word]).words[0], status.line)
        )
    with matrix_threads(threads):
        picture = draw_words(loaded._vectors, loaded._asked(*known), n, format)
    for path in paths_among(output):
        write_file(path, [picture])
        status.line(f"wrote {path}")
    return Picture(known, format, picture)
