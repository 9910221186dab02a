"""The command line's monitor of a training run. It passes signals on to the run."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from w2vcli.api.shared.monitor import Monitor
from w2vcli.cli.exits import SIGNALS, Interrupted
from w2vcli.training.listener import Stopped


class Reporter(Monitor):
    """A monitor that stops the run on Ctrl-C or SIGTERM, and asks for a checkpoint on SIGUSR1."""

    def wants_save(self) -> bool:
        return SIGNALS.save_asked

    def on_saving(self) -> None:
        SIGNALS.save_asked = False

    def stoppable(self) -> AbstractContextManager[None]:
        return SIGNALS.deferred()

    def wants_stop(self) -> bool:
        return SIGNALS.received is not None

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Wraps a whole run. Raises `Interrupted` if a signal stopped the run."""
        try:
            yield
        except Stopped:
            raise Interrupted(SIGNALS.received or signal.SIGTERM) from None
        finally:
            self.status.clear()
