"""Holds signals back for a moment, and leaves the program's handlers as they were."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_STOP_REQUESTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def signals_held() -> Iterator[None]:
    """Delays Ctrl-C, SIGTERM, SIGHUP and every handler in Python until the block has ended.

    A signal mask would not do that: the kernel would give the signal to another thread, and Python
    would still run the handler in the main thread.
    """
    # Only the main thread can set handlers, and no handler raises an exception in another thread.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # The handlers are restored first. Each signal is then delivered, even if a handler raises.
    with ExitStack() as deliveries, ExitStack() as restorations:

        def hold(number: int, frame: FrameType | None) -> None:
            deliveries.callback(handlers[number], number, frame)

        handlers: dict[int, Callable[[int, FrameType | None], object]] = {}
        for number in signal.valid_signals():
            handler = signal.getsignal(number)
            if callable(handler) or (handler == signal.SIG_DFL and number in _STOP_REQUESTS):
                handlers[number] = handler if callable(handler) else _default_action
                restorations.callback(signal.signal, number, handler)
                signal.signal(number, hold)
        yield


def _default_action(number: int, _: FrameType | None) -> None:
    signal.raise_signal(number)
