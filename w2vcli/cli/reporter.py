"""Shows how a training run is going, keeps its log, and passes signals on to it."""

import dataclasses
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from w2vcli.cli.display import Status, to_json
from w2vcli.cli.exits import SIGNALS, Interrupted
from w2vcli.errors import W2VError, warn
from w2vcli.files.writing import is_stream, write_file
from w2vcli.training.job import EpochRecord, Listener, Progress, Stopped
from w2vcli.vocab import Vocabulary

EPOCH_LINES = 10


class Reporter(Listener):
    def __init__(self, epochs: int, quiet: bool, log: str | None) -> None:
        self.status, self._epochs, self._log, self._logged = Status(quiet), epochs, log, 0

    def on_reading(self, tokens: int) -> None:
        self.status.reading(tokens)

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        self.status.line(f"{len(vocabulary):,} words, {tokens:,} tokens")

    def on_resume(self, share: float) -> None:
        if share < 1:
            self.status.line(f"resuming from the checkpoint at {share:.1%}")
        else:
            self.status.line("the checkpoint holds the finished run; delete it to train again")

    def on_progress(self, progress: Progress) -> None:
        speed = f"{progress.words_per_second / 1e6:.2f}M words/s"
        self.status.update(f"{speed}  loss {_shown(progress.loss)}", progress.share)

    def on_epochs(self, records: list[EpochRecord]) -> None:
        if not records:
            return
        if (last := records[-1]).epoch % -(-self._epochs // EPOCH_LINES) == 0:
            self.status.line(f"epoch {last.epoch}/{self._epochs}: loss {_shown(last.loss)}")
        if self._log:
            # A file is rewritten whole, so that it is right after a resume, too.
            fresh = records[self._logged :] if is_stream(self._log) else records
            self._logged = len(records)
            lines = (f"{to_json(dataclasses.asdict(record))}\n".encode() for record in fresh)
            try:
                write_file(self._log, lines)
            except BrokenPipeError:
                self._log = None
            except W2VError as error:  # not worth the run
                warn(str(error))

    def on_checkpoint(self, share: float) -> None:
        if self.wants_stop():
            self.status.line(f"checkpoint saved at {share:.1%}; the same command resumes")

    def stoppable(self) -> AbstractContextManager[None]:
        return SIGNALS.deferred()

    def wants_stop(self) -> bool:
        return SIGNALS.received is not None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Around a whole run: turns its stopping back into the signal that asked for it."""
        try:
            yield
        except Stopped:
            raise Interrupted(SIGNALS.received or signal.SIGTERM) from None
        finally:
            self.status.clear()


def _shown(loss: float | None) -> str:
    return "-" if loss is None else f"{loss:.4f}"
