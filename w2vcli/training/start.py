"""Makes the weights that a run starts from: random, grown from earlier vectors, or resumed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from w2vcli._native.train.tile_worker import LARGE_VALUE
from w2vcli.basics.arrays import Flags, Floats, row_blocks
from w2vcli.basics.parallel import Result, ordered_map
from w2vcli.config import limits
from w2vcli.config.settings import TRAINED_DECAY, Settings
from w2vcli.config.times import EventTime
from w2vcli.errors import SettingsError, W2VError
from w2vcli.model.model import Model, model_bytes, zero_matrix, zero_model
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import normalize
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.trainer import EXPLODED_VALUE
from w2vcli.training.engine.weights import FixedPointWeights, Weights
from w2vcli.training.job import Job
from w2vcli.training.sampling import sampling_after
from w2vcli.training.words import Words

# Ten times the original's spread. Outputs start at zero, so tiny inputs waste the first steps.
SPREAD = 5.0
_COPIES_FOR_SUBWORDS = 2  # Composing, and later the fit, take about this much extra memory.


def first_weights(
    job: Job, words: Words, copies: int, resumed: Model | None, bits: int | None
) -> Weights:
    """Returns the weights to train, for the job's update. A `resumed` model has these `bits`."""
    if job.update != "tiles":
        return Weights(resumed or first_model(job, words.stored, copies))
    # The integers come on top of the floats, in a run that needs the floats while it trains.
    needs_floats = job.earlier is not None or job.settings.subwords or copies > 1
    room = copies + 0.5 if needs_floats else copies
    if not resumed and job.earlier is None:
        weights = FixedPointWeights(_empty_model(job, words.stored, room), job.threads)
        weights.model.update = "tiles"
        put = partial(weights.put, "inputs")
        while max(_draw(put, len(words.stored), job.settings, job.threads)) >= LARGE_VALUE:
            weights.bits -= 1  # The values of a very short vector start large.
        return weights

    model = resumed or first_model(job, words.stored, room)
    model.update = "tiles"
    weights = FixedPointWeights(model, job.threads, _still_rows(job, words))
    weights.bits = bits or weights.bits
    weights.load(weights.heights)
    if not needs_floats:
        model.inputs = zero_matrix(*model.inputs.shape)
        model.outputs = zero_matrix(*model.inputs.shape)
    return weights


def _still_rows(job: Job, words: Words) -> dict[str, Flags] | None:
    """Marks the earlier rows that training cannot change: the frozen, and those the text lacks."""
    if job.earlier is None:
        return None
    rows = np.arange(len(words.stored))
    frozen = zip(("inputs", "outputs"), frozen_rows(job), strict=True)
    return {name: (rows < count) | (words.sampled.counts == 0) for name, count in frozen}


def _empty_model(job: Job, vocabulary: Vocabulary, copies: float) -> Model:
    """Returns a model of zeros, if the memory has room for this many copies of it."""
    settings = job.settings
    if settings.subwords:
        copies += _COPIES_FOR_SUBWORDS
    limits.require_memory(
        int(copies * model_bytes(settings, len(vocabulary))),
        f"{len(vocabulary):,} words at `size={settings.size}`",
        "lower `size`, raise `min_count`, or use `max_vocab`",
    )
    if job.earlier and not (isinstance(job.earlier, Model) and job.earlier.settings.hold_out_last):
        # The earlier vectors may know the answers.
        settings = replace(settings, hold_out_last=False)
    model = zero_model(vocabulary, settings)
    model.reading = job.reading.remembered()
    if settings.next_epochs:
        model.decay = 1.0 if settings.fixed_window else TRAINED_DECAY
    return model


def first_model(job: Job, vocabulary: Vocabulary, copies: float = 1) -> Model:
    model = _empty_model(job, vocabulary, copies)
    settings = model.settings
    randomize(model.inputs, settings, job.threads)
    if isinstance(job.earlier, Model):
        model.normalizer = job.earlier.normalizer
        for name, matrix in job.earlier.matrices().items():
            model.matrices()[name][: len(matrix)] = matrix
    else:
        if settings.learns_normalizer:
            model.normalizer = -float(np.log(len(vocabulary)))
        if job.earlier is not None:
            model.inputs[: len(job.earlier)] = job.earlier.matrix
    if job.earlier is not None and job.earlier.subwords and settings.subwords:
        _start_from_spelling(model, job.earlier.subwords, len(job.earlier.words))
    if settings.unit_input:
        normalize(model.inputs[frozen_rows(job)[0] :])
    return model


def note_origins(model: Model, job: Job, words: Words) -> None:
    """Notes in the model what later runs, predictions and scores need to know of this run."""
    model.min_count = job.min_count
    model.last_event = _last_event(job, words.last_event)
    if isinstance(job.earlier, Model):
        model.sampling = sampling_after(job.earlier, model, words.sampled, frozen_rows(job)[1])


def _last_event(job: Job, own: EventTime | None) -> EventTime | None:
    """Returns the time of the last event that the model can know of, or None if that is unknown."""
    if own is None or job.vocabulary is not None:
        return None
    if job.earlier is None:
        return own
    earlier = job.earlier.last_event if isinstance(job.earlier, Model) else None
    if not (earlier and earlier.is_like(own)):
        return None
    return own if earlier.precedes(own) else earlier


def _start_from_spelling(model: Model, subwords: Subwords, old: int) -> None:
    words, rows = model.words[old:], model.inputs[old:]
    for block in row_blocks(*rows.shape):
        from_ngrams = subwords.vectors(words[block])
        np.copyto(rows[block], from_ngrams, where=from_ngrams.any(axis=1, keepdims=True))


def randomize(matrix: Floats, settings: Settings, threads: int = 1) -> None:
    _draw(matrix.__setitem__, len(matrix), settings, threads)


def _draw(
    put: Callable[[slice, Floats], Result], height: int, settings: Settings, threads: int
) -> list[Result]:
    """Draws the first input vectors, and hands them to `put` a block at a time."""
    limit = SPREAD / settings.size

    def fill(rows: slice) -> Result:
        random = np.random.default_rng([settings.seed, rows.start])
        shape = rows.stop - rows.start, settings.size
        if settings.init == "normal":
            values = random.standard_normal(shape, np.float32)
            values *= limit / 3**0.5
        else:
            values = random.random(shape, np.float32)
            values -= 0.5
            values *= 2 * limit
        return put(rows, values)

    return list(ordered_map(fill, row_blocks(height, settings.size), threads))


def frozen_rows(job: Job) -> tuple[int, int]:
    """Returns how many of the first input rows, and of the first output rows, must not change."""
    if not job.freeze or job.earlier is None:
        return 0, 0
    if isinstance(job.earlier, Model):
        return len(job.earlier.inputs), len(job.earlier.inputs)
    # Plain vectors bring no output rows, so those have to be learned.
    return len(job.earlier), len(job.earlier) if job.settings.tie else 0


def check_earlier(job: Job) -> None:
    """Refuses earlier vectors that the settings cannot go on from."""
    if (earlier := job.earlier) is None:
        return
    matrix = earlier.inputs if isinstance(earlier, Model) else earlier.matrix
    if matrix.shape[1] != job.settings.size:
        raise W2VError(
            f"`from_` has vectors of size {matrix.shape[1]}, not `size={job.settings.size}`; "
            "leave `size` out"
        )
    if job.freeze and not isinstance(earlier, Model) and job.settings.matrix != "in":
        raise SettingsError("`freeze` keeps plain vectors as the inputs, so leave `matrix` out")
    if job.freeze and isinstance(earlier, Model) and job.settings.matrix != earlier.settings.matrix:
        raise SettingsError(
            "another `matrix` would change the vectors that `freeze` keeps; leave it out, and "
            "choose it when you export"
        )
    if max(matrix.max(), -matrix.min()) >= EXPLODED_VALUE:
        raise W2VError("`from_` has values too large to train on; export it with `normalize`")
    if isinstance(earlier, Model):
        was, now = earlier.settings, job.settings
        if (was.objective, was.tie) != (now.objective, now.tie):
            tied = " `tie`" if was.tie else ""
            raise W2VError(
                f"`from_` was trained with `objective={was.objective!r}`{tied}, and "
                "its output vectors suit nothing else; keep that, or export it to .bin and go "
                "on from those vectors"
            )
