from w2vcli import checks
from w2vcli import vectors as vector_tools
from w2vcli.analysis import transform
from w2vcli.analysis.items.prediction import serving_vectors
from w2vcli.api.load import VectorsOrPath, fullest, model_from, vectors_from
from w2vcli.api.model import TrainedModel
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads
from w2vcli.api.vectors import WordVectors
from w2vcli.api.word_lists import WordList
from w2vcli.errors import SettingsError
from w2vcli.formats import save
from w2vcli.settings import MATRICES, SERVING_MATRICES


def export(
    vectors: VectorsOrPath,
    output: Path | None = None,
    *,
    format: str | None = None,
    matrix: str | None = None,
    top: int | None = None,
    words: WordList | None = None,
    case_sensitive: bool = False,
    center: bool = False,
    whiten: bool = False,
    normalize: bool = False,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> WordVectors:
    """Converts, cuts down or transforms vectors, in the order of the keywords; and returns them."""
    if matrix is not None:
        checks.choice("matrix", matrix, MATRICES + SERVING_MATRICES)
    checks.needs("format", format, "output", output)
    top, status = None if top is None else checks.whole("top", top), status_for(progress)
    targets = [save.Output.named(path, format) for path in paths_among(output)]
    whole, transformed = any(t.traits.whole_model for t in targets), center or whiten or normalize
    changes = matrix not in (None, "in") or top or words is not None or transformed
    if whole and changes:
        raise SettingsError("a model file is copied whole; write changed vectors as .bin")
    save.check(targets, [], paths_among(vectors, words))

    result: WordVectors
    if whole:
        result = model_from(vectors_from(vectors, encoding, errors, whole=True), "a model file")
    elif not changes and any(target.traits.with_model for target in targets):
        result = fullest(vectors_from(vectors, encoding, errors, whole=True))
        if matrix and isinstance(result, TrainedModel) and result.settings.matrix != matrix:
            result = _first_rows(result, matrix, top, encoding, errors)
    else:
        result = _first_rows(vectors, matrix, top, encoding, errors)
    if words is not None:
        result = result.select(
            words, case_sensitive=case_sensitive, encoding=encoding, errors=errors, progress=status
        )
    if transformed:
        # A matrix that was read for this call alone need not be held twice.
        rows = result._vectors.matrix
        rows = rows if rows.flags.writeable and paths_among(vectors) else rows.copy()
        with matrix_threads(threads):
            if center or whiten:
                (transform.whiten if whiten else transform.center)(rows, result.counts)
        if normalize:
            vector_tools.normalize(rows)
        result = WordVectors(result._vectors.with_matrix(rows), result._name, result._reading)
    for target in targets:
        result._write(target)
        status.line(f"wrote {target.path}: {len(result):,} x {result.size}, {target.format}")
    return result


def _first_rows(
    source: VectorsOrPath, matrix: str | None, top: int | None, encoding: str, errors: str
) -> WordVectors:
    loaded = vectors_from(source, encoding, errors, whole=matrix is not None)
    if matrix is None or (matrix == "in" and not isinstance(loaded, TrainedModel)):
        chosen = loaded._vectors
    elif matrix in SERVING_MATRICES:
        chosen = serving_vectors(model_from(loaded, f"`matrix={matrix!r}`")._estimates, matrix)
    else:
        chosen = model_from(loaded, f"`matrix={matrix!r}`")._model.vectors(matrix)
    return WordVectors(chosen.take(slice(top)) if top else chosen, loaded._name, loaded._reading)
