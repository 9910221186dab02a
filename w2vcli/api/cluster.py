"""Clusters words into classes with k-means."""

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
    """Clusters the words with k-means, as the original word2vec's -classes option does.

    The algorithm starts from a fixed assignment, so it needs no seed. Some classes may end up
    empty.

    Args:
        output: One or more paths to write, with a "word class" line for each word. By default
            nothing is written.
        classes: The number of classes.

    Returns:
        A dict from each word to its class, which is a number from 0 to `classes` - 1.

    Raises:
        SettingsError: An argument is invalid, such as `classes=0`.
        W2VError: A file cannot be read or written, or there are fewer words than classes.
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
