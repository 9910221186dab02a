"""Converts vectors to another format, or shrinks or transforms them."""

from typing import Any

from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.queries import transform
from w2vcli.analysis.recommend.by_model import serving_vectors
from w2vcli.api.load import VectorsOrPath, vectors_of, wrap
from w2vcli.api.objects.trained_model import TrainedModel
from w2vcli.api.objects.word_vectors import WordVectors, require_model, unwrap
from w2vcli.api.shared.arguments import Paths, documented, output_paths, paths_among
from w2vcli.api.shared.listed import Listed
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.api.shared.shrink import MOST_FITTED_WORDS, ROWS_PER_WORD, shrunk
from w2vcli.api.shared.writing import write_vectors
from w2vcli.basics.arrays import Floats
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.defaults import SERVING_MATRICES
from w2vcli.config.export_options import ExportOptions
from w2vcli.config.options import options_of
from w2vcli.config.reading import Decoding
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.formats import save
from w2vcli.model.morphology.refine import refine
from w2vcli.model.vectors import SmallVectors, Vectors, normalize

COPIED_WHOLE = (
    "a whole model can only be copied unchanged; write changed vectors as a .bin, or add `dtype`, "
    "which makes the .w2v a small model that holds only the vectors for queries"
)


@documented(options_of(ExportOptions))
def export(
    vectors: VectorsOrPath,
    output: Paths | None = None,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> WordVectors:
    """Converts vectors to another format, or shrinks or transforms them.

    The options from `matrix` to `dtype` are applied in the order in which they are listed below.
    With `top`, `size`, `buckets` or `dtype`, a .w2v output is a small model, which keeps only what
    queries need and so cannot be used for `predict`. An object that is passed as `vectors` is not
    changed.

    Args:
        encoding: The encoding of the words in the vector file, and of the word list.

    Returns:
        The resulting vectors, whether or not `output` is given.

    Raises:
        SettingsError: An option is invalid, or does not suit another option or the output's format.
        W2VError: An input is unreadable or malformed, or an output cannot be written. Or the
            vectors lack what an option needs, such as a whole model for `matrix='out'`, subwords
            for `buckets`, or enough dimensions for `size`.
    """
    checks.needs("format", format, "output", output)
    how = ExportOptions(**{name: value for name, value in options.items() if value is not None})
    matrix, top, words, size, buckets = how.matrix, how.top, how.words, how.size, how.buckets
    status = status_for(progress)
    targets = save.Output.all_named(output_paths("output", output), format, how.dtype)
    to_model = any(target.traits.whole_model for target in targets)
    is_small = buckets is not None or (to_model and bool(top or size or how.dtype))
    is_small = is_small or bool(how.dtype and not targets)
    if is_small and targets and not to_model:
        raise SettingsError("`buckets` makes a small model, so `output` must be a .w2v file")
    if how.missing == "zeros" and (is_small or any(t.format == "model2vec" for t in targets)):
        raise SettingsError(
            "a small model or a model2vec model has no use for rows of zeros; leave `missing` out"
        )
    is_cut = bool(top) or words is not None
    changes = matrix not in (None, "in") or is_cut or size or is_small or not how.is_linear
    changes = changes or how.morphology
    if to_model and changes and not is_small:
        raise SettingsError(COPIED_WHOLE)
    save.check(targets, [], paths_among(vectors, words))

    wants_model = not changes and any(target.traits.uses_model for target in targets)
    decoding = Decoding(encoding, errors)
    loaded = vectors_of(vectors, decoding, whole=wants_model or bool(matrix), converts=True)
    result = _as_it_is(vectors, loaded, matrix, to_model) if wants_model else None
    if result is None:
        source = _chosen_matrix(loaded, matrix)
        if how.morphology:
            source = _with_morphology(source, thread_count(threads))
        kept = source.most_frequent(top) if top else source
        listed = (
            None if words is None else Listed(kept, words, decoding, how.case_sensitive, status)
        )
        if listed and not how.missing:
            listed.refuse_shifted_rows(targets)
        # Vectors that this call loaded from a file are changed in place, to save memory.
        is_ours = bool(paths_among(vectors))
        with matrix_threads(threads):
            changed, axes = _transformed(listed.vectors if listed else kept, how, is_ours)
        if listed and how.missing == "zeros":
            changed = listed.by_line(changed, targets)
        if is_small:
            if buckets and not source.subwords:
                raise W2VError(f"`buckets`: {source.name} has no subwords")
            if buckets is None and is_cut:
                buckets = ROWS_PER_WORD * len(changed)
            knows_more = source.subwords and buckets and is_cut and how.is_linear
            examples = _examples(source, top, axes) if knows_more else None
            dtype = how.dtype or getattr(source, "dtype", "float32")
            changed = shrunk(changed, buckets, dtype, examples, thread_count(threads))
        result = WordVectors(changed.changed(model=None))
    write_vectors(targets, unwrap(result), status)
    return result


def _transformed(vectors: Vectors, how: ExportOptions, is_ours: bool) -> tuple[Vectors, Any]:
    """Applies `center`, `size`, `whiten` and `normalize`, in place if `is_ours` and possible.

    Returns:
        The new vectors, and the principal axes that `size` kept, or None without `size`.
    """
    if how.is_linear and not how.size:
        return vectors, None
    if how.size and how.size > vectors.size:
        raise W2VError(f"`size={how.size}`: {vectors.name} has only {vectors.size} dimensions")
    in_place = is_ours and vectors.matrix.flags.writeable
    rows, axes = vectors.matrix if in_place else vectors.matrix.copy(), None
    if how.center or (how.whiten and how.size):
        transform.center(rows, vectors.counts)
    if how.size:
        axes = transform.principal_axes(rows, how.size)
        rows = rows @ axes
    if how.whiten:
        transform.whiten(rows, vectors.counts)
    if how.normalize:
        # In a contrastive model, a row's length is the word's weight in a text. That is lost here.
        return vectors.with_matrix(normalize(rows)).changed(is_weighted=False), axes
    return vectors.with_matrix(rows), axes


def _as_it_is(
    given: VectorsOrPath, loaded: Vectors, matrix: str | None, to_model: bool
) -> WordVectors | None:
    """Returns the input unchanged, with its model, or None if `matrix` asks for other vectors."""
    loaded = loaded.whole()
    if to_model and not isinstance(loaded, SmallVectors):
        require_model(loaded, "a model file")
    if matrix and loaded.model and loaded.model.settings.matrix != matrix:
        if to_model:
            raise SettingsError(f"`matrix={matrix!r}` would change the vectors, but {COPIED_WHOLE}")
        return None
    return given if isinstance(given, TrainedModel) else wrap(loaded)


def _chosen_matrix(loaded: Vectors, matrix: str | None) -> Vectors:
    if matrix is None or (matrix == "in" and not loaded.model):
        return loaded
    model, vectors = require_model(loaded, f"`matrix={matrix!r}`")
    if matrix in SERVING_MATRICES:
        chosen = serving_vectors(Estimates(model), matrix)
    else:
        chosen = model.vectors(matrix)
    return chosen.changed(name=vectors.name, reading=vectors.reading)


def _with_morphology(vectors: Vectors, threads: int) -> Vectors:
    if (model := vectors.model) and model.settings.morphology and model.smoothed is not None:
        # Training has already moved the forms of each word together. A repeat would blur them.
        return vectors
    if refine(vectors.words, rows := vectors.matrix.copy(), vectors.counts, threads):
        return vectors.with_matrix(rows)
    warn(f"`morphology` found no related forms of words in {vectors.name}, and changes nothing")
    return vectors


def _examples(source: Vectors, top: int | None, axes: Floats | None) -> Vectors:
    """Returns the words and vectors to fit a small model's n-gram rows to.

    They include words that the small model drops, because those are the best examples of
    out-of-vocabulary words.
    """
    first = source.most_frequent(max(MOST_FITTED_WORDS, top or 0))
    return first if axes is None else Vectors(first.words, first.matrix @ axes)
