"""Runs a whole training job: it reads the corpus, chooses the words, and trains in rounds."""

import math
from contextlib import closing
from dataclasses import replace
from functools import reduce

import numpy as np

from w2vcli._native.text.words import release_free_memory
from w2vcli._native.train import kernel as kernels
from w2vcli.basics.escapes import examples
from w2vcli.config.reading import Reading
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.corpus.opening import file_texts
from w2vcli.corpus.sources.files import share_of, shareable_path
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import Model
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import Subwords
from w2vcli.training import validation
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.drift import warn_of_drift
from w2vcli.training.engine.composer import Composer
from w2vcli.training.engine.distributions import (
    Tables,
    build_tables,
    keep_probabilities,
    kept_shares,
    usual_sharing,
)
from w2vcli.training.engine.reproducible import LaneTrainer
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.trainer import Trainer, require_sound
from w2vcli.training.engine.weights import Weights
from w2vcli.training.job import GraphSummary, Job, Listener, Result
from w2vcli.training.mpi.team import Team
from w2vcli.training.rounds import Rounds
from w2vcli.training.start import check_earlier, first_weights, frozen_rows, note_origins
from w2vcli.training.update import choose_update, require_tiles_possible
from w2vcli.training.words import Words, choose_words

KEPT_SHARE_WARNING = 0.1


def train(job: Job, listener: Listener | None = None, team: Team | None = None) -> Result:
    listener = listener or Listener()
    team = team or Team()
    listener.on_settings(job.settings)
    kernel = kernels.chosen()
    check_earlier(job)
    if job.update == "tiles":
        require_tiles_possible(job)
    checkpoint = (
        Checkpoint(job.checkpoint, job, team.size, team.syncs_per_epoch) if job.checkpoint else None
    )
    if checkpoint:
        job = replace(job, reading=checkpoint.reading)
    with closing(IdCache()) as cache, closing(IdCache()) as held_out:
        job, words, digests, walks = _read(job, cache, listener, team)
        if job.validation and team.leads:
            validation.read(job, job.validation, words.stored.words, held_out)
        release_free_memory()
        if checkpoint:
            checkpoint.identify(job.reading, words, digests)
        resumed = checkpoint.model if checkpoint else None
        job = _settled(job, words, resumed, listener)
        bits = checkpoint.bits(team.rank) if checkpoint else None
        weights = first_weights(job, words, min(team.size, 2), resumed, bits)
        model = weights.model
        note_origins(model, job, words)
        tables = build_tables(job.settings, words.sampled, words.stored.counts)
        if team.leads and (kept := tables.kept.sum()) < KEPT_SHARE_WARNING:
            warn(f"subsampling keeps only {kept:.1%} of the tokens; with few words, use `sample=0`")
        schedule = _schedule(job, cache.length, tables, team.rank)
        frozen = frozen_rows(job)
        composer = None
        if job.settings.subwords:
            composer = Composer(model, job.threads, frozen[0])
            if job.writes_subwords and not _frozen_subwords(job):
                composer.require_room_for_fit()
            kept_tokens = float(tables.kept.sum()) * words.tokens / team.size
            team.sync_at_least(composer.times_per_epoch(kept_tokens))
        if checkpoint:
            checkpoint.keep_cuts(schedule, team, words.tokens)
        kind = LaneTrainer if job.reproducible else Trainer
        trainer = kind(
            model, tables, cache, kernel, job.threads, frozen, schedule=schedule, weights=weights
        )
        rounds = Rounds(job, trainer, words.tokens, checkpoint, listener, team, composer)
        if held_out.length:
            rounds.validate = validation.Validator(
                weights, tables, kernel, held_out, cache.length, job.threads
            ).loss
        if walks:
            rounds.start_epoch = walks.start_epoch
        with listener.stoppable():
            rounds.run()
    _finish(job, weights, team)
    if team.leads:
        warn_of_drift(job, words, model)
    if composer:
        composer.finish(_frozen_subwords(job))
    return Result(
        model=model,
        tokens=words.tokens,
        seconds=rounds.seconds,
        words_per_second=rounds.words_per_second,
        kernel=kernel.name,
        growth=words.growth,
        checkpoint_failure=rounds.save_failure,
        validation_losses=[r.validation_loss for r in rounds.records] if job.validation else None,
        graph=_graph_summary(walks, team) if walks else None,
    )


def _settled(job: Job, words: Words, resumed: Model | None, listener: Listener) -> Job:
    """Makes the choices that depend on the vocabulary."""
    if resumed:
        job = replace(job, settings=replace(job.settings, sample=resumed.settings.sample))
    elif job.chooses_sample and _is_all_thinned_out(words, job.settings.sample):
        listener.on_advice("so few words are all frequent, so they are trained with `sample=0`")
        job = replace(job, settings=replace(job.settings, sample=0))
    job = replace(job, update=choose_update(job, words.sampled, resumed))
    if job.chooses_sharing:
        sharing = usual_sharing(job.settings, words.sampled.counts)
        job.settings = replace(job.settings, noise_sharing=sharing)
    return job


def _is_all_thinned_out(words: Words, sample: float) -> bool:
    is_little_left = kept_shares(words.sampled, sample).sum() < KEPT_SHARE_WARNING
    return bool(is_little_left and keep_probabilities(words.sampled, sample).max() < 0.5)


def _frozen_subwords(job: Job) -> Subwords | None:
    """Returns the earlier n-gram rows, if the vectors of unseen words have to stay as well."""
    earlier = job.earlier.subwords if job.freeze and job.earlier is not None else None
    return earlier if earlier and earlier.ngrams == Ngrams.of(job.settings) else None


def _schedule(job: Job, length: int, tables: Tables, rank: int) -> Schedule:
    schedule = Schedule(job.settings, length, tables.mean_outputs, rank)
    if job.reproducible:
        schedule.cut_for_lanes()
    elif job.update == "tiles":
        schedule.cut_for_tiles()
    return schedule


def _finish(job: Job, weights: Weights, team: Team) -> None:
    """Checks what has been trained, and leaves it in the model."""
    if all(map(math.isnan, weights.model.losses)):
        raise W2VError(
            "nothing was trained: no line kept two of the vocabulary's words; "
            "use `sample=0`, lower `min_count`, or put a whole sentence on each line"
        )
    if job.update == "blocks":
        require_sound(weights.model, job.threads)
    if any(team.gather(weights.has_clipped)) and team.leads:
        warn(
            "some weights grew so fast that they were clipped, and the vectors may have suffered; "
            "lower `alpha`, or use `update='blocks'`"
        )
    weights.finish(job.inputs_only)


def _graph_summary(walks: WalkedCorpus, team: Team) -> GraphSummary:
    """Counts the nodes that no rank's walks came to, and warns of them."""
    nodes = reduce(np.intersect1d, team.gather(walks.unvisited()))
    if len(nodes) and team.leads:
        warn(
            f"no walk came to {len(nodes):,} node(s), so their vectors are not trained: "
            f"{examples(walks.counts.words_at(nodes[:10]))}"
        )
    return GraphSummary(walks.graph.edges, len(nodes))


def _walk(job: Job, cache: IdCache, listener: Listener, team: Team) -> WalkedCorpus:
    """Every rank reads the whole graph, and takes its turn at the walks."""
    if team.size > 1:
        for source in job.sources:
            shareable_path(source)
    share = slice(team.rank, None, team.size)
    walks = WalkedCorpus(
        job.sources, job.settings, job.reading, job.threads, cache, share, listener.on_reading
    )
    listener.on_graph(walks.graph.edges, walks.graph.unused)
    return walks


def _agreed_reading(job: Job, team: Team) -> Reading:
    """Has the leader look at the start of the whole corpus, which only its share may have."""
    if team.size == 1 or not (leeway := job.reading.leeway):
        return job.reading
    for source in job.sources:
        shareable_path(source)
    seen = None
    if team.leads:
        with closing(file_texts(job.sources, job.reading, job.threads)) as files:
            seen = look_ahead(files, job.reading)[1].remembered()
    return job.reading.split_like(team.broadcast(seen), replace(leeway, is_settled=True))


def _read(
    job: Job, cache: IdCache, listener: Listener, team: Team
) -> tuple[Job, Words, list[int], WalkedCorpus | None]:
    """Fills the cache with this rank's share.

    Returns the job with the reading that was used, the words, a digest of each share, and for a
    graph what makes the later epochs' walks.
    """
    corpus: CountedCorpus | WalkedCorpus
    walks = _walk(job, cache, listener, team) if job.settings.graph else None
    if walks:
        corpus = walks
    else:
        reading = _agreed_reading(job, team)
        share = share_of(job.sources, team.rank, team.size, reading.decoding, reading)
        corpus = CountedCorpus(share, reading, job.threads, cache, listener.on_reading, team.gather)
        job = replace(job, reading=corpus.reading)
    counts = team.total_counts(corpus.counts)
    words: Words = team.broadcast(choose_words(job, counts, corpus.period) if team.leads else None)
    listener.on_vocabulary(words.stored, words.tokens)
    if words.growth:
        listener.on_growth(words.growth)
    digests = team.gather(corpus.renumber(words.stored.words))
    if not walks:
        team.deal(cache)
    return job, words, digests, walks
