"""Runs a program: sets up its streams, and turns errors and signals into exit statuses.

An error is shown as one line, never as a traceback.
"""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

import click

from w2vcli.api.shared.progress import Status
from w2vcli.api.shared.progress import say as say
from w2vcli.basics.escapes import for_terminal
from w2vcli.cli.catalog import with_flags
from w2vcli.errors import SettingsError, W2VError, W2VWarning


class Interrupted(BaseException):
    """Raised when the signal `number` ends the program, which then exits with 128 + `number`."""

    def __init__(self, number: int) -> None:
        self.number = number


class Signals:
    """The program's signal handlers, and the signals that they have received.

    Ctrl-C, SIGTERM and SIGHUP raise `Interrupted`, at once or at the end of a `deferred` block.
    SIGUSR1 sets `save_asked`, which asks a training run for a checkpoint.
    """

    def __init__(self) -> None:
        self.received: int | None = None
        self.save_asked = False
        self._deferring = False

    def install(self) -> None:
        """Installs the handlers for the rest of the process's life."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup, it stays ignored.
            signal.signal(signal.SIGHUP, self._handle)
        signal.signal(signal.SIGUSR1, lambda *_: setattr(self, "save_asked", True))

    def _handle(self, number: int, _: FrameType | None) -> None:
        # Launchers often send a signal twice. The second signal must not interrupt the clean-up.
        if self.received is None:
            self.received = number
            if not self._deferring:
                raise Interrupted(number)

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Delays `Interrupted` until the block ends. Code in the block can poll `received`."""
        self._deferring = True
        try:
            yield
        finally:
            self._deferring = False
        if self.received is not None:
            raise Interrupted(self.received)


SIGNALS = Signals()


class Ending:
    """Hooks that change how a failure ends the program. Under MPI, `ranks.py` sets them.

    Attributes:
        prefix: The text before each warning and error, such as "[rank 2] ".
        before_report: Called before an error is printed.
        abort: Called with a non-zero exit status, to stop the other ranks too.
    """

    prefix = ""
    before_report: Callable[[], None] = staticmethod(lambda: None)
    abort: Callable[[int], NoReturn] | None = None


def tell(text: str) -> None:
    """Prints progress on stdout, as the original C programs do. A closed stdout is ignored."""
    try:
        print(text, end="", flush=True)
    except OSError:
        drop_output()


def run(program: Callable[[], object], reword: Callable[[str], str] = str) -> NoReturn:
    """Runs a whole program, and exits with its status.

    The status is 0 for success or a closed pipe, 1 for a failure, 2 for bad usage, and 128 plus the
    signal's number after a signal.

    Args:
        program: The program's main function. If it returns an integer, that is the exit status.
        reword: Rewrites each warning and error, after its settings have been turned into flags.
    """
    # Imports create many objects but little garbage, so frequent collections would waste time.
    gc.set_threshold(100_000)
    _prepare_streams()
    Status.reword = with_flags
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
    if status > 128:  # A thread may still be inside NumPy, and a normal exit would wait for it.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # At exit, the garbage collector then skips all the imported objects.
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
        if SIGNALS.received:  # An import that is interrupted may raise an error of its own.
            raise Interrupted(SIGNALS.received) from error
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
    return f"unexpected {type(error).__name__}: {error}; set W2V_TRACEBACK=1 for a traceback"


def drop_output() -> None:
    """Discards stdout, so that Python's last flush does not print an error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Terminal(io.TextIOWrapper):
    """A stdout for terminals, which escapes any control codes in the text that it prints."""

    def write(self, text: str) -> int:
        super().write(for_terminal(text))
        return len(text)


def _prepare_streams() -> None:
    """Makes the standard streams safe to use: open, in UTF-8, and with no control codes."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        # If a stream is closed, the next file to be opened would take its file descriptor.
        if getattr(sys, name) is None:
            if (null := os.open(os.devnull, os.O_RDWR)) != number:
                os.dup2(null, number)
                os.close(null)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    if sys.stdout.isatty():
        sys.stdout = _Terminal(sys.stdout.buffer, line_buffering=True)
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=errors)
