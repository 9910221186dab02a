"""The training settings, and the defaults that the commands share with the library."""

import math
import re
from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any

from w2vcli.config import checks, limits, objectives, presets
from w2vcli.config.reading import ReadingKeywords
from w2vcli.errors import SettingsError, W2VError

OBJECTIVES = tuple(objectives.BY_NAME)
INITS = ("uniform", "normal")
UPDATES = ("tiles", "blocks")
MIN_COUNT = 5

# The commands other than `train` have these choices and defaults.
MATRICES = ("in", "out", "sum")
SERVING_MATRICES = ("history", "next")  # Their inner product ranks as `predict` does.
DTYPES = ("float32", "float16", "int8")
MISSING_WORDS = ("skip", "zeros")
HISTORY_DECAY = 0.4
TRAINED_DECAY = 0.6  # `next_epochs` trains histories with this, and the model stores it.
ANALOGY_METHODS = ("add", "mul")
PLOT_FORMATS = ("png", "svg", "pdf")
ANALOGY_LIMIT = 30_000
PARAPHRASE_LIMIT = 10_000
PHRASE_THRESHOLD = 100


NOISE_SETTINGS = ("exclude_window", "noise_sharing", "noise_power")
GRAPH_SETTINGS = ("ends", "weight", "directed", "walks", "walk_length", "p", "q")


class _CbowRate(float):
    """Marks a learning rate that was not given, so that skip-gram can use its own default."""


def _setting(default: Any, help: str, *bounds: float, **details: Any) -> Any:
    """Declares a setting. A number has `bounds`, and a string has `choices`.

    A `per_run` setting is not inherited from an earlier model. A `later` setting is newer than
    format version 1, and is stored only if it is used.
    """
    return field(default=default, metadata={"help": help, "bounds": bounds, **details})


@dataclass(frozen=True)
class Settings:
    """How a corpus is trained on. Each field is a keyword of `train` and a flag of `w2v train`."""

    cbow: bool = _setting(
        True, "Predict a word from the mean of its context, or from each context word."
    )
    objective: str = _setting("negative", "What to optimise.", choices=OBJECTIVES)
    size: int = _setting(100, "Dimensions of a vector.", 1)
    window: int = _setting(5, "The most context words on each side.", 1, limits.WIDEST_WINDOW)
    negative: int = _setting(5, "Noise words for each prediction.", 0, limits.MOST_NOISE)
    sample: float = _setting(1e-3, "Subsample words more frequent than this share; 0 keeps all.", 0)
    epochs: int = _setting(5, "Passes over the corpus.", 0, limits.MOST_EPOCHS, per_run=True)
    alpha: float = _setting(_CbowRate(0.05), "The first learning rate.", 0, per_run=True)
    min_alpha: float = _setting(_CbowRate(0.05 / 10_000), "The last learning rate.", per_run=True)
    seed: int = _setting(
        1,
        "The random seed. It fixes the result on one thread, or with --reproducible.",
        0,
        2**64 - 1,
        per_run=True,
    )
    shuffle: bool = _setting(True, "Take the text in a new order each epoch.", per_run=True)
    fixed_window: bool = _setting(False, "Do not shrink windows at random.")
    noise_power: float = _setting(0.75, "Draw noise words by their count to this power.", -math.inf)
    noise_sharing: int = _setting(
        1, "How many windows share one draw of noise words; 0 draws for each pair.", 0, 1_000_000
    )
    exclude_window: bool = _setting(False, "Use no word of the current window as noise.")
    init: str = _setting(
        "uniform", "The distribution of the first input vectors.", choices=INITS, per_run=True
    )
    tie: bool = _setting(False, "Use one matrix for input and output.")
    unit_input: bool = _setting(False, "Keep input vectors at length 1.")
    fixed_normalizer: bool = _setting(False, "Hold NCE's normaliser at 0.")
    subwords: str | None = _setting(
        None, "Also learn character n-grams of these lengths, such as 3-6.", later=True
    )
    buckets: int = _setting(
        2_000_000, "Hash buckets for the n-grams.", 1, limits.MOST_BUCKETS, later=True
    )
    matrix: str = _setting(
        "in",
        "Which vectors stand for the words: the inputs, the outputs, or their sum.",
        choices=MATRICES,
        later=True,
    )
    hold_out_last: bool = _setting(
        False, "Leave out each sentence's last token, for evaluate.", per_run=True, later=True
    )
    preset: str | None = _setting(
        None,
        "Use a set of measured settings, listed below. Options that you give override it.",
        choices=tuple(presets.BY_NAME),
        per_run=True,
        later=True,
    )
    next_epochs: int = _setting(
        0,
        "Then train this many epochs in which a history predicts its next item.",
        0,
        limits.MOST_EPOCHS,
        later=True,
    )
    graph: bool = _setting(
        False, "Read the corpus as a list of edges, and train on random walks.", later=True
    )
    ends: str | None = _setting(
        None, "The two columns of a table that hold the ends of an edge.", later=True
    )
    weight: str | None = _setting(
        None, "The column of the edges' weights: its name with --ends, and else 3.", later=True
    )
    directed: bool = _setting(False, "Walk along an edge in one direction only.", later=True)
    walks: int = _setting(
        10, "Walks from each node in each epoch.", 1, limits.MOST_WALKS, later=True
    )
    walk_length: int = _setting(80, "Nodes in a walk.", 2, limits.LONGEST_WALK, later=True)
    p: float = _setting(
        1.0, "Divide the chance of a step back by this.", *limits.WALK_BIASES, later=True
    )
    q: float = _setting(
        1.0,
        "Divide the chance of a step away from the previous node's neighbours by this.",
        *limits.WALK_BIASES,
        later=True,
    )

    def __post_init__(self) -> None:
        values = vars(self)  # This is writable, though the class is frozen.
        for setting in fields(self):
            name = setting.name
            value = values[name]
            if isinstance(value, _CbowRate):
                first = default_alpha(self.cbow) * rate_factor(self.cbow, self.subwords)
                value = first if name == "alpha" else default_min_alpha(self.alpha)
            values[name] = _checked(setting, value)
        self._check_ranges()
        self._check_combinations()
        self._check_graph()

    @property
    def traits(self) -> objectives.Objective:
        return objectives.BY_NAME[self.objective]

    @property
    def all_epochs(self) -> int:
        return self.epochs + self.next_epochs

    @property
    def uses_noise(self) -> bool:
        return self.traits.noise

    @property
    def uses_tree(self) -> bool:
        return self.traits.tree

    @property
    def learns_normalizer(self) -> bool:
        return self.traits.normalizer and not self.fixed_normalizer

    def stored(self) -> dict[str, Any]:
        """Returns the settings that a model file keeps."""
        later = [setting.name for setting in fields(self) if "later" in setting.metadata]
        unused = {name for name in later if getattr(self, name) == getattr(Settings, name)}
        if self.subwords:
            unused.discard("buckets")
        return {name: value for name, value in vars(self).items() if name not in unused}

    def _check_ranges(self) -> None:
        checks.whole("epochs", self.epochs, 0 if self.next_epochs else 1)
        checks.whole("negative", self.negative, int(self.uses_noise))
        if self.alpha == 0:
            raise SettingsError("`alpha` must be above 0")
        checks.real("min_alpha", self.min_alpha, 0, self.alpha)
        if self.size > limits.LARGEST_SIZE:
            raise W2VError(
                f"`size={self.size}` would need {limits.in_units(8000 * self.size)} of memory "
                f"for every 1,000 words; the limit is `size={limits.LARGEST_SIZE}`"
            )

    def _check_combinations(self) -> None:
        objective = f"`objective={self.objective!r}`"
        if self.fixed_normalizer and not self.traits.normalizer:
            raise SettingsError("`fixed_normalizer` needs `objective='nce'`")
        if self.tie and not self.traits.has_outputs:
            raise SettingsError(f"`tie` needs output vectors, and {objective} has none")
        if self.matrix != "in" and not self.traits.has_outputs:
            raise SettingsError(f"`matrix` needs output vectors, and {objective} has none")
        if self.tie and self.unit_input:
            raise SettingsError("`tie` with `unit_input` would confine every score to -1..1")
        checks.needs("buckets", self.buckets != Settings.buckets, "subwords", self.subwords)
        if self.subwords and self.tie:
            raise SettingsError(
                "`subwords` cannot be combined with `tie`, "
                "which uses one matrix for inputs and outputs"
            )
        if self.subwords and self.unit_input:
            raise SettingsError(
                "`subwords` cannot be combined with `unit_input`, "
                "because a mean of n-gram rows does not keep length 1"
            )
        if self.next_epochs and (self.objective != "negative" or self.unit_input):
            other = "`unit_input`" if self.unit_input else objective
            raise SettingsError(f"`next_epochs` cannot be combined with {other}")
        for name in NOISE_SETTINGS:
            if not self.uses_noise and getattr(self, name) != getattr(Settings, name):
                raise SettingsError(f"`{name}`: {objective} draws no noise")

    def _check_graph(self) -> None:
        for name in GRAPH_SETTINGS:
            checks.needs(name, getattr(self, name) != getattr(Settings, name), "graph", self.graph)
        if self.graph and self.hold_out_last:
            raise SettingsError("`hold_out_last` cannot be combined with `graph`")
        if self.weight and not self.ends and not re.fullmatch("[3-9]|[1-9][0-9]", self.weight):
            raise SettingsError(
                f"`weight` is the number of a field, from 3 to 99, not {self.weight!r}; to name "
                "the column of a table with a header, give `ends` too"
            )


class TrainKeywords(ReadingKeywords, total=False):
    """The settings as the library's keywords. Type checkers cannot read them from `Settings`."""

    cbow: bool
    skip_gram: bool
    objective: str
    size: int
    window: int
    negative: int
    sample: float
    iter: int
    epochs: int
    alpha: float | None
    min_alpha: float | None
    seed: int
    shuffle: bool
    fixed_window: bool
    noise_power: float
    noise_sharing: int | None
    exclude_window: bool
    init: str
    tie: bool
    unit_input: bool
    fixed_normalizer: bool
    subwords: str | tuple[int, int] | int | None
    buckets: int | None
    matrix: str
    hold_out_last: bool
    preset: str | None
    next_epochs: int
    graph: bool
    ends: str | Sequence[str] | None
    weight: str | int | None
    directed: bool
    walks: int
    walk_length: int
    p: float
    q: float


def _checked(setting: Field[Any], value: Any) -> object:
    if value is None and setting.default is None:
        return None
    if "choices" in setting.metadata:
        return checks.choice(setting.name, value, setting.metadata["choices"])
    if setting.name == "subwords":
        return ngram_lengths(value)
    if setting.name == "ends":
        return _two_names(value)
    if setting.name == "weight":
        checks.text("weight", value := str(value) if type(value) is int else value)
        return value
    if setting.type is bool:
        return checks.flag(setting.name, value)
    check = checks.whole if setting.type is int else checks.real
    return check(setting.name, value, *setting.metadata["bounds"])


def _two_names(given: object) -> str:
    """Returns `A,B`, given that text or a pair."""
    text = ",".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    names = [name.strip() for name in text.split(",")]
    if len(set(names)) != 2 or len(names) != 2 or not all(names):
        raise SettingsError(f"`ends` names two columns, as in `ends='from,to'`; not {given!r}")
    return ",".join(names)


def default_alpha(cbow: bool) -> float:
    return 0.05 if cbow else 0.025


def ngram_lengths(given: object) -> str | None:
    """Returns `MIN-MAX`, given that text, a pair or one length. 0 means no subwords: None."""
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    if given is None or given is False or text in ("0", "0-0"):
        return None
    if lengths := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text):
        shortest, longest = int(lengths[1]), int(lengths[2] or lengths[1])
        if 1 <= shortest <= longest <= limits.LONGEST_NGRAM:
            return f"{shortest}-{longest}"
    raise SettingsError(
        f"`subwords` must be the shortest and the longest length, from 1 to "
        f"{limits.LONGEST_NGRAM}, as in `subwords='3-6'`; not {given!r}"
    )


def rate_factor(cbow: bool, subwords: object) -> float:
    """Returns 2 for skip-gram with subwords, where a word keeps only part of its own update."""
    return 2 if ngram_lengths(subwords) and not cbow else 1


def default_min_alpha(alpha: float) -> float:
    return alpha / 10_000
