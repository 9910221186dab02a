"""What a training run is asked to do, and how it reports on itself."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from w2vcli.config.reading import Reading
from w2vcli.config.settings import MIN_COUNT, Settings
from w2vcli.corpus.sources.files import AnySource
from w2vcli.errors import W2VError
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Vocabulary


@dataclass
class Job:
    sources: Sequence[AnySource]
    settings: Settings
    reading: Reading = field(default_factory=Reading)
    threads: int = 1
    min_count: int = MIN_COUNT
    max_vocab: int | None = None
    vocabulary: Vocabulary | None = None  # If given, this replaces the corpus's own vocabulary.
    earlier: Model | Vectors | None = None  # The run goes on from this.
    freeze: bool = False
    checkpoint: str | None = None
    checkpoint_every: float = 600
    reproducible: bool = False
    chooses_sharing: bool = False  # If set, the size of the vocabulary decides `noise_sharing`.
    chooses_sample: bool = False  # If set, a tiny vocabulary is not subsampled.
    validation: Sequence[AnySource] = ()
    update: str | None = None  # If this is not given, `choose_update` decides.
    inherits_sharing: bool = False  # If set, `noise_sharing` is that of the earlier model.
    inputs_only: bool = False  # If set, the finished model may have zeros for its output vectors.
    writes_subwords: bool = False  # If set, an output will need the rows of any n-grams.


@dataclass(frozen=True)
class Progress:
    share: float
    words_per_second: float
    loss: float | None  # This is the mean over the epoch so far.
    alpha: float


@dataclass(frozen=True)
class EpochRecord:
    epoch: int
    loss: float | None  # This is None if subsampling left nothing to predict.
    alpha: float
    words: int
    seconds: float
    validation_loss: float | None = None

    def stored(self) -> dict[str, object]:
        left_out = "validation_loss" if self.validation_loss is None else None
        return {name: value for name, value in vars(self).items() if name != left_out}


@dataclass(frozen=True)
class Growth:
    """What became of the new words of a run that goes on from earlier vectors."""

    words_added: int
    words_left_out: int


@dataclass(frozen=True)
class GraphSummary:
    edges: int
    nodes_untrained: int  # No walk came to these, so their vectors are the first ones.


@dataclass
class Result:
    model: Model
    tokens: int  # This many of the corpus's tokens are in the vocabulary.
    seconds: float  # This is the time spent training, without reading and writing.
    words_per_second: float
    kernel: str
    growth: Growth | None = None
    checkpoint_failure: W2VError | None = None  # This is set if the last save failed.
    validation_losses: list[float | None] | None = None
    graph: GraphSummary | None = None

    def summary(self) -> dict[str, object]:
        return {
            "vocab_size": len(self.model.vocabulary),
            "tokens": self.tokens,
            "seconds": self.seconds,
            "words_per_second": self.words_per_second,
            "loss": self.model.losses,
            "kernel": self.kernel,
            "update": self.model.update,
            **(vars(self.growth) if self.growth else {}),
            **(vars(self.graph) if self.graph else {}),
            **({"validation_loss": self.validation_losses} if self.validation_losses else {}),
        }


class Listener:
    """Hears how a run is going, and may ask it to stop. This base class ignores everything."""

    def on_settings(self, settings: Settings) -> None:
        pass

    def on_advice(self, advice: str) -> None:
        pass

    def on_reading(self, tokens: int) -> None:
        pass

    def on_graph(self, edges: int, unused_rows: int) -> None:
        pass

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        pass

    def on_growth(self, growth: Growth) -> None:
        pass

    def on_resume(self, share: float) -> None:
        pass

    def on_progress(self, progress: Progress) -> None:
        pass

    def on_epochs(self, records: list[EpochRecord]) -> None:
        """Gets all the finished epochs, whenever there is a new one."""

    def on_checkpoint(self, share: float) -> None:
        pass

    def stoppable(self) -> AbstractContextManager[None]:
        """Wraps the part of the run that polls `wants_stop`."""
        return nullcontext()

    def wants_stop(self) -> bool:
        return False

    def wants_save(self) -> bool:
        """Returns whether to save the checkpoint now and go on. `on_saving` resets it."""
        return False

    def on_saving(self) -> None:
        pass


class Stopped(Exception):
    """A listener asked the run to stop, and it did, after saving any checkpoint."""
