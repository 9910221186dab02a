"""What a run is asked to do: all that is known before its corpus has been read."""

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
    # The user or a preset has set these options. The plan may choose some of the others.
    chosen: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()  # The user has set these by name.
    remembered: frozenset[str] = frozenset()  # These come from the model that the run goes on from.
    adapts: bool = (
        False  # The user asks to fine-tune the earlier vectors, however small the corpus.
    )
    vocabulary: Vocabulary | None = None  # If given, this replaces the corpus's own vocabulary.
    validation: Sequence[AnySource] = ()
    features: Sequence[AnySource] = ()
    features_reading: ReadingJob = field(default_factory=ReadingJob)
    needs_outputs: bool = True  # If not, the finished model may have zeros for its output vectors.
    needs_ngrams: bool = False  # A file will need the rows of any n-grams.

    @property
    def min_count(self) -> int:
        return MIN_COUNT if self.options.min_count is None else self.options.min_count
