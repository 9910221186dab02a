"""Follows a training run: shows progress, writes the epoch log, and calls the user's callback."""

import json
import math
import select
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from w2vcli.api.shared.progress import Status
from w2vcli.config.settings import Settings
from w2vcli.errors import W2VError, warn
from w2vcli.files.outputs import is_stream, open_to_append, pour, write_file
from w2vcli.formats.save import Output
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.listener import EpochRecord, Listener, Progress
from w2vcli.training.request import Request

EPOCH_LINES = 10  # A run prints the loss of at most this many epochs.
SMALL_CORPUS = 3_000_000  # A corpus with fewer tokens gets the advice to use a preset.
POLL_SECONDS = 0.1


class Monitor(Listener):
    """The `Listener` that `train` uses. The base class describes when each method is called.

    Args:
        quiet: If True, print nothing.
        callback: A function to call with the record of each finished epoch.
    """

    def __init__(
        self, quiet: bool, callback: Callable[[EpochRecord], object] | None = None
    ) -> None:
        self.status = Status(quiet)
        self._callback = callback
        self._epochs_reported = 0

    @contextmanager
    def watching(
        self, request: Request, outputs: Sequence[Output], log: str | None
    ) -> Iterator[None]:
        """Returns a context for one run. On exit it clears the progress bar and closes the log.

        Args:
            request: The run's checked arguments.
            outputs: The files that the run will write. The vocabulary is checked against their
                formats.
            log: The path of the epoch log, or None for no log.
        """
        self._request, self._outputs, self._log = request, outputs, EpochLog(log)
        self._log.open()
        try:
            yield
        finally:
            self.status.clear()
            self._log.close()

    @property
    def speed_unit(self) -> str:
        return "walk steps/s" if self._request.settings.graph else "words/s"

    def tell(self, message: str) -> None:
        self.status.advise(message)

    def on_reading(self, tokens: int) -> None:
        self.status.on_reading(tokens)

    def on_reading_edges(self, names: int) -> None:
        self.status.on_reading_edges(names)

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        # If an output format cannot store some word, fail before the training and not after it.
        for output in self._outputs:
            output.check_words(vocabulary.words)
        request = self._request
        nouns = ("nodes", "walk steps") if request.settings.graph else ("words", "tokens")
        self.status.line(f"{len(vocabulary):,} {nouns[0]}, {tokens:,} {nouns[1]}")
        has_chosen = request.start.words or request.chosen & {"preset", "epochs", "graph"}
        if tokens < SMALL_CORPUS and not has_chosen:
            preset = "items" if request.reading.group_by or request.reading.separator else "best"
            preset = "texts" if request.settings.traits.compares_texts else preset
            self.tell(f"this corpus is small for the default settings; try `preset={preset!r}`")

    def on_settings(self, settings: Settings) -> None:
        self._epochs = settings.all_epochs

    def on_progress(self, progress: Progress) -> None:
        speed = f"{progress.words_per_second / 1e6:.2f}M {self.speed_unit}"
        self.status.update(f"{speed}  loss {_shown(progress.loss)}", progress.share)

    def on_epochs(self, records: list[EpochRecord]) -> None:
        fresh = records[self._epochs_reported :]
        self._epochs_reported = len(records)
        if records and records[-1].epoch % math.ceil(self._epochs / EPOCH_LINES) == 0:
            self._show_epoch(records[-1])
        self._log.write(fresh, self.wants_stop)
        if self._callback:
            for record in fresh:
                self._callback(record)

    def _show_epoch(self, record: EpochRecord) -> None:
        line = f"epoch {record.epoch}/{self._epochs}: loss {_shown(record.loss)}"
        if record.validation_loss is not None:
            line += f", validation loss {_shown(record.validation_loss)}"
        self.status.line(line)


class EpochLog:
    """Writes one JSON line per epoch. A failed write gives a warning, and training continues."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._file: IO[bytes] | None = None

    def open(self) -> None:
        """Opens the log if it is a stream. A regular file is left alone until the first `write`.

        Opening a FIFO blocks until a reader connects or a signal arrives.
        """
        if self._path and not self._file and is_stream(self._path):
            self._file = open_to_append(self._path)

    def write(self, records: list[EpochRecord], give_up: Callable[[], bool]) -> None:
        """Appends one line for each record. After a failure, the log is closed for good.

        Args:
            records: The epochs that have not been logged yet.
            give_up: Polled while a pipe is full. If it returns True, the remaining lines are
                dropped.
        """
        if not self._path or not records:
            return
        lines = [f"{json.dumps(record.stored())}\n".encode() for record in records]
        try:
            self.open()
            # The first write replaces any old file. A resumed run logs its earlier epochs again.
            if not self._file:
                write_file(self._path, lines)
                self._file = open_to_append(self._path)
                return
            for line in lines:
                while not _has_room(self._file):  # A pipe's reader may have paused.
                    if give_up():
                        return
                pour([line], self._file, self._path)
        except (OSError, W2VError) as error:
            if not isinstance(error, BrokenPipeError):
                warn(f"continuing without the log {self._path}: {error}")
            self.close()

    def close(self) -> None:
        """Closes the log, and makes later writes do nothing."""
        self._path = None
        if self._file:
            with suppress(OSError):
                self._file.close()


def _has_room(file: IO[bytes]) -> bool:
    poll = select.poll()
    poll.register(file, select.POLLOUT)
    return bool(poll.poll(1000 * POLL_SECONDS))


def _shown(loss: float | None) -> str:
    return "-" if loss is None else f"{loss:.4f}"
