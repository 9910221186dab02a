"""Sorts words into classes."""

from w2vcli.analysis.queries.clusters import k_means
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.shared.arguments import Paths, documented, output_paths, paths_among
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.outputs import write_file
from w2vcli.formats.save import check_word_lists
from w2vcli.formats.vocabulary import word_number_lines


@documented()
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
    """Sorts the words into classes by k-means, and returns the class of each.

    Args:
        classes: How many classes.
    """
    classes = checks.whole("classes", classes)
    status = status_for(progress)
    check_word_lists(paths := output_paths("output", output), paths_among(vectors))
    loaded = vectors_of(vectors, Decoding(encoding, errors))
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
