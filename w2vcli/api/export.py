"""Converts, cuts down or transforms vectors."""

from dataclasses import dataclass

from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items.prediction import serving_vectors
from w2vcli.analysis.queries import transform
from w2vcli.api.load import VectorsOrPath, vectors_of, wrap
from w2vcli.api.objects.trained_model import TrainedModel
from w2vcli.api.objects.word_vectors import WordVectors, require_model, unwrap
from w2vcli.api.shared.arguments import Paths, WordList, documented, output_paths, paths_among
from w2vcli.api.shared.listed import Listed
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.api.shared.shrink import MOST_FITTED_WORDS, ROWS_PER_WORD, shrunk
from w2vcli.basics.arrays import Floats
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.defaults import DTYPES, MATRICES, MISSING_WORDS, SERVING_MATRICES
from w2vcli.config.reading import Decoding
from w2vcli.errors import SettingsError, W2VError
from w2vcli.formats import save
from w2vcli.model.vectors import SmallVectors, Vectors, normalize

COPIED_WHOLE = (
    "a model file is copied whole; write changed vectors as .bin, or as a small model with `dtype`"
)


@dataclass
class _Steps:
    """The steps that change the values of vectors."""

    center: bool
    size: int | None
    whiten: bool
    normalize: bool

    @property
    def are_linear(self) -> bool:
        return not (self.center or self.whiten or self.normalize)

    def apply(self, vectors: Vectors, in_place: bool) -> tuple[Vectors, Floats | None]:
        """Returns the changed vectors, and the axes that `size` has kept."""
        if self.are_linear and not self.size:
            return vectors, None
        if self.size and self.size > vectors.size:
            raise W2VError(f"`size={self.size}`: {vectors.name} has only {vectors.size}")
        is_ours = in_place and vectors.matrix.flags.writeable
        rows, axes = vectors.matrix if is_ours else vectors.matrix.copy(), None
        if self.center or (self.whiten and self.size):
            transform.center(rows, vectors.counts)
        if self.size:
            axes = transform.principal_axes(rows, self.size)
            rows = rows @ axes
        if self.whiten:
            transform.whiten(rows, vectors.counts)
        if self.normalize:
            normalize(rows)
        return vectors.with_matrix(rows), axes


@documented()
def export(
    vectors: VectorsOrPath,
    output: Paths | None = None,
    *,
    format: str | None = None,
    matrix: str | None = None,
    top: int | None = None,
    words: WordList | None = None,
    missing: str | None = None,
    case_sensitive: bool = False,
    center: bool = False,
    size: int | None = None,
    whiten: bool = False,
    normalize: bool = False,
    buckets: int | None = None,
    dtype: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> WordVectors:
    """Converts, cuts down or transforms vectors, and returns the result.

    The steps are taken in the order of the keywords. With `top`, `size`, `buckets` or `dtype`, a
    .w2v is a small model, which is for queries alone.

    Args:
        matrix: Which of a model's matrices: "in", "out" or "sum"; or "history" and "next", whose
            inner product ranks as `predict` does.
        top: Keep this many of the most frequent words.
        words: Keep these words, in their order: a list, or a file's path.
        missing: What a listed word with no vector gets: "skip" or "zeros".
        center: Subtract the mean vector.
        size: Keep this many principal components.
        whiten: Centre, and make the covariance the identity.
        normalize: Scale each vector to length 1.
        buckets: How many n-gram rows a small model keeps.
        dtype: How a small model stores its values: "float32", "float16" or "int8".
        encoding: The encoding of the vectors' words and of the word list.
    """
    if matrix is not None:
        checks.choice("matrix", matrix, MATRICES + SERVING_MATRICES)
    checks.needs("format", format, "output", output)
    if missing is not None:
        checks.needs(
            "missing", checks.choice("missing", missing, MISSING_WORDS), "words", words is not None
        )
    top = None if top is None else checks.whole("top", top)
    buckets = None if buckets is None else checks.whole("buckets", buckets, 0)
    dtype = None if dtype is None else checks.choice("dtype", dtype, DTYPES)
    steps = _Steps(
        center=checks.flag("center", center or False),
        size=None if size is None else checks.whole("size", size),
        whiten=checks.flag("whiten", whiten or False),
        normalize=checks.flag("normalize", normalize or False),
    )
    status = status_for(progress)
    targets = save.Output.all_named(output_paths("output", output), format)
    to_model = any(target.traits.whole_model for target in targets)
    is_small = buckets is not None or dtype is not None or (to_model and bool(top or size))
    if is_small and targets and not to_model:
        raise SettingsError("`buckets` and `dtype` make a small model, so name a .w2v as `output`")
    if is_small and missing == "zeros":
        raise SettingsError("a small model has no use for rows of zeros; leave `missing` out")
    is_cut = bool(top) or words is not None
    changes = matrix not in (None, "in") or is_cut or size or is_small or not steps.are_linear
    if to_model and changes and not is_small:
        raise SettingsError(COPIED_WHOLE)
    save.check(targets, [], paths_among(vectors, words))

    wants_model = not changes and any(target.traits.uses_model for target in targets)
    decoding = Decoding(encoding, errors)
    loaded = vectors_of(vectors, decoding, whole=wants_model or bool(matrix), converts=True)
    result = _as_it_is(vectors, loaded, matrix, to_model) if wants_model else None
    if result is None:
        source = _chosen_matrix(loaded, matrix)
        kept = source.most_frequent(top) if top else source
        listed = None if words is None else Listed(kept, words, decoding, case_sensitive, status)
        if listed and not missing:
            listed.refuse_shifted_rows(targets)
        # A matrix that was read for this call alone is changed in place, to save memory.
        with matrix_threads(threads):
            changed, axes = steps.apply(
                listed.vectors if listed else kept, bool(paths_among(vectors))
            )
        if listed and missing == "zeros":
            changed = listed.by_line(changed, targets)
        if is_small:
            if buckets and not source.subwords:
                raise W2VError(f"`buckets`: {source.name} has no subwords")
            if buckets is None and is_cut:
                buckets = ROWS_PER_WORD * len(changed)
            knows_more = source.subwords and buckets and is_cut and steps.are_linear
            examples = _examples(source, top, axes) if knows_more else None
            dtype = dtype or getattr(source, "dtype", "float32")
            changed = shrunk(changed, buckets, dtype, examples, thread_count(threads))
        result = WordVectors(changed.changed(model=None))
    for target in targets:
        save.save_vectors(target, unwrap(result))
        status.line(f"wrote {target.path}: {len(result):,} x {result.size}, {target.format}")
    return result


def _as_it_is(
    given: VectorsOrPath, loaded: Vectors, matrix: str | None, to_model: bool
) -> WordVectors | None:
    """Returns the contents with their model, or None if `matrix` asks for other vectors."""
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


def _examples(source: Vectors, top: int | None, axes: Floats | None) -> Vectors:
    """Returns the words to fit n-grams to. Those that are dropped show best what is needed."""
    first = source.most_frequent(max(MOST_FITTED_WORDS, top or 0))
    return first if axes is None else Vectors(first.words, first.matrix @ axes)
