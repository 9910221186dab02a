"""Makes every choice that depends on the corpus, and collects the choices in a `Plan`."""

import math
from dataclasses import dataclass, replace

from w2vcli._native.train.kernel import Kernel, chosen
from w2vcli.config import presets
from w2vcli.config.settings import Settings
from w2vcli.errors import warn
from w2vcli.model.subwords.groups import DampedNgramGroups, Groups, NgramGroups
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.engine import distributions as draws
from w2vcli.training.engine.columns import REFRESHES
from w2vcli.training.engine.composer import compositions_per_epoch
from w2vcli.training.engine.contrastive import Sharpness, cuts_for_batches
from w2vcli.training.engine.distributions import Distributions
from w2vcli.training.engine.schedule import Cuts, Schedule, cuts_for_lanes, plain_cuts
from w2vcli.training.engine.updates import Frozen, Update
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.merge_plan import MergePlan, count_tiers
from w2vcli.training.mpi.team import Team
from w2vcli.training.request import Request
from w2vcli.training.text import Text
from w2vcli.training.tiles_or_blocks import choose_update
from w2vcli.training.words import Words

LEAST_KEPT_SHARE = 0.1  # Subsampling is too strong if it keeps less than this share of the tokens.
MOST_DEFAULT_SYNCS = 8
MOST_GRAPH_EPOCHS = 20
# A corpus that repeats over this share of the earlier data counts as repeating all of that data.
WHOLE_SHARE = 0.8


@dataclass(frozen=True)
class Plan:
    """The complete description of a run. Nothing in a plan changes during training."""

    request: Request
    text: Text
    settings: Settings  # The request's settings, with the defaults that depend on the corpus.
    update: Update
    kernel: Kernel
    distributions: Distributions
    schedule: Schedule
    merges: MergePlan
    groups: Groups | None  # Which words share which n-grams or features in training, if any do.
    frozen: Frozen
    checkpoint: Checkpoint | None

    @property
    def follows_corpus(self) -> bool:
        """Whether the earlier rows keep their whole change in continued training.

        The rows keep their whole change if the user asks for fine-tuning, if the corpus is the
        whole of an earlier graph, or if the corpus repeats nearly all earlier data. With the
        contrastive objective they always do, because its learning rates already allow for the
        earlier uses.
        """
        if self.settings.traits.compares_texts:
            return True
        words, earlier = self.text.words, self.request.start.word_counts()
        repeats_most = bool(words.repeated.sum() > WHOLE_SHARE * earlier.sum())
        return self.request.adapts or words.is_whole_graph or repeats_most


def make_plan(
    request: Request,
    text: Text,
    listener: Listener,
    team: Team,
    checkpoint: Checkpoint | None = None,
) -> Plan:
    """Chooses the remaining settings, the kind of update, the schedule and the rounds of a run.

    Args:
        request: The checked options.
        text: The corpus, which has been read.
        listener: Receives the final settings, and a note on any unusual choice.
        team: The MPI ranks that train together. Every rank must call this function.
        checkpoint: The run's checkpoint, if it has one. A resumed run keeps the saved schedule.

    Raises:
        W2VError: The checkpoint belongs to a run with other inputs.
    """
    words = text.words
    settings = _with_choices(request, words, listener)
    if text.walks:
        settings = _for_graph(request, settings, text, listener)
    listener.on_settings(settings)
    if request.start.is_weighted and not request.adapts and words.repeated.sum() == words.tokens:
        listener.tell("the model has already learned this corpus; give `alpha` to train it again")
    update = choose_update(request, settings, words.sampled)
    counts = words.stored.counts, words.noise.counts
    distributions = draws.distributions_of(settings, words.sampled, *counts)
    if (kept := float(distributions.kept.sum())) < LEAST_KEPT_SHARE and team.leads:
        nouns = ("nodes", "walk steps") if settings.graph else ("words", "tokens")
        warn(
            f"subsampling keeps only {kept:.1%} of the {nouns[1]}; "
            f"with few {nouns[0]}, use `sample=0`"
        )
    groups = _groups(settings, text)
    cuts = _cuts(request, settings, text, update, distributions)
    schedule = Schedule(settings, text.cache.length, cuts, team.rank)
    merges = _merges(request, team, words.tokens, kept, groups)
    if checkpoint:
        schedule, merges = checkpoint.fit(text, update, schedule, merges, distributions, team)
    frozen = request.start.frozen(settings, words.is_addition)
    engine = update, chosen(), distributions, schedule, merges
    return Plan(request, text, settings, *engine, groups, frozen, checkpoint)


def _groups(settings: Settings, text: Text) -> Groups | None:
    """Returns which words share n-grams or features in training, if any do."""
    vocabulary = text.words.stored
    if not settings.trains_ngrams:
        return text.features.groups if text.features else None
    if settings.traits.compares_texts:
        damping = Sharpness.of(vocabulary).ngram_damping
        return DampedNgramGroups(vocabulary.words, Ngrams.of(settings), damping)
    return NgramGroups(vocabulary.words, Ngrams.of(settings))


def _cuts(
    request: Request, settings: Settings, text: Text, update: Update, distributions: Distributions
) -> Cuts:
    """Returns how this rank's id cache is cut into pieces."""
    length, has_lanes = text.cache.length, request.options.reproducible
    if settings.traits.compares_texts:
        batch = Sharpness.of(text.words.stored).batch
        return cuts_for_batches(settings, text.cache, batch, has_lanes)
    plain = plain_cuts(settings, length, distributions.mean_outputs)
    if has_lanes:
        return cuts_for_lanes(plain, length * settings.all_epochs)
    return update.cut(plain, length)


def _with_choices(request: Request, words: Words, listener: Listener) -> Settings:
    """Chooses the settings whose default depends on the corpus."""
    settings, text = _fitted_preset(request, words), words.sampled
    taken = request.chosen | request.start.inherited().keys()
    if "noise_sharing" not in taken:
        settings = replace(settings, noise_sharing=draws.usual_sharing(settings, text.counts))
    if (
        "sample" not in taken
        and draws.kept_shares(text, settings.sample).sum() < LEAST_KEPT_SHARE
        and draws.keep_probabilities(text, settings.sample).max() < 0.5
    ):
        listener.tell("the vocabulary is tiny, so subsampling is off (`sample=0`)")
        settings = replace(settings, sample=0)
    return settings


def _for_graph(request: Request, settings: Settings, text: Text, listener: Listener) -> Settings:
    """Records whether the graph is bipartite, and adds epochs if directed walks end early."""
    assert text.walks
    if text.walks.sides:
        settings = replace(settings, bipartite=True)
    full = settings.walks * settings.walk_length * len(text.walks.rows)
    epochs = min(round(full / text.words.sampled.counts.sum()), MOST_GRAPH_EPOCHS)
    if settings.directed and "epochs" not in request.chosen and epochs > settings.epochs:
        listener.tell(f"the walks end early at dead ends, so the run has {epochs} epochs")
        settings = replace(settings, epochs=epochs)
    return settings


def _fitted_preset(request: Request, words: Words) -> Settings:
    """Returns the settings, with the preset's values adapted to the corpus's size."""
    settings, from_preset = request.settings, request.chosen - request.given
    preset = presets.BY_NAME.get(settings.preset or "")
    fitted = preset.for_corpus(words.tokens) if preset else {}
    if preset and settings.traits.compares_texts:
        fitted = preset.for_documents(words.sampled.counts.sum() / max(words.sampled.lines, 1))
    changes = {name: value for name, value in fitted.items() if name in from_preset}
    if "alpha" in changes and "min_alpha" in request.given:
        changes["alpha"] = max(changes["alpha"], settings.min_alpha)
    elif "alpha" in changes:
        changes["min_alpha"] = None
    return replace(settings, **changes)


def _merges(
    request: Request, team: Team, tokens: int, kept: float, groups: Groups | None
) -> MergePlan:
    """Plans the rounds of an epoch. `kept` is the share of the `tokens` that subsampling keeps."""
    settings, has_ranks = request.settings, team.size > 1
    has_windows = not settings.traits.compares_texts
    syncs = min(2 * team.size, MOST_DEFAULT_SYNCS) if has_ranks else 1
    if has_ranks and request.options.syncs_per_epoch:
        syncs = request.options.syncs_per_epoch
    # The contrastive objective gains nothing from composing more than once an epoch.
    elif groups and has_windows:
        needed = compositions_per_epoch(groups, kept * tokens / team.size, settings)
        syncs = max(syncs, needed)
    if settings.optimizer == "scaled" and has_windows and not has_ranks:
        syncs = max(syncs, math.ceil(REFRESHES / (settings.epochs or REFRESHES)))
    has_tiers = has_ranks and settings.cbow and settings.optimizer == "sgd"
    tiers = count_tiers(syncs, tokens // team.size) if has_tiers else 0
    return MergePlan(syncs, tiers, team.size)
