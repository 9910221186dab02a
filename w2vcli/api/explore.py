"""Looks into vectors or a model: `info`, `diagnose`, `cluster` and `plot`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from w2vcli.analysis import lookup
from w2vcli.analysis.diagnose import suite
from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.diagnose.pair_counts import count_pairs
from w2vcli.analysis.queries.clusters import k_means
from w2vcli.analysis.queries.inspection import describe
from w2vcli.api.load import VectorsOrPath, contents_of, require_model
from w2vcli.api.objects.word_vectors import WordVectors, unwrap
from w2vcli.api.shared.arguments import (
    Path,
    Paths,
    Unpack,
    one_or_many,
    output_path,
    output_paths,
    paths_among,
    refuse_unknown,
    with_keywords,
)
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.progress import Status, each_answer, status_for
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks, limits
from w2vcli.config.reading import Decoding, ReadingKeywords
from w2vcli.config.settings import PLOT_FORMATS
from w2vcli.corpus.given import Corpus
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.files.outputs import check_outputs, write_file
from w2vcli.formats.load import load_as_is
from w2vcli.formats.save import check_word_lists
from w2vcli.formats.vocabulary import word_number_lines
from w2vcli.model.vocabulary import Word
from w2vcli.reports.canvas import require_matplotlib
from w2vcli.reports.report import report_page
from w2vcli.reports.word_map import draw_words


@with_keywords(ReadingKeywords)
def diagnose(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    report: Path | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> dict[str, Check]:
    """Checks what a model has learned against its corpus, which is read as it was for training."""
    refuse_unknown(diagnose, options)
    status = status_for(progress)
    given = CorpusOptions(options, status.advise)
    sources = given.sources(corpus)
    if report := output_path("report", report):
        check_outputs(paths_among(report), paths_among(model) + given.input_files(sources))
        require_matplotlib()
    trained, vectors = require_model(contents_of(model, given.decoding, whole=True))
    if trained.settings.next_epochs:
        warn(
            "`next_epochs` trained this model to predict the next item, and not the items in a "
            "window, so it will miss the checks on pairs; score it with evaluate"
        )
    counts = count_pairs(
        trained,
        sources,
        given.reading(trained.reading, sources, () if trained.settings.graph else vectors.index),
        thread_count(threads),
        lambda share: status.update("counting pairs", share),
    )
    with matrix_threads(threads):
        results = suite.diagnose(trained, counts, lambda name: status.update(f"checking {name}"))
    status.clear()
    for path in paths_among(report):
        write_file(path, [report_page(os.path.basename(vectors.name), trained, results)])
        status.line(f"wrote {path}")
    return results


def cluster(
    vectors: VectorsOrPath,
    output: Paths | None = None,
    *,
    classes: int,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> dict[str, int]:
    """Sorts the words into classes by k-means, and returns the class of each."""
    classes = checks.whole("classes", classes)
    status = status_for(progress)
    check_word_lists(paths := output_paths("output", output), paths_among(vectors))
    loaded = contents_of(vectors, Decoding(encoding, errors)).vectors
    if classes > len(loaded):
        raise W2VError(f"{loaded.name} has {len(loaded):,} words, too few for `classes={classes}`")
    with matrix_threads(threads):
        labels = k_means(loaded.matrix, classes, lambda share: status.update("clustering", share))
    status.clear()
    found = dict(zip(loaded.words, labels.tolist(), strict=True))
    for path in paths:
        write_file(path, word_number_lines(loaded.words, labels))
        status.line(f"wrote {path}: {len(found):,} words in {len(set(found.values())):,} classes")
    return found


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
    check_outputs(paths_among(output), paths_among(vectors))
    require_matplotlib()
    loaded = contents_of(vectors, Decoding(encoding, errors)).vectors
    known = list(dict.fromkeys(lookup.find_word(loaded, word) for word in listed))
    if len(known) > 1:
        known = list(each_answer(known, lambda word: loaded.of_words([word]).words[0], status.line))
    with matrix_threads(threads):
        picture = draw_words(loaded, lookup.query_vectors(loaded, known), n, format)
    for path in paths_among(output):
        write_file(path, [picture])
        status.line(f"wrote {path}")
    return Picture(known, format, picture)


def info(
    vectors: VectorsOrPath, *, encoding: str = "utf-8", errors: str = "strict"
) -> dict[str, Any]:
    """Returns the facts about vectors or a model. Flawed rows are counted, and not refused."""
    if isinstance(vectors, WordVectors):
        return describe(unwrap(vectors))
    decoding = Decoding(encoding, errors)
    return describe(load_as_is(os.fspath(vectors), decoding, inputs_only=True, mapped=True))
