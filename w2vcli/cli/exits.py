"""How a command ends: errors as one line, signals as exit statuses, and never a traceback."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

import click

from w2vcli.api.progress import say as say
from w2vcli.cli import streams
from w2vcli.cli.catalog import with_flags
from w2vcli.errors import SettingsError, W2VError, W2VWarning


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


class Signals:
    """Ctrl-C and SIGTERM raise Interrupted, at once or at the end of a `deferred` block.

    SIGUSR1 asks for a checkpoint."""

    def __init__(self) -> None:
        self.received: int | None = None
        self.save_asked = False
        self._deferring = False

    def install(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
            signal.signal(signal.SIGHUP, self._handle)
        signal.signal(signal.SIGUSR1, lambda *_: setattr(self, "save_asked", True))

    def _handle(self, number: int, _: FrameType | None) -> None:
        # Launchers often send a signal twice. The second must not cut the clean-up short.
        if self.received is None:
            self.received = number
            if not self._deferring:
                raise Interrupted(number)

    @contextmanager
    def deferred(self) -> Iterator[None]:
        self._deferring = True
        try:
            yield
        finally:
            self._deferring = False
        if self.received is not None:
            raise Interrupted(self.received)


SIGNALS = Signals()


class Ending:
    """Under MPI, a failing rank has to take the others with it."""

    prefix = ""
    before_report: Callable[[], None] = staticmethod(lambda: None)
    abort: Callable[[int], NoReturn] | None = None


def tell(text: str) -> None:
    """Progress on stdout, where the original programs put it. It must not end a run either."""
    try:
        print(text, end="", flush=True)
    except OSError:
        drop_output()


def run(program: Callable[[], object], reword: Callable[[str], str] = str) -> NoReturn:
    """Runs a whole program, and exits with its status."""
    streams.prepare()
    warnings.simplefilter("always", W2VWarning)
    warnings.showwarning = lambda message, *_, **__: say(
        f"{Ending.prefix}Warning: {reword(with_flags(str(message)))}"
    )
    try:
        SIGNALS.install()
        status = _status_of(program, reword)
    except Interrupted as interrupted:
        status = 128 + interrupted.number
    if status and Ending.abort:
        Ending.abort(status)
    if status > 128:  # a thread may still be inside NumPy, which a tidy exit would wait for
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # or Python would search all that it has imported for cycles, on its way out
    sys.exit(status)


def _status_of(program: Callable[[], object], reword: Callable[[str], str]) -> int:
    try:
        status = program()
        sys.stdout.flush()
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        Ending.before_report()
        error.show()
        return error.exit_code
    except BrokenPipeError:
        drop_output()
        return 0
    except Exception as error:
        Ending.before_report()
        if os.environ.get("W2V_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        say(f"{Ending.prefix}Error: {reword(with_flags(_describe(error)))}")
        try:
            sys.stdout.flush()
        except OSError:
            drop_output()
        return 2 if isinstance(error, SettingsError) else 1


def _describe(error: Exception) -> str:
    if isinstance(error, W2VError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'input or output'}: {error.strerror or error}"
    if isinstance(error, MemoryError) or "can't start new thread" in str(error):
        detail = f" ({error})" if str(error) else ""
        return f"out of memory{detail}; use fewer words, a smaller `size` or fewer `threads`"
    return f"unexpected {type(error).__name__}: {error}; W2V_TRACEBACK=1 shows where"


def drop_output() -> None:
    """Keeps Python's last flush from failing aloud."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
