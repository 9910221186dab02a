"""How a training run reports on itself, and how it is asked to stop."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from w2vcli.config.settings import Settings
from w2vcli.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Progress:
    """How far a run has come."""

    share: float
    words_per_second: float
    loss: float | None  # This is the mean over the epoch so far.
    alpha: float


@dataclass(frozen=True)
class EpochRecord:
    """What a callback and the log get after each epoch."""

    epoch: int
    loss: float | None  # This is None if subsampling left nothing to predict.
    alpha: float
    words: int
    seconds: float
    validation_loss: float | None = None

    def stored(self) -> dict[str, object]:
        left_out = "validation_loss" if self.validation_loss is None else None
        return {name: value for name, value in vars(self).items() if name != left_out}


class Listener:
    """Hears how a run is going, and may ask it to stop. This base class ignores everything."""

    def tell(self, message: str) -> None:
        """Gets a line for the user, which may name settings in backticks."""

    def on_reading(self, tokens: int) -> None:
        """Gets the number of tokens that have been read so far."""

    def on_reading_edges(self, names: int) -> None:
        """Gets how many node names have been read from a graph's edges so far."""

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        """Gets the model's words, and how many of the corpus's tokens they cover."""

    def on_settings(self, settings: Settings) -> None:
        """The settings that depend on the corpus have been chosen."""

    def on_progress(self, progress: Progress) -> None:
        """Is called many times a second."""

    def on_epochs(self, records: list[EpochRecord]) -> None:
        """Gets all the finished epochs, whenever there is a new one."""

    def stoppable(self) -> AbstractContextManager[None]:
        """Wraps the part of the run that polls `wants_stop`."""
        return nullcontext()

    def wants_stop(self) -> bool:
        return False

    def wants_save(self) -> bool:
        """Returns whether to save the checkpoint now and go on. `on_saving` resets it."""
        return False

    def on_saving(self) -> None:
        """Is called just before a checkpoint is saved."""


class Stopped(Exception):
    """A listener asked the run to stop, and it did, after saving any checkpoint."""
