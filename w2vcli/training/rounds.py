"""Trains in rounds, and does the work between the rounds.

A *round* is the training between two pauses of all threads. In a pause, MPI ranks merge their
models, subwords are composed, the column factors are measured, and the checkpoint is saved.
"""

import math
import time
from collections.abc import Callable
from contextlib import closing

from w2vcli.basics.parallel import Pool, Result
from w2vcli.config.run_options import CHECKPOINT_SECONDS
from w2vcli.errors import W2VError, warn
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.engine.columns import ColumnScaler
from w2vcli.training.engine.composer import Composer
from w2vcli.training.engine.trainer import Position, Trainer
from w2vcli.training.engine.weights import require_sound
from w2vcli.training.listener import EpochRecord, Listener, Progress, Stopped
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import Plan
from w2vcli.training.validation import Validator


class Rounds:
    """Runs the trainer one round at a time, and does the work that needs all threads to pause.

    Attributes:
        records: The records of the finished epochs.
        save_failure: The error of the latest attempt to save the checkpoint, if that attempt
            failed.
        seconds: The time that this process has spent on training.
    """

    def __init__(
        self,
        plan: Plan,
        trainer: Trainer,
        composer: Composer | None,
        scaler: ColumnScaler | None,
        validator: Validator | None,
        listener: Listener,
        team: Team,
    ) -> None:
        """Prepares the first round, and restores the saved position if the run resumes.

        Raises:
            W2VError: The MPI ranks have loaded different checkpoints.
        """
        self.plan, self.trainer, self.listener, self.team = plan, trainer, listener, team
        self.composer, self.scaler, self.validator = composer, scaler, validator
        self.tokens = plan.text.words.tokens
        self.checkpoint = checkpoint = plan.checkpoint
        self.records: list[EpochRecord] = checkpoint.records() if checkpoint else []
        self.save_failure: W2VError | None = None
        if checkpoint:
            trainer.position = checkpoint.position(team.rank)
            if len({(p.epoch, p.round) for p in team.gather(trainer.position)}) > 1:
                raise W2VError(
                    f"the ranks see different files at {checkpoint.path}; "
                    "put the checkpoint in a folder that all ranks share"
                )
        if checkpoint and checkpoint.model:
            finished = "the checkpoint holds the finished run; delete it to train again"
            resuming = f"resuming from the checkpoint at {self.share:.1%}"
            listener.tell(resuming if self.share < 1 else finished)
            listener.on_epochs(self.records)
        self._start_from_floats()
        if scaler and checkpoint and checkpoint.model:
            scaler.restore(checkpoint.columns())
        elif scaler:
            scaler.refresh(0)
        self.first_share = self.share
        self.started = self.epoch_started = self.saved = time.perf_counter()
        self.seconds = 0.0

    def _start_from_floats(self) -> None:
        """Records the current weights as the base from which merging and composing measure changes.

        Both work on the model's float32 matrices, so those matrices are brought up to date first.
        """
        weights = self.trainer.weights
        merged = self._merged_rows(1.0)
        weights.store(merged or self._composed_rows())
        self.team.start(weights.model)
        weights.load(merged)
        if self.composer:
            self.composer.start()

    @property
    def share(self) -> float:
        """The share of the run that is done, from 0 to 1."""
        position = self.trainer.position
        return self.trainer.schedule.share_done(position.epoch, position.piece)

    @property
    def words_per_second(self) -> float:
        """The mean speed since the run started or resumed, in tokens before subsampling."""
        words = (self.share - self.first_share) * self.tokens * self.plan.settings.all_epochs
        return words / self.seconds if self.seconds else 0.0

    def run(self) -> None:
        """Trains until the last epoch ends.

        Raises:
            Stopped: The listener asked the run to stop. Any checkpoint is saved first.
            KeyboardInterrupt: The user pressed Ctrl-C. A run in one process saves any checkpoint
                first.
            W2VError: Training diverged.
        """
        try:
            self._train()
        except KeyboardInterrupt:  # No listener has turned Ctrl-C into a request to stop.
            if self.team.size == 1:
                epoch = self.trainer.position.epoch  # `_end_epoch` may have been cut short.
                del self.records[epoch:], self.trainer.model.losses[epoch:]
                self._save()
            raise

    def _train(self) -> None:
        trainer, team, epochs = self.trainer, self.team, self.plan.settings.all_epochs
        while trainer.position.epoch < epochs:
            if walks := self.plan.text.walks:
                walks.start_epoch(trainer.position.epoch)
            planned = self.plan.merges.round(trainer.position.epoch, trainer.position.round)
            stop = round(trainer.schedule.pieces * planned.end)
            trainer.advance(stop, self._poll)
            self._poll()
            wishes = self.listener.wants_stop(), self._save_is_asked(), self._save_is_due()
            states = team.gather((trainer.position.piece == stop, *wishes))
            done, stopping, asked, due = zip(*states, strict=True)
            at_once = any(stopping) or any(asked)
            self._share_changes(
                merged=1.0 if at_once else planned.merged,
                composes=all(done) and planned.merged == 1,
            )
            if all(done) and planned.merged == 1:
                self._scale_columns(trainer.position.epoch + planned.end)
            if all(done) and planned.end == 1:
                self._end_epoch()
            elif all(done):
                trainer.position.round += 1
            ended = trainer.position.epoch == epochs
            if at_once or ended or (any(due) and planned.merged == 1):
                self._save()
            if at_once and self.checkpoint and not self.save_failure:
                hint = "; the same command resumes" if any(stopping) else ""
                self.listener.tell(f"checkpoint saved at {self.share:.1%}{hint}")
            if any(stopping):
                raise Stopped

    def _share_changes(self, merged: float, composes: bool) -> None:
        """Merges the ranks' models, and may then compose the subwords or features.

        Args:
            merged: The share of each matrix to merge, from the first row on. 1 is a full merge.
            composes: Whether to compose after the merge.
        """
        weights, team = self.trainer.weights, self.team
        rows = self._merged_rows(merged) or (self._composed_rows() if composes else {})
        # Ranks may have different numbers of fraction bits. The merged values must be equal on all
        # ranks, so they are rounded to multiples of the coarsest fixed-point step of any rank.
        unit = max(team.gather(weights.unit))

        def share() -> None:
            if self.composer and composes:
                self.composer.compose(unit)
                team.adopt(weights.model)
            weights.load(rows)

        weights.store(rows)
        team.merge(weights.model, merged, unit)
        _unbroken(share)

    def _scale_columns(self, epochs_done: float) -> None:
        """Updates the column factors, if that is due.

        All ranks have the same weights after a full merge, and so compute the same factors.
        """
        weights, scaler = self.trainer.weights, self.scaler

        def refresh() -> bool:
            is_rotated = scaler and scaler.refresh(epochs_done / self.plan.settings.epochs)
            if is_rotated and self.composer:
                weights.store(self._composed_rows())
                self.composer.restart()
            return bool(is_rotated)

        if scaler and self.plan.settings.epochs and _unbroken(refresh) and self.team.size > 1:
            self._start_from_floats()

    def _merged_rows(self, share: float) -> dict[str, int]:
        heights = self.trainer.weights.heights if self.team.size > 1 else {}
        return {name: math.ceil(share * height) for name, height in heights.items()}

    def _composed_rows(self) -> dict[str, int]:
        return self.composer.heights if self.composer else {}

    def _poll(self) -> bool:
        """Reports progress, and returns whether to pause before the end of the round."""
        position = self.trainer.position
        self.seconds = time.perf_counter() - self.started
        loss = position.loss / position.predictions if position.predictions else None
        alpha = self.trainer.schedule.alpha(position.epoch, position.piece)
        self.listener.on_progress(Progress(self.share, self.words_per_second, loss, alpha))
        # With several ranks, a periodic save waits for the next full merge, because an extra merge
        # would change the result.
        is_due = self.team.size == 1 and self._save_is_due()
        return self.listener.wants_stop() or self._save_is_asked() or is_due

    def _save_is_asked(self) -> bool:
        return self.checkpoint is not None and self.listener.wants_save()

    def _save_is_due(self) -> bool:
        waited, every = time.perf_counter() - self.saved, self.plan.request.options.checkpoint_every
        return bool(self.checkpoint) and waited >= (CHECKPOINT_SECONDS if every is None else every)

    def _end_epoch(self) -> None:
        positions = self.team.gather(self.trainer.position)
        predictions = sum(position.predictions for position in positions)
        loss = sum(position.loss for position in positions) / predictions if predictions else None
        schedule, ended = self.trainer.schedule, self.trainer.position.epoch
        own = self.validator.loss(schedule.predicts_next(ended)) if self.validator else None
        held_out = self.team.gather(own)[0]
        epoch, now = ended + 1, time.perf_counter()
        alpha = schedule.alpha(ended, max(schedule.pieces, 1))
        seconds = now - self.epoch_started
        self.records.append(EpochRecord(epoch, loss, alpha, self.tokens, seconds, held_out))
        self.trainer.model.losses.append(math.nan if loss is None else loss)
        self.trainer.position = Position(epoch)
        self.epoch_started = now
        self.listener.on_epochs(self.records)

    def _save(self) -> None:
        if self.checkpoint:
            self.listener.on_saving()
            positions = self.team.gather(self.trainer.position)
            bits = self.team.gather(self.trainer.weights.bits)
            if self.team.leads:
                self._try_saving(self.checkpoint, positions, bits)
            # Wait for the leader. If another rank exited, MPI would kill the leader mid-save.
            self.team.gather(None)
            self.saved = time.perf_counter()

    def _try_saving(
        self, checkpoint: Checkpoint, positions: list[Position], bits: list[int]
    ) -> None:
        """Saves the checkpoint, or warns if saving fails.

        Training continues after a failure, because the next save or the outputs may still succeed.
        """
        model = self.trainer.weights.snapshot()
        try:
            checkpoint.save(model, positions, self.records, bits, self.scaler)
        except W2VError as error:
            require_sound(model)  # A run that has diverged must end here.
            if str(error) != str(self.save_failure):
                warn(f"{error}; training continues without this checkpoint")
            self.save_failure = error
        else:
            self.save_failure = None


def _unbroken(work: Callable[[], Result]) -> Result:
    """Does the work on another thread, where Ctrl-C cannot cut it short."""
    with closing(Pool(1)) as pool:
        return pool.submit(work).result()
