"""The training settings, in a small group for each concern. A model stores them.

Two marks are used. A `per_run` setting is not inherited from an earlier model. An `optional`
setting belongs to a feature that most runs do without, and `info` shows it only if it is used.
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
# The contrastive objective has no windows, weighs frequent words itself, and has its own optimizer.
NOT_FOR_TEXTS = (
    *("cbow", "window", "fixed_window", "negative", "sample", "optimizer"),
    *("unit_input", "morphology", "graph", "hold_out_last"),
)
TEXT_DEFAULTS = {"sample": 0, "alpha": 0.4, "optimizer": "scaled"}
EDGE_LAYOUT = ("ends", "weight", "adjacency")  # predict and evaluate take these too.
HIGHEST_SCALED_RATE = 0.24  # Tiles cannot hold four times a higher rate.
optional = partial(option, optional=True)


def ngram_lengths(name: str, given: object) -> str | None:
    """Returns `MIN-MAX`, given that text, a pair or one length. 0 means no subwords: None."""
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if given is None or given is False or text in ("0", "0-0"):
        return None
    if lengths := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text):
        shortest, longest = int(lengths[1]), int(lengths[2] or lengths[1])
        if 1 <= shortest <= longest <= limits.LONGEST_NGRAM:
            return f"{shortest}-{longest}"
    raise SettingsError(
        f"`{name}` must be the shortest and the longest length, from 1 to "
        f"{limits.LONGEST_NGRAM}, as in `{name}='3-6'`; not {given!r}"
    )


def _two_columns(name: str, given: object) -> str:
    """Returns `A,B`, given that text or a pair."""
    text = ",".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    columns = [column.strip() for column in text.split(",")]
    if len(set(columns)) != 2 or len(columns) != 2 or not all(columns):
        raise SettingsError(f"`{name}` names two columns, as in `{name}='from,to'`; not {given!r}")
    return ",".join(columns)


def _column(name: str, given: object) -> str:
    return checks.text(name, str(given) if type(given) is int else given)


def default_optimizer(alpha: object, next_epochs: object) -> str:
    """Scaling gains nothing once the next item is trained too, or on top of a very high rate."""
    is_high = isinstance(alpha, Real) and float(alpha) > HIGHEST_SCALED_RATE
    return "sgd" if next_epochs or is_high else "scaled"


def default_alpha(cbow: bool, trains_ngrams: bool, optimizer: str) -> float:
    """With subwords a word keeps only part of its own update, so SGD doubles skip-gram's rate."""
    return 0.05 if cbow or (trains_ngrams and optimizer == "sgd") else 0.025


@dataclass(frozen=True)
class Basics:
    """What the original word2vec has too."""

    cbow: bool = option(
        True,
        "Predict a word from the mean of its context, or from each context word.",
        flags=["--cbow/--skip-gram"],
    )
    objective: str = option("negative", "What to optimise.", choices=OBJECTIVES)
    size: int = option(100, "Dimensions of a vector.", 1)
    window: int = option(5, "The most context words on each side.", 1, limits.WIDEST_WINDOW)
    negative: int = option(5, "Noise words for each prediction.", 0, limits.MOST_NOISE)
    sample: float = option(1e-3, "Subsample words more frequent than this share; 0 keeps all.", 0)
    epochs: int = option(
        5,
        "Passes over the corpus.",
        0,
        limits.MOST_EPOCHS,
        flags=["--iter", "--epochs"],
        per_run=True,
    )
    alpha: float = option(
        None, "The first learning rate.", 0, shown="0.05; 0.025 for skip-gram", per_run=True
    )
    min_alpha: float = option(
        None, "The last learning rate.", 0, shown="alpha / 10,000", per_run=True
    )
    seed: int = option(
        1,
        "The random seed; one thread, or --reproducible, repeats a run.",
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
    """How windows and noise words are drawn."""

    shuffle: bool = option(True, "Take the text in a new order each epoch.", per_run=True)
    fixed_window: bool = option(False, "Do not shrink windows at random.")
    noise_power: float = option(0.75, "Draw noise words by their count to this power.", -math.inf)
    noise_sharing: int = option(
        1,
        "How many windows share one draw of noise words; 0 draws for each pair.",
        0,
        1_000_000,
        shown="1 to 8, by the vocabulary",
    )
    exclude_window: bool = option(False, "Use no word of the current window as noise.")


@dataclass(frozen=True)
class Variants:
    """Variants of the model, for experiments."""

    init: str = option(
        "uniform", "How the first vectors are drawn.", choices=("uniform", "normal"), per_run=True
    )
    tie: bool = option(False, "Use one matrix for input and output.")
    unit_input: bool = option(False, "Keep input vectors at length 1.")
    fixed_normalizer: bool = option(False, "Hold NCE's normaliser at 0.")


@dataclass(frozen=True)
class WordRows:
    """What a word's vector is made of."""

    morphology: bool = optional(
        False,
        "After training, learn the language's affixes, and let the forms of a word share what they "
        "have learned.",
    )
    subwords: str | None = optional(
        None,
        "Also learn character n-grams of these lengths. With --morphology, they serve only for "
        "out-of-vocabulary words.",
        check=ngram_lengths,
        metavar="MIN-MAX",
    )
    buckets: int = optional(
        2_000_000, "Hash buckets for the n-grams.", 1, limits.MOST_BUCKETS, shown="2,000,000"
    )
    matrix: str = optional(
        "in", "Write the input vectors, the outputs, or their sum.", choices=MATRICES
    )


@dataclass(frozen=True)
class Recipe:
    """The stages of a run, and how it takes its steps."""

    hold_out_last: bool = optional(
        False, "Leave out each sentence's last token, for evaluate.", per_run=True
    )
    preset: str | None = optional(
        None,
        "Use a set of measured settings. Options that you give override it.",
        choices=tuple(presets.BY_NAME),
        per_run=True,
    )
    next_epochs: int = optional(
        0, "Then this many epochs in which a history predicts its next item.", 0, limits.MOST_EPOCHS
    )
    optimizer: str = optional(
        None,
        "Give each row and column a learning rate of its own, or use one rate for all.",
        choices=("scaled", "sgd"),
        shown="scaled, where it is better",
        per_run=True,
    )


@dataclass(frozen=True)
class Walks:
    """How a graph is read and walked."""

    graph: bool = optional(False, "Read the corpus as a list of edges, and train on random walks.")
    ends: str | None = optional(
        None, "The two fields that hold an edge's ends.", check=_two_columns, metavar="A,B"
    )
    weight: str | None = optional(
        None,
        "The field of weights, by name or number, or 'none'.",
        check=_column,
        metavar="NAME",
        shown="a column named weight",
    )
    adjacency: bool = optional(False, "Each line is a node and all its neighbours.")
    bipartite: bool | None = optional(
        None, "Keep the two ends apart as kinds of node, named as in user:7, or merge them."
    )
    directed: bool = optional(False, "Walk along an edge, and predict, in one direction only.")
    walks: int = optional(10, "Walks from each node in each epoch.", 1, limits.MOST_WALKS)
    walk_length: int = optional(80, "Nodes in a walk.", 2, limits.LONGEST_WALK)
    p: float = optional(1.0, "Divide the chance of a step back by this.", *limits.WALK_BIASES)
    q: float = optional(1.0, "Divide the chance of a step outward by this.", *limits.WALK_BIASES)
    smooth: float = optional(
        0.0,
        "This share of a node's vector is the mean of the nodes two steps away.",
        0,
        1,
        shown="see below",
    )
    hold_out_edges: float = optional(
        0.0, "Hide this share of the edges, for evaluate.", 0, 0.9, per_run=True
    )

    def _check(self) -> None:
        for name, field in options_of(Walks).items():
            checks.needs(name, getattr(self, name) != field.default, "graph", self.graph)
        if self.adjacency and (self.ends or self.weight not in (None, "none")):
            raise SettingsError("an `adjacency` list has no `ends` and no `weight`")


@dataclass(frozen=True)
class Settings(Walks, Recipe, WordRows, Variants, Pairs, Basics):  # A file has them last to first.
    """All the groups together, with the rules that span several of them."""

    def __post_init__(self) -> None:
        check_all(self)
        values = vars(self)  # This is writable, though the class is frozen.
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
        return objectives.BY_NAME[self.objective]

    @property
    def all_epochs(self) -> int:
        return self.epochs + self.next_epochs

    @property
    def trains_ngrams(self) -> bool:
        """With `morphology`, n-gram rows are only fitted to the finished vectors."""
        return bool(self.subwords) and not self.morphology

    @property
    def keeps_ngrams(self) -> bool:
        """Whether the model has n-gram rows, which give vectors to out-of-vocabulary words.

        The contrastive objective shares n-grams only in training. Its model is a plain table, which
        other libraries can average just as `embed` does.
        """
        return bool(self.subwords) and not self.traits.compares_texts

    @property
    def context(self) -> int:
        """The mean number of context words in a window."""
        return self.window * 2 if self.fixed_window else self.window + 1

    @property
    def learns_normalizer(self) -> bool:
        return self.traits.normalizer and not self.fixed_normalizer

    @property
    def score_offset(self) -> float:
        """What a new model adds to each score, so that its vectors need no common direction."""
        if self.optimizer == "sgd" or not self.traits.learns_pmi:
            return 0.0
        return round(-256 * math.log(self.negative)) / 256  # Tiles hold this exactly.

    @classmethod
    def of_stored(cls, stored: dict[str, Any]) -> "Settings":
        """Returns a model file's settings. Before version 5, there was only one optimizer."""
        return cls(**dict(stored, optimizer=stored.get("optimizer", "sgd")))

    def described(self) -> dict[str, Any]:
        """Returns the settings that `info` shows: all but the `optional` ones that are not used."""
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
                raise SettingsError(f"`{name}`: {objective} draws no noise")


_CONFLICTS = {
    ("tie", "unit_input"): ", which would confine every score to -1..1",
    ("subwords", "tie"): ", which uses one matrix for inputs and outputs",
    ("subwords", "unit_input"): ", because a mean of n-gram rows does not keep length 1",
    ("morphology", "unit_input"): ", because the finished vectors do not keep length 1",
    ("morphology", "graph"): "; nodes have `smooth` in its place",
    ("next_epochs", "unit_input"): "",
    ("hold_out_last", "graph"): "",
}
