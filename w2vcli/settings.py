"""What decides a run's result: how text is read, and how it is trained on."""

import codecs
import math
from dataclasses import dataclass
from typing import Any

from w2vcli import _formats, _objectives, limits
from w2vcli._checks import require_choice
from w2vcli.errors import SettingsError, W2VError

OBJECTIVES = tuple(_objectives.BY_NAME)
TOKENIZERS = ("whitespace", "words", "chinese")
INITS = ("uniform", "normal")
OUTPUT_FORMATS = tuple(_formats.BY_NAME)
MIN_COUNT = 5


@dataclass(frozen=True)
class Decoding:
    """How bytes become text."""

    encoding: str = "utf-8"
    errors: str = "strict"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise SettingsError(f"--encoding {self.encoding}: no such text encoding") from None

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


UTF8 = Decoding()
# Bytes in any encoding pass through: each one that is not UTF-8 is written back as it came.
RAW_BYTES = Decoding(errors="surrogateescape")


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes tokens."""

    decoding: Decoding = UTF8
    lowercase: bool = False
    tokenize: str = "whitespace"
    keep_blank_lines: bool = False
    original: bool = False  # split at space, tab and line ends only, and add no last line end

    def __post_init__(self) -> None:
        require_choice("tokenize", self.tokenize, TOKENIZERS)

    def stored(self) -> dict[str, Any]:
        """What decides the tokens: a model keeps it, and reads later text and queries by it."""
        return {name: getattr(self, name) for name in ("lowercase", "tokenize")}


@dataclass(frozen=True)
class Settings:
    """Each field is the `w2v train` option of the same name."""

    cbow: bool = True
    objective: str = "negative"
    size: int = 100
    window: int = 5
    negative: int = 5
    sample: float = 1e-3
    epochs: int = 5
    alpha: float = 0.05
    min_alpha: float = 0.05 / 10_000
    seed: int = 1
    shuffle: bool = True
    fixed_window: bool = False
    noise_power: float = 0.75
    noise_sharing: int = 1
    exclude_window: bool = False
    init: str = "uniform"
    tie: bool = False
    unit_input: bool = False
    fixed_normalizer: bool = False

    def __post_init__(self) -> None:
        self._check_ranges()
        self._check_combinations()

    @property
    def traits(self) -> _objectives.Objective:
        return _objectives.BY_NAME[self.objective]

    @property
    def uses_noise(self) -> bool:
        return self.traits.noise

    @property
    def uses_tree(self) -> bool:
        return self.traits.tree

    @property
    def learns_normalizer(self) -> bool:
        return self.traits.normalizer and not self.fixed_normalizer

    def _check_ranges(self) -> None:
        if self.objective not in OBJECTIVES or self.init not in INITS:
            raise SettingsError(f"unknown --objective {self.objective} or --init {self.init}")
        for option, value, least, most in (
            ("--size", self.size, 1, math.inf),
            ("--window", self.window, 1, limits.WIDEST_WINDOW),
            ("--negative", self.negative, int(self.uses_noise), limits.MOST_NOISE),
            ("--sample", self.sample, 0, math.inf),
            ("--iter", self.epochs, 1, math.inf),
            ("--alpha", self.alpha, 0, math.inf),
            ("--min-alpha", self.min_alpha, 0, self.alpha),
            ("--seed", self.seed, 0, 2**64 - 1),
            ("--noise-power", self.noise_power, -math.inf, math.inf),
            ("--noise-sharing", self.noise_sharing, 0, 1_000_000),
        ):
            if isinstance(value, float) and not math.isfinite(value):
                raise SettingsError(f"{option} must be a finite number, not {value}")
            if not least <= value <= most:
                bound = f"at least {least:,}" if value < least else f"at most {most:,}"
                raise SettingsError(f"{option} must be {bound}, not {value}")
        if self.alpha == 0:
            raise SettingsError("--alpha must be above 0")
        if self.size > limits.LARGEST_SIZE:
            raise W2VError(
                f"--size {self.size} would need {limits.in_units(8000 * self.size)} of memory "
                f"for every 1,000 words; the limit is --size {limits.LARGEST_SIZE}"
            )

    def _check_combinations(self) -> None:
        if self.fixed_normalizer and not self.traits.normalizer:
            raise SettingsError("--fixed-normalizer needs --objective nce")
        if self.tie and not self.traits.has_outputs:
            raise SettingsError(
                f"--tie needs output vectors, and --objective {self.objective} has none"
            )
        if self.tie and self.unit_input:
            raise SettingsError("--tie with --unit-input would confine every score to -1..1")
        if not self.uses_noise:
            for option, given in (
                ("--exclude-window", self.exclude_window),
                ("--noise-sharing", self.noise_sharing != Settings.noise_sharing),
                ("--noise-power", self.noise_power != Settings.noise_power),
            ):
                if given:
                    raise SettingsError(f"{option}: --objective {self.objective} draws no noise")


def default_alpha(cbow: bool) -> float:
    return 0.05 if cbow else 0.025


def default_min_alpha(alpha: float) -> float:
    return alpha / 10_000
