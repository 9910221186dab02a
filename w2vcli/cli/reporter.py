"""The command line's monitor of a training run. It passes signals on to the run."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from w2vcli.api.monitor import Monitor
from w2vcli.cli.exits import SIGNALS, Interrupted
from w2vcli.training.job import Stopped


class Reporter(Monitor):
    def __init__(self, epochs: int, quiet: bool, log: str | None = None) -> None:
        super().__init__(quiet, log)
        self._epochs = epochs
        self._was_asked = False

    def on_checkpoint(self, share: float) -> None:
        if self.wants_stop():
            self.status.line(f"checkpoint saved at {share:.1%}; the same command resumes")
        elif self._was_asked:
            self.status.line(f"checkpoint saved at {share:.1%}")

    def wants_save(self) -> bool:
        return SIGNALS.save_asked

    def on_saving(self) -> None:
        self._was_asked = SIGNALS.save_asked
        SIGNALS.save_asked = False

    def stoppable(self) -> AbstractContextManager[None]:
        return SIGNALS.deferred()

    def wants_stop(self) -> bool:
        return SIGNALS.received is not None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Wraps a whole run. If a signal stopped the run, this raises it as `Interrupted`."""
        try:
            yield
        except Stopped:
            raise Interrupted(SIGNALS.received or signal.SIGTERM) from None
        finally:
            self.status.clear()
