"""Those who hear how a training run is going: the display, the log and the caller."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from w2vcli.api.log import Log
from w2vcli.api.progress import Status
from w2vcli.formats.save import Output
from w2vcli.settings import Settings
from w2vcli.training.job import EpochRecord, Growth, Listener, Progress
from w2vcli.vocab import Vocabulary

EPOCH_LINES = 10
SMALL_CORPUS = 3_000_000  # tokens


class Display(Listener):
    def __init__(self, epochs: int, quiet: bool) -> None:
        self.status, self._epochs = Status(quiet), epochs

    def on_settings(self, settings: Settings) -> None:
        self._epochs = settings.epochs

    def on_advice(self, advice: str) -> None:
        self.status.line(advice)

    def on_reading(self, tokens: int) -> None:
        self.status.reading(tokens)

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        self.status.line(f"{len(vocabulary):,} words, {tokens:,} tokens")

    def on_growth(self, growth: Growth) -> None:
        self.status.line(
            f"added {growth.words_added:,} new word(s), and left out {growth.words_left_out:,}"
            + " that are too rare in this text, or past a limit" * bool(growth.words_left_out)
        )

    def on_resume(self, share: float) -> None:
        if share < 1:
            self.status.line(f"resuming from the checkpoint at {share:.1%}")
        else:
            self.status.line("the checkpoint holds the finished run; delete it to train again")

    def on_progress(self, progress: Progress) -> None:
        speed = f"{progress.words_per_second / 1e6:.2f}M words/s"
        self.status.update(f"{speed}  loss {_shown(progress.loss)}", progress.share)

    def on_epochs(self, records: list[EpochRecord]) -> None:
        if records and (last := records[-1]).epoch % -(-self._epochs // EPOCH_LINES) == 0:
            held_out = last.validation_loss
            more = "" if held_out is None else f", validation loss {_shown(held_out)}"
            self.status.line(f"epoch {last.epoch}/{self._epochs}: loss {_shown(last.loss)}{more}")


@dataclasses.dataclass
class Relay(Listener):
    """Passes all on to `inner`, and does what the keywords of `train` ask for."""

    inner: Listener
    outputs: Sequence[Output]
    log: Log
    callback: Callable[[EpochRecord], Any] | None
    preset: str | None = None  # to name if the corpus is small
    heard: int = 0

    def on_reading(self, tokens: int) -> None:
        self.inner.on_reading(tokens)

    def on_vocabulary(self, vocabulary: Vocabulary, tokens: int) -> None:
        for output in self.outputs:  # before the training, and not after it
            output.check_words(vocabulary.words)
        self.inner.on_vocabulary(vocabulary, tokens)
        if self.preset and tokens < SMALL_CORPUS:
            self.inner.on_advice(f"that is few for the defaults; try `preset={self.preset!r}`")

    def on_growth(self, growth: Growth) -> None:
        self.inner.on_growth(growth)

    def on_resume(self, share: float) -> None:
        self.inner.on_resume(share)

    def on_progress(self, progress: Progress) -> None:
        self.inner.on_progress(progress)

    def on_epochs(self, records: list[EpochRecord]) -> None:
        self.inner.on_epochs(records)
        self.log.write(records, self.wants_stop)
        fresh, self.heard = records[self.heard :], len(records)
        if self.callback:
            for record in fresh:
                self.callback(record)

    def on_checkpoint(self, share: float) -> None:
        self.inner.on_checkpoint(share)

    def stoppable(self) -> AbstractContextManager[None]:
        return self.inner.stoppable()

    def wants_stop(self) -> bool:
        return self.inner.wants_stop()

    def wants_save(self) -> bool:
        return self.inner.wants_save()

    def on_saving(self) -> None:
        self.inner.on_saving()


def _shown(loss: float | None) -> str:
    return "-" if loss is None else f"{loss:.4f}"
