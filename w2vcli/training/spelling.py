"""The last steps of a run on text: morphology, and n-gram rows for out-of-vocabulary words."""

from functools import partial

import numpy as np

from w2vcli.basics.parallel import started
from w2vcli.config import limits
from w2vcli.model.model import Model
from w2vcli.model.morphology.refine import forms_of, refine
from w2vcli.model.subwords.fit import fit
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import Subwords
from w2vcli.training.plan import Plan


def require_room_for_ngrams(plan: Plan, freed_by_then: int) -> None:
    """Checks before training that there will be enough memory for the n-gram rows.

    The rows are fitted after training if an output file stores them. Otherwise nothing is checked.

    Args:
        plan: The run's plan.
        freed_by_then: The number of bytes that are in use, but are freed before the rows are
            fitted.

    Raises:
        W2VError: The memory is too small for the n-gram rows and the model together.
    """
    settings, words = plan.settings, plan.text.words.stored.words
    if not (settings.keeps_ngrams and plan.request.needs_ngrams) or _frozen_ngrams(plan):
        return
    buckets = len(plan.groups.buckets if plan.groups else Ngrams.of(settings).in_use(words))
    limits.require_memory(
        limits.memory_in_use() - freed_by_then + 4 * buckets * settings.size,
        f"the rows of {buckets:,} n-grams at `size={settings.size}`, with the model,",
        "lower `size` or `buckets`, or write only vectors, such as a .bin",
    )


class Morphology:
    """Applies `morphology` to a copy of a model's vectors. The trained matrices are not changed."""

    def __init__(self, plan: Plan, model: Model) -> None:
        """Starts to analyse the words' spelling in the background, if the run has several threads.

        That analysis cannot use many threads, so it runs during training to save time.
        """
        self._start, self._threads, self._model = plan.request.start, plan.request.threads, model
        self._counts = counts = model.vocabulary.counts.copy()
        # Plain vectors have no counts. Estimated counts keep their words from looking rare.
        if self._start.words:
            earlier = counts[: len(self._start.words)]
            np.maximum(earlier, self._start.earlier_counts()["inputs"], out=earlier)
        self._study = started(partial(forms_of, model.words, counts)) if self._threads > 1 else None

    def apply(self) -> None:
        """Refines the trained vectors, and stores the result in `model.smoothed`.

        Frozen words keep their earlier vectors.
        """
        start, model = self._start, self._model
        # The sum of the inputs and the outputs is a new matrix, and needs no copy.
        rows = model.rows() if model.settings.matrix == "sum" else model.rows().copy()
        forms = self._study.result() if self._study else None
        self._study = None  # The n-grams are fitted next, and need the memory.
        has_changed = refine(model.words, rows, self._counts, self._threads, forms)
        if start.freeze:
            rows[: len(start.words)] = start.vectors()
        model.smoothed = rows if has_changed or start.freeze else None


def fit_ngrams(plan: Plan, model: Model) -> None:
    """Sets `model.subwords`, whose n-gram rows are fitted to the finished vectors.

    The fit is lazy: it runs when a query or an output file first needs the rows.
    """
    ngrams, threads = Ngrams.of(plan.settings), plan.request.threads
    if frozen := _frozen_ngrams(plan):
        model.subwords = Subwords(ngrams, model.words, partial(getattr, frozen, "table"))
    elif plan.groups:
        table = partial(fit, plan.groups, model.rows(), threads)
        model.subwords = Subwords(ngrams, model.words, table)
    else:
        model.subwords = Subwords.fitted(ngrams, model.words, model.rows(), threads)


def _frozen_ngrams(plan: Plan) -> Subwords | None:
    """Returns the earlier n-gram rows if the run must keep them, and otherwise None.

    With `freeze`, the vectors of out-of-vocabulary words must not change either.
    """
    start = plan.request.start
    is_alike = start.subwords and start.subwords.ngrams == Ngrams.of(plan.settings)
    return start.subwords if start.freeze and is_alike else None
