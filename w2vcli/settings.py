"""What decides a run's result: how text is read, and how it is trained on."""

import codecs
import math
import os
import re
from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, TypedDict

from w2vcli import checks, limits, objectives, presets
from w2vcli.errors import SettingsError, W2VError
from w2vcli.formats import registry

OBJECTIVES = tuple(objectives.BY_NAME)
TOKENIZERS = ("whitespace", "words", "chinese")
UNICODE_FORMS = ("nfc", "nfkc", "none")
INITS = ("uniform", "normal")
OUTPUT_FORMATS = tuple(registry.BY_NAME)
MIN_COUNT = 5

# The choices and defaults that the other commands share with the library.
MATRICES = ("in", "out", "sum")
SERVING_MATRICES = ("history", "next")  # their inner product ranks as `predict` does
HISTORY_DECAY = 0.4
ANALOGY_METHODS = ("add", "mul")
PLOT_FORMATS = ("png", "svg", "pdf")
ANALOGY_LIMIT = 30_000
PARAPHRASE_LIMIT = 10_000
PHRASE_THRESHOLD = 100


@dataclass(frozen=True)
class Decoding:
    """How bytes become text."""

    encoding: str = "utf-8"
    errors: str = "strict"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise SettingsError(f"`encoding={self.encoding!r}`: no such text encoding") from None
        try:
            codecs.lookup_error(self.errors)
        except LookupError:
            raise SettingsError(f"`errors={self.errors!r}`: choose strict or replace") from None

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


UTF8 = Decoding()
# Bytes in any encoding pass through: each one that is not UTF-8 is written back as it came.
RAW_BYTES = Decoding(errors="surrogateescape")


# The parts of a Reading that a model keeps only if they are used, as its first files lack them.
_LAYOUT = ("field", "group_by", "order_by")
_LATER = ("separator", "paragraphs", "unicode", "language", "phrases", *_LAYOUT)


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes tokens."""

    decoding: Decoding = UTF8
    lowercase: bool = False
    tokenize: str = "whitespace"
    keep_blank_lines: bool = False
    original: bool = False  # split at space, tab and line ends only, and add no last line end
    advise: bool = True  # warn if the text does not look ready
    separator: str | None = None
    paragraphs: bool = False
    unicode: str | None = None
    language: str | None = None
    phrases: tuple[tuple[str, ...], ...] = ()  # those of each pass
    field: str | None = None
    group_by: str | None = None
    order_by: str | None = None
    include: tuple[str, ...] = ()
    hold_out_last: bool = False
    by_record: bool = False  # sentence n is line or record n, even if it is blank or holds </s>
    id: str | None = None  # the field that names a record

    def __post_init__(self) -> None:
        values = vars(self)  # writable, though the class is frozen
        values["keep_blank_lines"] = self.keep_blank_lines or self.by_record
        checks.choice("tokenize", self.tokenize, TOKENIZERS)
        for name in ("lowercase", "paragraphs", "hold_out_last"):
            values[name] = checks.flag(name, values[name])
        for name in ("separator", "language", "id", *_LAYOUT):
            checks.text(name, values[name])
        if self.unicode is not None:
            form = checks.choice("unicode", str(self.unicode).lower(), UNICODE_FORMS)
            values["unicode"] = None if form == "none" else form
        if self.separator and set(self.separator) & set("\r\n\0"):
            raise SettingsError("`separator` cannot hold a line end, which ends the sentence")
        if self.language and not re.fullmatch(r"[A-Za-z]{2}([-_][\w.-]+)?", self.language):
            raise SettingsError(f"`language={self.language!r}`: give a two-letter code, such as tr")
        checks.needs("group_by", self.group_by, "field", self.field)
        checks.needs("order_by", self.order_by, "group_by", self.group_by)
        checks.needs("id", self.id, "field", self.field)
        if self.id and self.group_by not in (None, self.id):
            raise SettingsError("a group is named by its `group_by`, so leave `id` out")

    @property
    def dotless_i(self) -> bool:
        """Whether the lower case of I has no dot."""
        return self.lowercase and (self.language or "")[:2].lower() in ("tr", "az")

    def stored(self) -> dict[str, Any]:
        """What decides the tokens: a model keeps it, and reads later text and queries by it."""
        later = {name: value for name in _LATER if (value := getattr(self, name))}
        return {"lowercase": self.lowercase, "tokenize": self.tokenize, **later}

    def described(self) -> dict[str, Any]:
        """The same, with the phrases as their number."""
        return self.stored() | ({"phrases": sum(map(len, self.phrases))} if self.phrases else {})


class ReadingKeywords(TypedDict, total=False):
    """A Reading as the library's keywords, for type checkers."""

    encoding: str
    errors: str
    lowercase: bool
    tokenize: str
    separator: str | None
    paragraphs: bool
    unicode: str | None
    language: str | None
    phrases: str | os.PathLike[str] | None
    field: str | None
    group_by: str | None
    order_by: str | None
    include: str | Sequence[str] | None


_OF_NOISE = ("exclude_window", "noise_sharing", "noise_power")


class _CbowRate(float):
    """A rate that was left out. It stands for the default of the run's own architecture."""


def _setting(default: Any, help: str, *bounds: float, **details: Any) -> Any:
    """A number has `bounds`, and a string `choices`. What is `per_run` is not inherited.

    What is `later` than the first model files is stored only when it is used."""
    return field(default=default, metadata={"help": help, "bounds": bounds, **details})


@dataclass(frozen=True)
class Settings:
    """Each field becomes a keyword of `w2vcli.train`, and an option of `w2v train`."""

    cbow: bool = _setting(True, "Predict a word from its context's mean, or from each word.")
    objective: str = _setting("negative", "What to optimise.", choices=OBJECTIVES)
    size: int = _setting(100, "Numbers in a vector.", 1)
    window: int = _setting(5, "Context words on each side, at most.", 1, limits.WIDEST_WINDOW)
    negative: int = _setting(5, "Noise words for each prediction.", 0, limits.MOST_NOISE)
    sample: float = _setting(1e-3, "Thin out words more frequent than this share; 0 keeps all.", 0)
    epochs: int = _setting(5, "Passes over the corpus.", 1, per_run=True)
    alpha: float = _setting(_CbowRate(0.05), "The first learning rate.", 0, per_run=True)
    min_alpha: float = _setting(_CbowRate(0.05 / 10_000), "The last learning rate.", per_run=True)
    seed: int = _setting(
        1,
        "On one thread, or if reproducible, a seed gives the same bytes.",
        0,
        2**64 - 1,
        per_run=True,
    )
    shuffle: bool = _setting(True, "Take the text in a new order each epoch.", per_run=True)
    fixed_window: bool = _setting(False, "Do not shrink windows at random.")
    noise_power: float = _setting(0.75, "Noise follows count to this power.", -math.inf)
    noise_sharing: int = _setting(
        1, "Windows that share a draw of noise; 0 draws for each pair.", 0, 1_000_000
    )
    exclude_window: bool = _setting(False, "Use no word of the current window as noise.")
    init: str = _setting("uniform", "How input vectors start.", choices=INITS, per_run=True)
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
        "in", "The words' vectors: input, output, or their sum.", choices=MATRICES, later=True
    )
    hold_out_last: bool = _setting(
        False, "Leave out each sentence's last token, for evaluate.", per_run=True, later=True
    )
    preset: str | None = _setting(
        None,
        "Measured settings, listed below. Options that are given win.",
        choices=tuple(presets.BY_NAME),
        per_run=True,
        later=True,
    )

    def __post_init__(self) -> None:
        values = vars(self)  # writable, though the class is frozen
        for setting in fields(self):
            name, value = setting.name, values[setting.name]
            if isinstance(value, _CbowRate):
                first = default_alpha(self.cbow) * rate_factor(self.cbow, self.subwords)
                value = first if name == "alpha" else default_min_alpha(self.alpha)
            values[name] = _checked(setting, value)
        self._check_ranges()
        self._check_combinations()

    @property
    def traits(self) -> objectives.Objective:
        return objectives.BY_NAME[self.objective]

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
        later = [setting.name for setting in fields(self) if "later" in setting.metadata]
        unused = {name for name in later if getattr(self, name) == getattr(Settings, name)}
        unused -= {"buckets"} if self.subwords else set()
        return {name: value for name, value in vars(self).items() if name not in unused}

    def _check_ranges(self) -> None:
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
            raise SettingsError("`subwords` are for input vectors alone, and `tie` has no such")
        if self.subwords and self.unit_input:
            raise SettingsError("`subwords` make a word a mean of rows, which `unit_input` forbids")
        for name in _OF_NOISE:
            if not self.uses_noise and getattr(self, name) != getattr(Settings, name):
                raise SettingsError(f"`{name}`: {objective} draws no noise")


class TrainKeywords(ReadingKeywords, total=False):
    """The Settings as the library's keywords, for type checkers."""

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


def _checked(setting: Field[Any], value: Any) -> object:
    if value is None and setting.default is None:
        return None
    if "choices" in setting.metadata:
        return checks.choice(setting.name, value, setting.metadata["choices"])
    if setting.name == "subwords":
        return ngram_lengths(value)
    if setting.type is bool:
        return checks.flag(setting.name, value)
    check = checks.whole if setting.type is int else checks.real
    return check(setting.name, value, *setting.metadata["bounds"])


def default_alpha(cbow: bool) -> float:
    return 0.05 if cbow else 0.025


def ngram_lengths(given: object) -> str | None:
    """As `MIN-MAX`; from that, a pair, or one length. 0 stands for no subwords."""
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
    """With subwords a word keeps only part of its own change, so skip-gram starts higher."""
    return 2 if ngram_lengths(subwords) and not cbow else 1


def default_min_alpha(alpha: float) -> float:
    return alpha / 10_000
