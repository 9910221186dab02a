"""Shows how a training run is going, and passes signals on to it."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from w2vcli.api.log import Log
from w2vcli.api.monitor import EPOCH_LINES as EPOCH_LINES
from w2vcli.api.monitor import Display
from w2vcli.cli.catalog import with_flags
from w2vcli.cli.exits import SIGNALS, Interrupted
from w2vcli.training.job import EpochRecord, Stopped


class Reporter(Display):
    def __init__(self, epochs: int, quiet: bool, log: str | None = None) -> None:
        super().__init__(epochs, quiet)
        self._log, self._was_asked = Log(log), False

    def on_advice(self, advice: str) -> None:
        super().on_advice(with_flags(advice))

    def on_epochs(self, records: list[EpochRecord]) -> None:
        super().on_epochs(records)
        self._log.write(records, self.wants_stop)

    def on_checkpoint(self, share: float) -> None:
        if self.wants_stop():
            self.status.line(f"checkpoint saved at {share:.1%}; the same command resumes")
        elif self._was_asked:
            self.status.line(f"checkpoint saved at {share:.1%}")

    def wants_save(self) -> bool:
        return SIGNALS.save_asked

    def on_saving(self) -> None:
        self._was_asked, SIGNALS.save_asked = SIGNALS.save_asked, False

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
