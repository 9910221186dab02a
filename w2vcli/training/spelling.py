"""The last steps of a run on text: morphology, and n-gram rows for out-of-vocabulary words."""

from functools import partial

import numpy as np

from w2vcli.config import limits
from w2vcli.model.model import Model
from w2vcli.model.morphology.refine import refine
from w2vcli.model.subwords.fit import fit
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import Subwords
from w2vcli.training.plan import Plan


def require_room_for_ngrams(plan: Plan, freed_by_then: int) -> None:
    """Refuses a run before it trains, if its n-gram rows could never be saved."""
    settings, words = plan.settings, plan.text.words.stored.words
    if not (settings.subwords and plan.request.needs_ngrams) or _frozen_ngrams(plan):
        return
    buckets = len(plan.groups.buckets if plan.groups else Ngrams.of(settings).in_use(words))
    limits.require_memory(
        limits.memory_in_use() - freed_by_then + 4 * buckets * settings.size,
        f"the rows of {buckets:,} n-grams at `size={settings.size}`, with the model,",
        "lower `size` or `buckets`, or write only vectors, such as a .bin",
    )


def apply_morphology(plan: Plan, model: Model) -> None:
    """Gives the model its finished vectors. The trained matrices stay as they are."""
    start, counts = plan.request.start, model.vocabulary.counts.copy()
    if start.words:  # Plain vectors bring no counts, but their words are not rare for that.
        earlier = counts[: len(start.words)]
        np.maximum(earlier, start.earlier_counts()["inputs"], out=earlier)
    rows = model.rows() if model.settings.matrix == "sum" else model.rows().copy()  # A sum is new.
    has_changed = refine(model.words, rows, counts, plan.request.threads)
    if start.freeze:
        rows[: len(start.words)] = start.vectors()
    model.smoothed = rows if has_changed or start.freeze else None


def fit_ngrams(plan: Plan, model: Model) -> None:
    """Fits n-gram rows to the finished vectors, as soon as a query or a file needs the rows."""
    ngrams, threads = Ngrams.of(plan.settings), plan.request.threads
    if frozen := _frozen_ngrams(plan):
        model.subwords = Subwords(ngrams, model.words, partial(getattr, frozen, "table"))
    elif plan.groups:
        table = partial(fit, plan.groups, model.rows(), threads)
        model.subwords = Subwords(ngrams, model.words, table)
    else:
        model.subwords = Subwords.fitted(ngrams, model.words, model.rows(), threads)


def _frozen_ngrams(plan: Plan) -> Subwords | None:
    """With `freeze`, the vectors of out-of-vocabulary words have to stay as well."""
    start = plan.request.start
    is_alike = start.subwords and start.subwords.ngrams == Ngrams.of(plan.settings)
    return start.subwords if start.freeze and is_alike else None
