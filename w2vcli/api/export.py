"""Converts, cuts down or transforms vectors."""

from w2vcli import checks
from w2vcli import vectors as vector_tools
from w2vcli.analysis import transform
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items.prediction import serving_vectors
from w2vcli.api.arguments import Paths, WordList, output_paths, paths_among
from w2vcli.api.load import VectorsOrPath, contents_of, require_model, with_model, wrap
from w2vcli.api.model import TrainedModel
from w2vcli.api.progress import Status, status_for
from w2vcli.api.vectors import WordVectors, unwrap, write_contents
from w2vcli.errors import SettingsError
from w2vcli.formats import save
from w2vcli.formats.load import Loaded
from w2vcli.parallel import matrix_threads
from w2vcli.reading import Decoding
from w2vcli.settings import MATRICES, SERVING_MATRICES
from w2vcli.vectors import Vectors

COPIED_WHOLE = "a model file is copied whole; write changed vectors as .bin"


def export(
    vectors: VectorsOrPath,
    output: Paths | None = None,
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
    """Converts, cuts down or transforms vectors, and returns the result.

    The steps are taken in the order of the keywords.
    """
    if matrix is not None:
        checks.choice("matrix", matrix, MATRICES + SERVING_MATRICES)
    checks.needs("format", format, "output", output)
    top = None if top is None else checks.whole("top", top)
    status = status_for(progress)
    targets = save.Output.all_named(output_paths("output", output), format)
    whole = any(target.traits.whole_model for target in targets)
    for name, value in (("center", center), ("whiten", whiten), ("normalize", normalize)):
        checks.flag(name, value or False)
    transformed = center or whiten or normalize
    changes = matrix not in (None, "in") or top or words is not None or transformed
    if whole and changes:
        raise SettingsError(COPIED_WHOLE)
    save.check(targets, [], paths_among(vectors, words))

    keeps_model = whole or (not changes and any(target.traits.with_model for target in targets))
    loaded = contents_of(vectors, Decoding(encoding, errors), whole=keeps_model or bool(matrix))
    if keeps_model:
        loaded = with_model(loaded)
    if whole:
        require_model(loaded, "a model file")
    if keeps_model and matrix and loaded.model and loaded.model.settings.matrix != matrix:
        if whole:
            raise SettingsError(f"`matrix={matrix!r}` would change the vectors, but {COPIED_WHOLE}")
        keeps_model = False
    if keeps_model:
        result = vectors if isinstance(vectors, TrainedModel) else wrap(loaded)
    else:
        chosen = _chosen_matrix(loaded, matrix)
        result = WordVectors(chosen.take(slice(top)) if top else chosen)
    if words is not None:
        result = result.select(
            words, case_sensitive=case_sensitive, encoding=encoding, errors=errors, progress=status
        )
    if transformed:
        plain = unwrap(result).vectors
        # A matrix that was read for this call alone is changed in place, to save memory.
        is_ours = plain.matrix.flags.writeable and paths_among(vectors)
        rows = plain.matrix if is_ours else plain.matrix.copy()
        with matrix_threads(threads):
            if whiten:
                transform.whiten(rows, plain.counts)
            elif center:
                transform.center(rows, plain.counts)
        if normalize:
            vector_tools.normalize(rows)
        result = WordVectors(plain.with_matrix(rows))
    for target in targets:
        write_contents(target, unwrap(result))
        status.line(f"wrote {target.path}: {len(result):,} x {result.size}, {target.format}")
    return result


def _chosen_matrix(loaded: Loaded, matrix: str | None) -> Vectors:
    if matrix is None or (matrix == "in" and not loaded.model):
        return loaded.vectors
    model, vectors = require_model(loaded, f"`matrix={matrix!r}`")
    if matrix in SERVING_MATRICES:
        chosen = serving_vectors(Estimates(model), matrix)
    else:
        chosen = model.vectors(matrix)
    return chosen.changed(name=vectors.name, reading=vectors.reading)
