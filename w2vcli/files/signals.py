"""Delays signals during a short critical section, and then restores the program's handlers."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_STOP_REQUESTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def signals_held() -> Iterator[None]:
    """Delays SIGINT, SIGTERM, SIGHUP and any signal with a Python handler until the block ends.

    This swaps the handlers, because a signal mask would not work: the kernel would deliver the
    signal to another thread, and Python would still run the handler in the main thread.
    """
    # Only the main thread can set handlers. Handlers also run only in the main thread, so their
    # exceptions cannot interrupt another thread.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # On exit, the handlers are restored first. Every delayed signal is then delivered, even if the
    # handler of another signal raises an exception.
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
