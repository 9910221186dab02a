"""Runs a whole training job: it reads the corpus, chooses the words, and trains in rounds.

Between rounds no thread is at work. That is where ranks merge, subwords are composed, and
checkpoints are saved.
"""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from w2vcli._native import kernel as kernels
from w2vcli._native.words import release_free_memory
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources import share_of
from w2vcli.errors import W2VError, warn
from w2vcli.training import validation
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.job import EpochRecord, Job, Listener, Progress, Result, Stopped
from w2vcli.training.reproducible import LaneTrainer
from w2vcli.training.schedule import Schedule
from w2vcli.training.start import check_earlier, first_model, frozen_rows
from w2vcli.training.subwords import Composer
from w2vcli.training.tables import build_tables, usual_sharing
from w2vcli.training.team import Team
from w2vcli.training.trainer import Position, Trainer, require_sound
from w2vcli.training.words import Words, choose_words

KEPT_SHARE_WARNING = 0.1


def train(job: Job, listener: Listener | None = None, team: Team | None = None) -> Result:
    listener = listener or Listener()
    team = team or Team()
    listener.on_settings(job.settings)
    kernel = kernels.chosen()
    check_earlier(job)
    checkpoint = (
        Checkpoint(job.checkpoint, job, team.size, team.syncs_per_epoch) if job.checkpoint else None
    )
    with closing(IdCache()) as cache, closing(IdCache()) as held_out:
        words, digests = _read(job, cache, listener, team)
        if job.validation and team.leads:
            validation.read(job, job.validation, words.stored.words, held_out)
        release_free_memory()
        model = None
        if checkpoint:
            checkpoint.identify(words, digests)
            model = checkpoint.model
        if job.chooses_sharing:
            sharing = usual_sharing(job.settings, words.sampled.counts)
            job = replace(job, settings=replace(job.settings, noise_sharing=sharing))
        model = model or first_model(job, words.stored, copies=min(team.size, 2))
        tables = build_tables(job.settings, words.sampled, words.stored.counts)
        if team.leads and (kept := tables.kept.sum()) < KEPT_SHARE_WARNING:
            warn(f"subsampling keeps only {kept:.1%} of the tokens; with few words, use `sample=0`")
        schedule = Schedule(job.settings, cache.length, tables.mean_outputs, team.rank)
        if job.reproducible:
            schedule.cut_for_lanes()
        frozen = frozen_rows(job)
        composer = None
        if job.settings.subwords:
            composer = Composer(model, job.threads, frozen[0])
            kept_tokens = float(tables.kept.sum()) * words.tokens / team.size
            team.sync_at_least(composer.times_per_epoch(kept_tokens))
        if checkpoint:
            checkpoint.keep_cuts(schedule, team, words.tokens)
        kind = LaneTrainer if job.reproducible else Trainer
        trainer = kind(model, tables, cache, kernel, job.threads, frozen, schedule=schedule)
        rounds = _Rounds(job, trainer, words.tokens, checkpoint, listener, team, composer)
        if held_out.length:
            rounds.validate = validation.Validator(
                model, tables, kernel, held_out, cache.length, job.threads
            ).loss
        with listener.stoppable():
            rounds.run()
    if all(map(math.isnan, model.losses)):
        raise W2VError(
            "nothing was trained: no line kept two of the vocabulary's words; "
            "use `sample=0`, lower `min_count`, or put a whole sentence on each line"
        )
    require_sound(model, job.threads)
    if composer:
        composer.finish()
    result = Result(
        model,
        words.tokens,
        rounds.seconds,
        rounds.words_per_second,
        kernel.name,
        words.growth,
        rounds.save_failure,
    )
    if job.validation:
        result.validation_losses = [record.validation_loss for record in rounds.records]
    return result


def _read(job: Job, cache: IdCache, listener: Listener, team: Team) -> tuple[Words, list[int]]:
    """Fills the cache with this rank's share. Returns the words, and a digest of each share."""
    share = share_of(job.sources, team.rank, team.size, job.reading.decoding, job.reading)
    corpus = CountedCorpus(share, job.reading, job.threads, cache, listener.on_reading)
    counts = team.total_counts(corpus.counts)
    words: Words = team.broadcast(choose_words(job, counts) if team.leads else None)
    listener.on_vocabulary(words.stored, words.tokens)
    if words.growth:
        listener.on_growth(words.growth)
    digests = team.gather(corpus.renumber(words.stored.words))
    team.deal(cache)
    return words, digests


class _Rounds:
    def __init__(
        self,
        job: Job,
        trainer: Trainer,
        tokens: int,
        checkpoint: Checkpoint | None,
        listener: Listener,
        team: Team,
        composer: Composer | None,
    ) -> None:
        self.job = job
        self.trainer = trainer
        self.tokens = tokens
        self.checkpoint = checkpoint
        self.listener = listener
        self.team = team
        self.composer = composer
        self.records: list[EpochRecord] = []
        self.save_failure: W2VError | None = None
        self.validate: Callable[[], float | None] = lambda: None
        if checkpoint:
            trainer.position = checkpoint.position(team.rank)
            self.records = checkpoint.records()
            if len({(p.epoch, p.round) for p in team.gather(trainer.position)}) > 1:
                raise W2VError(f"the ranks see different files at {job.checkpoint}; share a folder")
            if checkpoint.model:
                listener.on_resume(self.share)
                listener.on_epochs(self.records)
        team.start(trainer.model, tokens)
        if composer:
            composer.start()
        self.first_share = self.share
        self.started = self.epoch_started = self.saved = time.perf_counter()
        self.seconds = 0.0

    @property
    def share(self) -> float:
        position = self.trainer.position
        return self.trainer.schedule.share_done(position.epoch, position.piece)

    @property
    def words_per_second(self) -> float:
        words = (self.share - self.first_share) * self.tokens * self.job.settings.epochs
        return words / self.seconds if self.seconds else 0.0

    def run(self) -> None:
        try:
            self._train()
        except KeyboardInterrupt:  # No listener has turned Ctrl-C into a request to stop.
            if self.team.size == 1:
                epoch = self.trainer.position.epoch  # `_end_epoch` may have been cut short.
                del self.records[epoch:], self.trainer.model.losses[epoch:]
                self._save()
            raise

    def _train(self) -> None:
        trainer, team, epochs = self.trainer, self.team, self.job.settings.epochs
        while trainer.position.epoch < epochs:
            planned = team.round(trainer.position.epoch, trainer.position.round)
            stop = round(trainer.schedule.pieces * planned.end)
            trainer.advance(stop, self._poll)
            self._poll()
            wishes = self.listener.wants_stop(), self._save_is_asked(), self._save_is_due()
            states = team.gather((trainer.position.piece == stop, *wishes))
            done, stopping, asked, due = zip(*states, strict=True)
            at_once = any(stopping) or any(asked)
            team.merge(trainer.model, 1.0 if at_once else planned.merged)
            if all(done):
                if self.composer and planned.merged == 1:
                    self.composer.compose()
                    team.adopt(trainer.model)
                trainer.position.round += 1
                if planned.end == 1:
                    self._end_epoch()
            ended = trainer.position.epoch == epochs
            if at_once or ended or (any(due) and planned.merged == 1):
                self._save()
            if any(stopping):
                raise Stopped

    def _poll(self) -> bool:
        """Reports progress, and says whether to cut the round short."""
        position = self.trainer.position
        self.seconds = time.perf_counter() - self.started
        loss = position.loss / position.predictions if position.predictions else None
        alpha = self.trainer.schedule.alpha(position.epoch, position.piece)
        self.listener.on_progress(Progress(self.share, self.words_per_second, loss, alpha))
        # Ranks save at their next full merge: an extra one would change the result.
        is_due = self.team.size == 1 and self._save_is_due()
        return self.listener.wants_stop() or self._save_is_asked() or is_due

    def _save_is_asked(self) -> bool:
        return self.checkpoint is not None and self.listener.wants_save()

    def _save_is_due(self) -> bool:
        waited = time.perf_counter() - self.saved
        return self.checkpoint is not None and waited >= self.job.checkpoint_every

    def _end_epoch(self) -> None:
        positions = self.team.gather(self.trainer.position)
        predictions = sum(position.predictions for position in positions)
        loss = sum(position.loss for position in positions) / predictions if predictions else None
        held_out = self.team.gather(self.validate())[0]
        epoch, now = self.trainer.position.epoch + 1, time.perf_counter()
        alpha = self.trainer.schedule.alpha(epoch, 0)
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
            if self.team.leads:
                self._try_saving(self.checkpoint, positions)
            self.team.gather(None)  # If a rank left now, the leader would be killed mid-save.
            self.saved = time.perf_counter()

    def _try_saving(self, checkpoint: Checkpoint, positions: list[Position]) -> None:
        """Saves, or warns if it cannot. The next save may work, and so may the outputs."""
        try:
            checkpoint.save(self.trainer.model, positions, self.records)
        except W2VError as error:
            require_sound(self.trainer.model)  # A run that has diverged must end here.
            if str(error) != str(self.save_failure):
                warn(f"{error}; going on without this checkpoint")
            self.save_failure = error
        else:
            self.save_failure = None
            self.listener.on_checkpoint(self.share)
