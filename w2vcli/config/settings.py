"""The training settings, which a model stores. They are declared in small groups by topic.

A setting may have either or both of these marks (the tags that `config/options.py` describes):

- `per_run`: continued training does not inherit the setting from the earlier model.
- `optional`: the setting belongs to a feature that most runs do not use, so `info` shows the
  setting only if it differs from its default.
"""

import math
import re
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from w2vcli.config import checks, limits, objectives, presets
from w2vcli.config.defaults import MATRICES
from w2vcli.config.options import check_all, option, options_of
from w2vcli.errors import SettingsError, W2VError

OBJECTIVES = tuple(objectives.BY_NAME)
NOISE_SETTINGS = ("exclude_window", "noise_sharing", "noise_power")
# These settings do not apply to the contrastive objective. That objective has no windows, gives
# frequent words less weight without subsampling, and has its own optimizer.
NOT_FOR_TEXTS = (
    *("cbow", "window", "fixed_window", "negative", "sample", "optimizer"),
    *("unit_input", "morphology", "graph", "hold_out_last"),
)
TEXT_DEFAULTS = {"sample": 0, "alpha": 1.0, "optimizer": "scaled"}
EDGE_LAYOUT = ("ends", "weight", "adjacency")  # predict and evaluate take these too.
# The scaled optimizer multiplies the learning rate by up to 4. If the learning rate were above this
# value, the multiplied rate would overflow in 16-bit training (`update='tiles'`).
HIGHEST_SCALED_RATE = 0.24
optional = partial(option, optional=True)


def ngram_lengths(name: str, given: object) -> str | None:
    """Converts a value of `subwords` to the form "MIN-MAX", or to None for no subwords.

    `given` is text such as "3-6", a pair of lengths, or a single length. 0, False and None mean no
    subwords.

    Raises:
        SettingsError: The lengths are malformed or out of range.
    """
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if given is None or given is False or text in ("0", "0-0"):
        return None
    if lengths := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text):
        shortest, longest = int(lengths[1]), int(lengths[2] or lengths[1])
        if 1 <= shortest <= longest <= limits.LONGEST_NGRAM:
            return f"{shortest}-{longest}"
    raise SettingsError(
        f"`{name}` must be the shortest and the longest n-gram length, from 1 to "
        f"{limits.LONGEST_NGRAM}, as in `{name}='3-6'`; not {given!r}"
    )


def _two_columns(name: str, given: object) -> str:
    """Converts two column names, given as "A,B" or as a pair, to the form "A,B"."""
    text = ",".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    columns = [column.strip() for column in text.split(",")]
    if len(set(columns)) != 2 or len(columns) != 2 or not all(columns):
        raise SettingsError(
            f"`{name}` must name two different columns, as in `{name}='from,to'`; not {given!r}"
        )
    return ",".join(columns)


def _column(name: str, given: object) -> str:
    return checks.text(name, str(given) if type(given) is int else given)


def default_optimizer(alpha: object, next_epochs: object) -> str:
    """Returns "scaled", or "sgd" for a run with `next_epochs` or with a very high learning rate.

    The scaled optimizer gains nothing in those two cases.
    """
    is_high = isinstance(alpha, Real) and float(alpha) > HIGHEST_SCALED_RATE
    return "sgd" if next_epochs or is_high else "scaled"


def default_alpha(cbow: bool, trains_ngrams: bool, optimizer: str) -> float:
    """Returns the default learning rate, which is 0.05 for CBOW and 0.025 for skip-gram.

    If n-grams are trained, a word's update is averaged with the updates of its n-grams, which other
    words share, so the word keeps only a part of its own update. With plain SGD, the learning rate
    of skip-gram is then doubled to make up for that.
    """
    return 0.05 if cbow or (trains_ngrams and optimizer == "sgd") else 0.025


@dataclass(frozen=True)
class Basics:
    """The basic settings, most of which the original word2vec has too."""

    cbow: bool = option(
        True,
        "Predict a word from the mean of its context (CBOW), or from each context word "
        "(skip-gram).",
        flags=["--cbow/--skip-gram"],
    )
    objective: str = option(
        "negative",
        "The training objective: negative sampling ('negative'), hierarchical softmax ('hs'), "
        "both ('hs+negative'), noise-contrastive estimation ('nce'), the full 'softmax', or "
        "'contrastive', which trains vectors for whole texts.",
        choices=OBJECTIVES,
    )
    size: int = option(100, "The number of dimensions of a vector.", 1)
    window: int = option(
        5, "The largest number of context words on each side.", 1, limits.WIDEST_WINDOW
    )
    negative: int = option(
        5, "The number of noise words (negative samples) for each prediction.", 0, limits.MOST_NOISE
    )
    sample: float = option(
        1e-3,
        "Subsample the words that are more frequent than this share of the corpus. 0 turns "
        "subsampling off.",
        0,
        shown=f"0.001; {TEXT_DEFAULTS['sample']} for the contrastive objective; "
        f"{presets.GRAPH_DEFAULTS.options['sample']} with `graph`",
        keeps_default=True,
    )
    epochs: int = option(
        5,
        "The number of passes over the corpus.",
        0,
        limits.MOST_EPOCHS,
        flags=["--iter", "--epochs"],
        per_run=True,
    )
    alpha: float = option(
        None,
        "The learning rate at the start of training.",
        0,
        shown=f"0.05 for CBOW, 0.025 for skip-gram; {TEXT_DEFAULTS['alpha']:g} for the contrastive "
        f"objective; {presets.GRAPH_DEFAULTS.options['alpha']} with `graph`",
        per_run=True,
    )
    min_alpha: float = option(
        None,
        "The learning rate at the end of training. The learning rate falls linearly.",
        0,
        shown="alpha / 10,000",
        per_run=True,
    )
    seed: int = option(
        1,
        "The random seed. The same seed gives the same vectors on one thread, or with "
        "`reproducible`.",
        0,
        2**64 - 1,
        per_run=True,
    )

    def _check(self) -> None:
        if self.alpha == 0:
            raise SettingsError("`alpha` must be above 0")
        checks.real("min_alpha", self.min_alpha, 0, self.alpha)
        if self.size > limits.LARGEST_SIZE:
            raise W2VError(
                f"`size={self.size}` would need {limits.in_units(8000 * self.size)} of memory "
                f"for every 1,000 words; the limit is `size={limits.LARGEST_SIZE}`"
            )


@dataclass(frozen=True)
class Pairs:
    """The settings for drawing context windows and noise words."""

    shuffle: bool = option(True, "Shuffle the corpus in each epoch.", per_run=True)
    fixed_window: bool = option(
        False, "Always use the full window, instead of shrinking each window at random."
    )
    noise_power: float = option(
        0.75,
        "Draw noise words in proportion to their count to this power (gensim's ns_exponent).",
        -math.inf,
    )
    noise_sharing: int = option(
        1,
        "How many windows share one draw of noise words. 0 draws new noise words for each pair of "
        "words.",
        0,
        1_000_000,
        shown="1 to 8, by the size of the vocabulary",
    )
    exclude_window: bool = option(
        False, "Avoid using the words of the current window as noise words."
    )


@dataclass(frozen=True)
class Variants:
    """Variants of the model, for experiments."""

    init: str = option(
        "uniform",
        "The distribution of the initial input vectors: 'uniform' or 'normal'.",
        choices=("uniform", "normal"),
        per_run=True,
    )
    tie: bool = option(False, "Use one matrix for both the input and the output vectors.")
    unit_input: bool = option(False, "Keep the input vectors at length 1.")
    fixed_normalizer: bool = option(
        False, "With the objective 'nce', hold the normaliser at 0 instead of learning it."
    )


@dataclass(frozen=True)
class WordRows:
    """The settings that say what a word's final vector is made of."""

    morphology: bool = optional(
        False,
        "After training, learn the language's affixes, and improve each word's vector with the "
        "vectors of its other forms, such as walks and walked.",
    )
    subwords: str | None = optional(
        None,
        "Also learn character n-grams of these lengths, such as 3-6, which give vectors to "
        "out-of-vocabulary words. 0 means none. With `morphology`, the n-grams are fitted after "
        "training, and do not affect the words of the vocabulary.",
        check=ngram_lengths,
        metavar="MIN-MAX",
    )
    buckets: int = optional(
        2_000_000,
        "The number of hash buckets for the character n-grams.",
        1,
        limits.MOST_BUCKETS,
        shown="2,000,000",
    )
    matrix: str = optional(
        "in",
        "Which vectors to use as the word vectors: the input vectors ('in'), the output vectors "
        "('out') or their 'sum'.",
        choices=MATRICES,
    )


@dataclass(frozen=True)
class Recipe:
    """The settings for a run's preset, its stages and its optimizer."""

    hold_out_last: bool = optional(
        False,
        "Leave each sentence's last token out of training, so that evaluate can test on it.",
        per_run=True,
    )
    preset: str | None = optional(
        None,
        "Use a set of tuned settings: 'fast', 'best' or 'small' for words, 'items' for "
        "recommendations, or 'texts' for documents. Options that you give override the preset.",
        choices=tuple(presets.BY_NAME),
        per_run=True,
    )
    next_epochs: int = optional(
        0,
        "After the usual epochs, train this many more, in which the model learns to predict each "
        "item from the items before it.",
        0,
        limits.MOST_EPOCHS,
    )
    optimizer: str = optional(
        None,
        "'scaled' gives each word and each dimension a learning rate of its own. 'sgd' uses one "
        "learning rate for all, as the original word2vec does.",
        choices=("scaled", "sgd"),
        shown=f"scaled; sgd with `next_epochs`, or with `alpha` above {HIGHEST_SCALED_RATE}",
        per_run=True,
    )


@dataclass(frozen=True)
class Walks:
    """The settings for reading a graph and for taking random walks on it."""

    graph: bool = optional(
        False, "Read the corpus as a list of edges, and train on random walks, as node2vec does."
    )
    ends: str | None = optional(
        None,
        "The two fields that hold an edge's source and target nodes, by name or number.",
        check=_two_columns,
        metavar="A,B",
    )
    weight: str | None = optional(
        None,
        "The field that holds an edge's weight, by name or number, or 'none'.",
        check=_column,
        metavar="NAME",
        shown="a column named weight",
    )
    adjacency: bool = optional(False, "Read each line as a node followed by all its neighbours.")
    bipartite: bool | None = optional(
        None,
        "Whether an edge's source and target are different kinds of node. If so, each id is "
        "given a prefix, such as its column's name: user:7, film:7. If not, the same id in "
        "both columns is one node.",
    )
    directed: bool = optional(
        False,
        "Follow each edge only from its source to its target, and train each node to predict only "
        "the nodes that come after it on a walk.",
    )
    walks: int = optional(
        10, "The number of walks from each node in each epoch.", 1, limits.MOST_WALKS
    )
    walk_length: int = optional(80, "The number of nodes in a walk.", 2, limits.LONGEST_WALK)
    p: float = optional(
        1.0,
        "node2vec's return parameter. The weight of a step back to the previous node is divided "
        "by this.",
        *limits.WALK_BIASES,
    )
    q: float = optional(
        1.0,
        "node2vec's in-out parameter. The weight of a step away from the previous node's "
        "neighbours is divided by this, so a low value makes walks go further.",
        *limits.WALK_BIASES,
    )
    smooth: float = optional(
        0.0,
        "After training, mix each node's vector with the mean vector of its neighbours' "
        "neighbours. This is the weight of that mean, so 0 gives plain node2vec.",
        0,
        1,
        shown=str(presets.GRAPH_DEFAULTS.options["smooth"]),
    )
    hold_out_edges: float = optional(
        0.0,
        "Leave this share of the edges out of training, so that evaluate can test link prediction.",
        0,
        0.9,
        per_run=True,
    )

    def _check(self) -> None:
        for name, field in options_of(Walks).items():
            checks.needs(name, getattr(self, name) != field.default, "graph", self.graph)
        if self.adjacency and (self.ends or self.weight not in (None, "none")):
            raise SettingsError("`adjacency` cannot be combined with `ends` or `weight`")


@dataclass(frozen=True)
class Settings(Walks, Recipe, WordRows, Variants, Pairs, Basics):
    """All the groups of settings, with the rules that span several groups.

    A dataclass collects its fields from its base classes in reverse order, so `Basics` comes first
    in a model file. Creating the settings fills in the defaults of `optimizer`, `alpha` and
    `min_alpha`. It raises SettingsError for an invalid value or combination, and W2VError if `size`
    is above the limit.
    """

    def __post_init__(self) -> None:
        check_all(self)
        values = vars(self)  # The instance's dict is writable, though the class is frozen.
        if values["optimizer"] is None:
            values["optimizer"] = default_optimizer(self.alpha, self.next_epochs)
        if values["alpha"] is None:
            values["alpha"] = default_alpha(self.cbow, self.trains_ngrams, self.optimizer)
        if values["min_alpha"] is None:
            values["min_alpha"] = self.alpha / 10_000
        checks.whole("epochs", self.epochs, 0 if self.next_epochs else 1)
        checks.whole("negative", self.negative, int(self.traits.noise))
        Basics._check(self)
        self._check_combinations()
        Walks._check(self)

    @property
    def traits(self) -> objectives.Objective:
        """The traits of the chosen objective."""
        return objectives.BY_NAME[self.objective]

    @property
    def all_epochs(self) -> int:
        """The number of epochs in the run, including the `next_epochs`."""
        return self.epochs + self.next_epochs

    @property
    def trains_ngrams(self) -> bool:
        """Whether character n-grams take part in training.

        With `morphology` they do not, and their rows are only fitted to the finished vectors.
        """
        return bool(self.subwords) and not self.morphology

    @property
    def keeps_ngrams(self) -> bool:
        """Whether the model has n-gram rows, which give vectors to out-of-vocabulary words.

        The contrastive objective uses n-grams only during training. Its finished model is a plain
        table of word vectors, which other libraries can average just as `embed` does.
        """
        return bool(self.subwords) and not self.traits.compares_texts

    @property
    def context(self) -> int:
        """The mean number of context words in a window, counting both sides."""
        return self.window * 2 if self.fixed_window else self.window + 1

    @property
    def learns_normalizer(self) -> bool:
        """Whether NCE's normaliser is trained, and not held at 0."""
        return self.traits.normalizer and not self.fixed_normalizer

    @property
    def score_offset(self) -> float:
        """The constant that a new model adds to each score.

        It is -log(negative) for negative sampling with the scaled optimizer, and otherwise 0. The
        best score for a pair is about PMI - log(negative). Without the offset, all vectors would
        need a common direction just to produce that constant.
        """
        if self.optimizer == "sgd" or not self.traits.learns_pmi:
            return 0.0
        # The offset is rounded to a multiple of 1/256, which 16-bit training can hold exactly.
        return round(-256 * math.log(self.negative)) / 256

    @classmethod
    def of_stored(cls, stored: dict[str, Any]) -> "Settings":
        """Builds the settings from the values that a model file stores.

        Files before format version 5 name no optimizer, because they were all trained with SGD.
        """
        return cls(**dict(stored, optimizer=stored.get("optimizer", "sgd")))

    def described(self) -> dict[str, Any]:
        """Returns the settings that `info` shows, which leaves out the unused ones."""
        optional = options_of(self, "optional").items()
        unused = {name for name, field in optional if getattr(self, name) == field.default}
        if self.subwords:
            unused.discard("buckets")
        if self.traits.compares_texts:
            unused.update(NOT_FOR_TEXTS, NOISE_SETTINGS)
        return {name: value for name, value in vars(self).items() if name not in unused}

    def _check_combinations(self) -> None:
        objective = f"`objective={self.objective!r}`"
        if self.fixed_normalizer and not self.traits.normalizer:
            raise SettingsError("`fixed_normalizer` needs `objective='nce'`")
        checks.needs("buckets", self.buckets != Settings.buckets, "subwords", self.subwords)
        for name, is_used in {"tie": self.tie, "matrix": self.matrix != "in"}.items():
            if is_used and not self.traits.has_outputs:
                raise SettingsError(f"`{name}` needs output vectors, and {objective} has none")
        for (first, second), reason in _CONFLICTS.items():
            if getattr(self, first) and getattr(self, second):
                raise SettingsError(f"`{first}` cannot be combined with `{second}`{reason}")
        if self.next_epochs and self.objective != "negative":
            raise SettingsError(f"`next_epochs` cannot be combined with {objective}")
        for name in NOISE_SETTINGS:
            if not self.traits.noise and getattr(self, name) != getattr(Settings, name):
                raise SettingsError(
                    f"`{name}` has no effect, because {objective} draws no noise words"
                )


# The pairs of settings that cannot be combined, each with the end of its error message.
_CONFLICTS = {
    ("tie", "unit_input"): ", which would confine every score to -1..1",
    ("subwords", "tie"): ", which uses one matrix for inputs and outputs",
    ("subwords", "unit_input"): ", because a mean of n-gram rows does not keep length 1",
    ("morphology", "unit_input"): ", because the finished vectors do not keep length 1",
    ("morphology", "graph"): "; for nodes, use `smooth` instead",
    ("next_epochs", "unit_input"): "",
    ("hold_out_last", "graph"): "",
}
