"""The callbacks through which a training run reports its progress and is asked to stop."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from w2vcli.config.settings import Settings
from w2vcli.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Progress:
    """The current state of a run, for a progress display."""

    share: float  # The share of the run that is done, from 0 to 1.
    words_per_second: float
    loss: float | None  # The mean loss in the current epoch, or None before the first prediction.
    alpha: float


@dataclass(frozen=True)
class EpochRecord:
    """The statistics of one finished epoch, which the `callback` of `train` and the log receive.

    Attributes:
        epoch: The epoch's number, counted from 1.
        loss: The mean loss per prediction, or None if subsampling left nothing to predict.
        alpha: The learning rate at the end of the epoch.
        words: The number of the corpus's tokens that are in the vocabulary, before subsampling.
        seconds: The time that the epoch took.
        validation_loss: The mean loss on the text of `validate`, or None if there is no such text
            or nothing in it to predict.
    """

    epoch: int
    loss: float | None
    alpha: float
    words: int
    seconds: float
    validation_loss: float | None = None

    def stored(self) -> dict[str, object]:
        """Returns the record as a dict for JSON, without `validation_loss` if that is None."""
        left_out = "validation_loss" if self.validation_loss is None else None
        return {name: value for name, value in vars(self).items() if name != left_out}


class Listener:
    """Receives a run's progress, and may ask the run to stop. This base class does nothing."""

    def tell(self, message: str) -> None:
        """Receives a line for the user, which may name settings in backticks."""

    def on_reading(self, tokens: int) -> None:
        """Receives the number of tokens that have been read so far."""

    def on_reading_edges(self, names: int) -> None:
        """Receives the number of node names that have been read from a graph's edges so far."""

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        """Receives the model's vocabulary, and the number of the corpus's tokens that it covers."""

    def on_settings(self, settings: Settings) -> None:
        """Receives the final settings, once the defaults that depend on the corpus are chosen."""

    def on_progress(self, progress: Progress) -> None:
        """Receives the run's progress, many times a second."""

    def on_epochs(self, records: list[EpochRecord]) -> None:
        """Receives the records of all finished epochs, after each epoch and when a run resumes."""

    def stoppable(self) -> AbstractContextManager[None]:
        """Returns a context manager that is active while the run polls `wants_stop`."""
        return nullcontext()

    def wants_stop(self) -> bool:
        """Returns whether the run should stop.

        If so, the run saves its checkpoint, if it has one, and raises `Stopped`.
        """
        return False

    def wants_save(self) -> bool:
        """Returns whether the run should save its checkpoint at once, and continue training.

        A subclass should clear that request in `on_saving`.
        """
        return False

    def on_saving(self) -> None:
        """Is called just before a checkpoint is saved."""


class Stopped(Exception):
    """Raised when a run stops at its listener's request, after saving any checkpoint."""
