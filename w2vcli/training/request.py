"""Defines `Request`, which holds everything that is known about a run before its corpus is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.run_options import MIN_COUNT, RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources.files import AnySource
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.start import Start


@dataclass(frozen=True)
class Request:
    """The checked options of a run, with its files found and its earlier vectors opened."""

    sources: Sequence[AnySource]
    settings: Settings
    reading: ReadingJob
    threads: int
    options: RunOptions = field(default_factory=RunOptions)
    start: Start = field(default_factory=Start)
    # The names of the options that the user or a preset has set. The plan may choose values for
    # some of the other options.
    chosen: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()  # The options that the user has given explicitly.
    remembered: frozenset[str] = frozenset()  # The options that are inherited from `from_`.
    # Whether the user asks the earlier vectors to adapt fully to this corpus, by giving `alpha`,
    # `optimizer='sgd'` or a new preset. The earlier rows are then not pulled back after training.
    adapts: bool = False
    vocabulary: Vocabulary | None = None  # If given, this replaces the corpus's own vocabulary.
    validation: Sequence[AnySource] = ()
    features: Sequence[AnySource] = ()
    features_reading: ReadingJob = field(default_factory=ReadingJob)
    # If False, the finished model may have zeros for its output vectors.
    needs_outputs: bool = True
    needs_ngrams: bool = False  # Whether an output file stores the n-gram rows, if there are any.

    @property
    def min_count(self) -> int:
        return MIN_COUNT if self.options.min_count is None else self.options.min_count
