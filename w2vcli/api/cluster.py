from w2vcli import checks
from w2vcli.analysis.clusters import k_means
from w2vcli.api.load import VectorsOrPath, vectors_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads
from w2vcli.errors import W2VError
from w2vcli.files.writing import check_outputs, write_file
from w2vcli.formats.vocabulary import word_number_lines


def cluster(
    vectors: VectorsOrPath,
    output: Path | None = None,
    *,
    classes: int,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> dict[str, int]:
    """Each word's class, by k-means."""
    classes, status = checks.whole("classes", classes), status_for(progress)
    check_outputs(paths_among(output), paths_among(vectors))
    loaded = vectors_from(vectors, encoding, errors)
    if classes > len(loaded):
        raise W2VError(f"{loaded._name} has {len(loaded):,} words, too few for `classes={classes}`")
    with matrix_threads(threads):
        labels = k_means(loaded.matrix, classes, lambda share: status.update("clustering", share))
    status.clear()
    found = dict(zip(loaded.words, labels.tolist(), strict=True))
    for path in paths_among(output):
        write_file(path, word_number_lines(loaded.words, labels))
        status.line(f"wrote {path}: {len(found):,} words in {len(set(found.values())):,} classes")
    return found
