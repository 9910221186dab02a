"""Carries out a plan: initialises the weights, trains in rounds, and finishes the model."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from w2vcli.basics.arrays import Ints
from w2vcli.config.defaults import TRAINED_DECAY
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import Model, zero_model
from w2vcli.model.vectors import normalize
from w2vcli.training import evidence, nodes, spelling, untrained
from w2vcli.training.engine.composer import Composer
from w2vcli.training.engine.contrastive import apply_weights
from w2vcli.training.engine.reproducible import LaneTrainer
from w2vcli.training.engine.trainer import Trainer
from w2vcli.training.engine.updates import WorkerFactory
from w2vcli.training.engine.weights import Weights
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.optimizer import column_scaler, first_rates
from w2vcli.training.plan import Plan
from w2vcli.training.rounds import Rounds
from w2vcli.training.validation import Validator
from w2vcli.training.words import require_room

# Composing or morphology, and then fitting the n-grams, need about as much extra memory as this
# many copies of the model.
COPIES_FOR_SPELLING = 2


@dataclass(frozen=True)
class Result:
    """A finished run."""

    model: Model
    summary: dict[str, object]  # `w2v train` prints this summary as its JSON.
    checkpoint_failure: W2VError | None  # The error of the checkpoint's last save, if that failed.


def run(plan: Plan, listener: Listener, team: Team) -> Result:
    """Trains the model that the plan describes. Every MPI rank must call this function.

    Raises:
        Stopped: The listener asked the run to stop.
        W2VError: The model does not fit in memory, training diverged, or the corpus gave nothing to
            train on.
    """
    request, text = plan.request, plan.text
    settings, factory = plan.settings, worker_factory(plan, team)
    coverage = text.features.describe(listener.tell, team.leads) if text.features else {}
    weights, model = factory.weights, factory.weights.model
    composer = None
    if plan.groups:
        # With features the outputs are composed too. Items with a common feature then share a part
        # of their output vectors, so an input that learns to predict one such item also learns to
        # predict the others.
        names = ("inputs", "outputs") if text.features else ("inputs",)
        frozen = dict(zip(names, plan.frozen, strict=False))
        composer = Composer(model, plan.groups, request.threads, frozen)
    spelling.require_room_for_ngrams(plan, composer.nbytes if composer else 0)
    kind = LaneTrainer if request.options.reproducible else Trainer
    trainer = kind(factory, plan.schedule, request.threads, plan.merges.rounds)
    validator = Validator(factory, text.held_out, request.threads) if text.held_out.length else None
    scaler = column_scaler(plan, factory)
    rounds = Rounds(plan, trainer, composer, scaler, validator, listener, team)
    morphology = spelling.Morphology(plan, model) if settings.morphology else None
    with listener.stoppable():
        rounds.run()
    _finish(weights, request.needs_outputs, team)
    evidence.keep_share_of_changes(plan, model)
    summary = _summary(plan, rounds, team) | coverage
    model.composed = None
    unvisited = np.zeros(0, np.int64)
    if text.walks:
        unvisited = reduce(np.intersect1d, team.gather(text.walks.unvisited()))
    is_untrained = untrained.without_events(plan, model, unvisited)
    if text.features:
        is_untrained[text.features.place_cold_start(model, plan.frozen[0], request.threads)] = False
    if text.walks:
        summary |= _finish_graph(plan, model, text.walks, unvisited)
    if morphology:
        morphology.apply()
    untrained.clear(model, is_untrained)
    summary |= untrained.report(plan, is_untrained, unvisited, team.leads)
    if settings.keeps_ngrams:
        spelling.fit_ngrams(plan, model)
    return Result(model, summary, rounds.save_failure)


def worker_factory(plan: Plan, team: Team) -> WorkerFactory:
    """Initialises the weights, and returns the factory of the workers that train them.

    Raises:
        W2VError: The model does not fit in memory.
    """
    weights, cuts = _first_weights(plan, team), plan.schedule.cuts
    request, words = plan.request, plan.text.words
    weights.model.min_count = request.min_count
    request.start.note_last_event(weights.model, words.last_event)
    met = words.noise, plan.frozen[1], plan.follows_corpus or bool(plan.frozen[1])
    weights.model.sampling = request.start.sampling(weights.model, *met)
    how = plan.distributions, plan.kernel, plan.text.cache, cuts, plan.frozen
    return WorkerFactory(plan.update, weights, *how, first_rates(plan))


def _first_weights(plan: Plan, team: Team) -> Weights:
    """Returns the initial weights, which are random, or come from `from_` or from a checkpoint."""
    start, threads, words = plan.request.start, plan.request.threads, plan.text.words
    # Three kinds of run must keep the model's float32 matrices in memory, even with tiles. MPI
    # merges those matrices, and composing works on them. In continued training, they hold the exact
    # values of the earlier rows that this run does not train.
    needs_floats = bool(start.words or plan.groups or team.size > 1)
    copies = min(team.size, 2) + plan.update.weights.extra_copies * needs_floats
    if plan.groups or plan.settings.morphology:
        copies += COPIES_FOR_SPELLING
    saved = plan.checkpoint.model if plan.checkpoint else None
    model = saved or _empty_model(plan, copies)
    still = {
        name: (np.arange(len(words.sampled)) < frozen) | (words.sampled.counts == 0)
        for name, frozen in zip(("inputs", "outputs"), plan.frozen, strict=True)
        if start.words
    }
    weights = plan.update.weights(model, threads, still)
    if not saved:
        # The earlier vectors are float32, so the new words' vectors are drawn as float32 too.
        (Weights(model, threads) if start.words else weights).randomize()
        start.fill(model)
        if plan.settings.traits.compares_texts:
            weighted = len(start.words) if start.is_weighted else 0
            apply_weights(model.inputs, words.stored.counts, weighted)
        else:
            evidence.loosen(plan, model)
        if plan.text.walks and start.words:
            nodes.place_new_nodes(model, plan.text.walks, len(start.words))
        if plan.settings.unit_input:
            normalize(model.inputs[plan.frozen[0] :])
    if saved or start.words:
        weights.take_over(
            plan.checkpoint.bits(team.rank) if plan.checkpoint else None, needs_floats
        )
    return weights


def _empty_model(plan: Plan, copies: float) -> Model:
    """Returns a model of zeros, after checking that `copies` of the model fit in memory."""
    settings, vocabulary = plan.settings, plan.text.words.stored
    require_room(settings, len(vocabulary), copies)
    # The model must not claim to have held out data that an earlier run may have trained on.
    if plan.request.start.may_know_answers:
        settings = replace(settings, hold_out_last=False)
    if not plan.request.start.has_hidden(settings):
        settings = replace(settings, hold_out_edges=0.0)
    model = zero_model(vocabulary, settings)
    model.reading, model.update = plan.text.reading.remembered(), plan.update.name
    model.normalizer = settings.score_offset
    if settings.next_epochs:
        model.decay = 1.0 if settings.fixed_window else TRAINED_DECAY
    return model


def _finish(weights: Weights, needs_outputs: bool, team: Team) -> None:
    """Checks that training has worked, and stores the trained weights in the model."""
    is_untrained = all(map(math.isnan, weights.model.losses))
    if is_untrained and weights.model.settings.traits.compares_texts:
        raise W2VError(
            "nothing was trained: `objective='contrastive'` needs at least two documents that have "
            "two of the vocabulary's words each; give more documents, or lower `min_count`"
        )
    if is_untrained and weights.model.settings.graph:
        raise W2VError(
            "nothing was trained: after subsampling, no walk had two of the vocabulary's nodes; "
            "use `sample=0`, or lower `min_count`"
        )
    if is_untrained:
        raise W2VError(
            "nothing was trained: after subsampling, no line had two of the vocabulary's words; "
            "use `sample=0`, lower `min_count`, or put a whole sentence on each line"
        )
    if any(team.gather(weights.has_clipped)) and team.leads:
        warn(
            "some weights grew so fast that they were clipped, and the vectors may have suffered; "
            "lower `alpha`, or use `update='blocks'`"
        )
    weights.finish(inputs_only=not needs_outputs)


def _summary(plan: Plan, rounds: Rounds, team: Team) -> dict[str, object]:
    request, words = plan.request, plan.text.words
    summary: dict[str, object] = {"vocab_size": len(words.stored), "tokens": words.tokens}
    summary |= {"seconds": rounds.seconds, "words_per_second": rounds.words_per_second}
    summary |= {"loss": rounds.trainer.model.losses, "kernel": plan.kernel.name}
    summary |= {"update": plan.update.name, "threads": request.threads}
    if request.start.words:
        summary |= {"words_added": words.added, "words_left_out": words.left_out}
    if request.validation:
        summary["validation_loss"] = [record.validation_loss for record in rounds.records]
    return summary | team.summary() if request.options.mpi else summary


def _finish_graph(
    plan: Plan, model: Model, walks: WalkedCorpus, unvisited: Ints
) -> dict[str, object]:
    """Gives the nodes their final vectors, and returns the graph's entries for the summary."""
    start, is_addition = plan.request.start, plan.text.words.is_addition
    model.sides, model.edges = walks.sides, walks.graph.edges
    if is_addition:
        nodes.settle_new_nodes(model, walks, len(start.words))
        model.edges = start.edges and start.edges + walks.graph.edges
    unvisited = unvisited[walks.rows[unvisited] >= len(start.words)]
    if plan.settings.smooth:
        model.smoothed = nodes.smoothed(model, walks, unvisited, plan.frozen[0], is_addition)
        if start.is_smoothed():
            nodes.keep_earlier(model, walks, start.vectors(), is_all=bool(plan.frozen[0]))
    return {"edges": walks.graph.edges}
