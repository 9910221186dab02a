"""Describes what a run starts from: random vectors, plain vectors or a whole model.

*Plain vectors* come from a file such as a .bin, which has one vector for each word, but no output
vectors and no training settings. In continued training, *earlier* refers to the model or the
vectors of `from_`.

A run that resumes has the same start as the interrupted run, but takes its weights from its
`Checkpoint`.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from w2vcli.basics.arrays import Floats, Ints, row_slices
from w2vcli.config.options import options_of
from w2vcli.config.reading import Reading
from w2vcli.config.settings import Settings
from w2vcli.config.times import EventTime, Period
from w2vcli.errors import SettingsError, W2VError
from w2vcli.model.model import Model, Sampling
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import SENTENCE_MARK, Vocabulary
from w2vcli.training.engine.distributions import usual_sharing
from w2vcli.training.engine.updates import Frozen
from w2vcli.training.engine.weights import EXPLODED_VALUE
from w2vcli.training.repeats import repeats
from w2vcli.training.sampling import sampling_after, sampling_of

RAREST_COUNT = 50  # The last word in a file of plain vectors is assumed to have this count.
# Vectors count as centred if the squared length of their mean is under this share of their mean
# squared length.
CENTRED = 0.05


class Start:
    """A start from random vectors. The subclasses continue training from earlier vectors.

    The methods' docstrings describe all three kinds of start.
    """

    words: Sequence[str] = ()
    matrices: Mapping[str, Floats] = MappingProxyType({})
    reading = Reading()
    subwords: Subwords | None = None
    freeze = False
    # Whether the earlier vectors come from the contrastive objective. The length of each vector is
    # then already its word's weight in a text, which resembles inverse document frequency.
    is_weighted = False
    preset: str | None = None
    # The earlier training may have seen the tokens that `hold_out_last` holds out.
    may_know_answers = False
    has_given_sharing = False  # The earlier run was given a `noise_sharing`, which is inherited.
    # Only the model of a graph sets these attributes. `sides` names a bipartite graph's sides.
    is_graph = False
    edges: int | None = None
    sides: tuple[str, str] | None = None

    @cached_property
    def largest_value(self) -> float:
        """The largest magnitude in the earlier matrices, or 0 if there are none."""
        return float(max((max(m.max(), -m.min()) for m in self.matrices.values()), default=0))

    def digest(self) -> str | None:
        """Returns a hash of the earlier input vectors for a checkpoint, or None without any."""
        if (inputs := self.matrices.get("inputs")) is None:
            return None
        digest = hashlib.sha256()
        for rows in row_slices(*inputs.shape):
            digest.update(inputs[rows].tobytes())
        return digest.hexdigest()

    def inherited(self) -> dict[str, Any]:
        """Returns the earlier options that apply unless the user or a preset overrides them."""
        return {}

    def fixed_settings(self) -> list[str]:
        """Returns the names of the settings that a preset must not change."""
        return []

    def check(self, settings: Settings) -> None:
        """Raises W2VError if training cannot continue from this start with these settings."""

    def check_kept(self, settings: Settings, keeper: str) -> None:
        """Checks that no setting would change earlier vectors that the run must keep.

        Even without training, another `matrix`, `morphology` or `smooth` changes the final vectors.

        Args:
            settings: The run's settings.
            keeper: Why the vectors must be kept, for the message, such as "`freeze`".

        Raises:
            SettingsError: A setting would change the vectors.
        """
        differs = {
            "matrix": settings.matrix != self.inherited().get("matrix", "in"),
            "morphology": self.inherited().get("morphology") and not settings.morphology,
            "smooth": settings.graph and bool(settings.smooth) != self.is_smoothed(),
        }
        for name in filter(differs.get, differs):
            raise SettingsError(
                f"with {keeper}, the earlier vectors must stay as they are, but another `{name}` "
                f"would change them; leave `{name}` out"
            )

    def is_smoothed(self) -> bool:
        """Returns whether the earlier vectors have been smoothed over a graph."""
        return False

    def frozen(self, settings: Settings, is_addition: bool = False) -> Frozen:
        """Returns how many of the first input rows, and of the first output rows, must not change.

        The earlier rows are frozen with `freeze`, and if the corpus is an addition to a graph.
        """
        return 0, 0

    def has_hidden(self, settings: Settings) -> bool:
        """Returns whether the edges that `settings` hold out are unseen by all earlier training."""
        return not self.words

    def word_counts(self) -> Ints:
        """Returns how often each earlier word was seen.

        Plain vectors have no counts, so all their words get the same count. The size of that count
        matters only for a graph, so it is a node's mean count in walks with the default settings.
        For text, `earlier_counts` gives a better estimate.
        """
        return np.full(len(self.words), Settings.walks * Settings.walk_length)

    def vectors(self) -> Floats:
        """Returns the final vectors of the earlier words, after any smoothing or morphology."""
        return self.matrices["inputs"]

    def repeated_counts(self, text: Vocabulary, period: Period | None) -> Ints:
        """Returns, for each earlier word, how many of its uses in the corpus repeat earlier data.

        Args:
            text: The counts of the new model's words in this run's corpus.
            period: The span of time that the corpus covers, if the corpus is a sorted event log.
        """
        return np.zeros(len(self.words), np.int64)

    def stored_counts(self, text: Vocabulary, repeated: Ints) -> Vocabulary:
        """Returns the new model's vocabulary, with any earlier counts added to the corpus's counts.

        Args:
            text: The counts of the new model's words in this run's corpus.
            repeated: The result of `repeated_counts`. Repeated uses are counted only once.

        Raises:
            W2VError: New words would change the earlier model's Huffman tree.
        """
        return text

    def earlier_counts(self) -> dict[str, Ints]:
        """Returns the earlier words' counts, keyed by each matrix that the start provides."""
        return {}

    def fill(self, model: Model) -> None:
        """Copies the earlier values into a model whose inputs have been drawn at random.

        New words start from their n-grams, if both the earlier vectors and the run have subwords.
        NCE's normaliser also gets its initial value.
        """
        if model.settings.learns_normalizer:
            model.normalizer = -float(np.log(len(model.words)))
        for name, matrix in self.matrices.items():
            model.matrices()[name][: len(matrix)] = matrix
        if self.subwords and model.settings.subwords:
            words, rows = model.words[len(self.words) :], model.inputs[len(self.words) :]
            for some in row_slices(*rows.shape):
                from_ngrams = self.subwords.vectors(words[some])
                np.copyto(rows[some], from_ngrams, where=from_ngrams.any(axis=1, keepdims=True))

    def sampling(
        self, model: Model, text: Vocabulary, frozen: int, follows_text: bool
    ) -> Sampling | None:
        """Returns the new model's `Sampling`, or None if that follows from the model's counts.

        `sampling_after` describes the arguments.
        """
        return None

    def note_last_event(self, model: Model, last_event: EventTime | None) -> None:
        """Sets `model.last_event` to the latest event of this run and all earlier training.

        `last_event` is the last event of this run's corpus. The attribute stays None unless all the
        data came from sorted logs with comparable times.
        """
        model.last_event = None if self.words else last_event


class FromVectors(Start):
    """A start from plain vectors, which become the inputs. The outputs start from zero."""

    may_know_answers = True

    def __init__(self, vectors: Vectors, freeze: bool) -> None:
        # The original word2vec writes </s> first. A slice drops that row without a copy.
        if vectors.words[0] == SENTENCE_MARK:
            vectors = vectors.take(slice(1, None))
        elif SENTENCE_MARK in vectors.words:
            vectors = vectors.of_words([word for word in vectors.words if word != SENTENCE_MARK])
        self.words, self.matrices = vectors.words, {"inputs": vectors.matrix}
        self.reading, self.subwords, self.freeze = vectors.reading, vectors.subwords, freeze
        self.is_weighted = vectors.is_weighted

    def inherited(self) -> dict[str, Any]:
        ngrams = self.subwords and self.subwords.ngrams
        spelling = {"subwords": ngrams.lengths, "buckets": ngrams.buckets} if ngrams else {}
        objective = {"objective": "contrastive"} if self.is_weighted else {}
        return {"size": self.matrices["inputs"].shape[1], **spelling, **objective}

    def fixed_settings(self) -> list[str]:
        fixed = ["size", "matrix"]
        if self.freeze:
            fixed += ["morphology", "subwords"] if self.subwords else ["morphology"]
        return fixed

    def check(self, settings: Settings) -> None:
        if (size := self.inherited()["size"]) != settings.size:
            raise W2VError(
                f"`from_` has vectors of size {size}, not `size={settings.size}`; leave `size` out"
            )
        if self.freeze and settings.traits.compares_texts and not self.is_weighted:
            raise SettingsError(
                "`objective='contrastive'` would change the lengths of the vectors of `from_`, so "
                "that rare words weigh more; with this objective, `freeze` works only with a .w2v "
                "that was trained with it too"
            )
        if self.freeze:
            self.check_kept(settings, "`freeze`")
        if self.largest_value >= EXPLODED_VALUE:
            raise W2VError("`from_` has values too large to train on; export it with `normalize`")

    def frozen(self, settings: Settings, is_addition: bool = False) -> Frozen:
        rows = len(self.words) if self.freeze or is_addition else 0
        return rows, rows if settings.tie else 0

    def is_smoothed(self) -> bool:
        """Guesses that the vectors are smoothed if they are centred, as smoothed vectors are.

        Smoothing vectors that are not centred would move them out of their space.
        """
        rows = self.matrices["inputs"]
        mean_square = np.einsum("ij,ij->", rows, rows, dtype=np.float64) / len(rows)
        return bool(np.square(rows.mean(axis=0, dtype=np.float64)).sum() < CENTRED * mean_square)

    def earlier_counts(self) -> dict[str, Ints]:
        """Estimates the counts by Zipf's law.

        Most files of vectors have no counts, but list their words from most to least frequent.
        """
        words = len(self.words)
        return {"inputs": RAREST_COUNT * words // np.arange(1, words + 1)}


class FromModel(FromVectors):
    """A start from a whole model, which provides all its matrices, its settings and its counts."""

    def __init__(self, model: Model, freeze: bool) -> None:
        self._model = model
        self.words, self.matrices = model.words, model.matrices()
        self.reading, self.subwords, self.freeze = model.reading, model.subwords, freeze
        self.preset, self.may_know_answers = model.settings.preset, not model.settings.hold_out_last
        self.is_weighted = model.settings.traits.compares_texts
        self.is_graph, self.edges, self.sides = model.settings.graph, model.edges, model.sides
        usual = usual_sharing(model.settings, model.vocabulary.counts)
        self.has_given_sharing = model.update == "blocks" and model.settings.noise_sharing != usual

    def inherited(self) -> dict[str, Any]:
        per_run = options_of(Settings, "per_run")
        kept = {k: value for k, value in vars(self._model.settings).items() if k not in per_run}
        return kept | {"min_count": self._model.min_count}

    def fixed_settings(self) -> list[str]:
        return super().fixed_settings() if self.freeze else ["size"]

    def check(self, settings: Settings) -> None:
        super().check(settings)
        was = self._model.settings
        if (was.objective, was.tie) != (settings.objective, settings.tie):
            tie = " and `tie`" if was.tie else ""
            raise W2VError(
                f"`from_` was trained with `objective={was.objective!r}`{tie}, and a model cannot "
                "change these settings; keep them, or export the model to .bin and continue "
                "training from those vectors"
            )

    def frozen(self, settings: Settings, is_addition: bool = False) -> Frozen:
        return (len(self.words), len(self.words)) if self.freeze or is_addition else (0, 0)

    def has_hidden(self, settings: Settings) -> bool:
        was = self._model.settings
        is_alike = (was.seed, was.directed) == (settings.seed, settings.directed)
        return is_alike and was.hold_out_edges >= settings.hold_out_edges

    def is_smoothed(self) -> bool:
        return self._model.settings.smooth > 0

    def word_counts(self) -> Ints:
        return self._model.vocabulary.counts

    def vectors(self) -> Floats:
        return self._model.rows()

    def earlier_counts(self) -> dict[str, Ints]:
        return dict.fromkeys(self.matrices, self._model.vocabulary.counts)

    def repeated_counts(self, text: Vocabulary, period: Period | None) -> Ints:
        model, last = self._model, self._model.last_event
        given, total = text.counts[: len(self.words)], model.vocabulary.counts
        overlap = period.share_until(last) if period and last else None
        if overlap != 0 and (repeats(given, total) or (overlap and (given >= total).all())):
            return np.minimum(given, total)
        if overlap is not None:  # A log's events are assumed to be evenly spread over its period.
            return np.minimum(np.round(overlap * given).astype(np.int64), total)
        last_run = np.minimum(sampling_of(model).trained_counts, total)
        return np.minimum(given, last_run) if repeats(given, last_run) else np.zeros_like(given)

    def stored_counts(self, text: Vocabulary, repeated: Ints) -> Vocabulary:
        old = self._model.vocabulary
        new = text.words[len(old) :]
        if self._model.settings.traits.tree:
            if new:
                noun = "nodes" if self.is_graph else "words"
                raise W2VError(
                    f"{len(new):,} new {noun}, such as {new[0]!r}, would change the model's "
                    f"Huffman tree; keep the model's vocabulary with `max_vocab={len(old)}`, or "
                    "export the model to .bin and continue training from those vectors"
                )
            return old  # The Huffman tree is built from these counts, so they must not change.
        counts = text.counts + np.pad(old.counts - repeated, (0, len(new)))
        lines = max(text.lines, old.lines) if repeated.any() else text.lines + old.lines
        return Vocabulary(text.words, counts, lines)

    def fill(self, model: Model) -> None:
        super().fill(model)
        model.normalizer = self._model.normalizer

    def sampling(self, model: Model, text: Vocabulary, frozen: int, follows_text: bool) -> Sampling:
        return sampling_after(self._model, model, text, frozen, follows_text)

    def note_last_event(self, model: Model, last_event: EventTime | None) -> None:
        if last_event and (earlier := self._model.last_event) and earlier.is_like(last_event):
            model.last_event = last_event if earlier.precedes(last_event) else earlier


def start_from(vectors: Vectors, freeze: bool) -> Start:
    """Returns a start from the model that `vectors` belong to, or else from the plain vectors.

    With `freeze`, the run does not change the earlier words' vectors.
    """
    whole = vectors.whole()
    return FromModel(whole.model, freeze) if whole.model else FromVectors(vectors, freeze)
