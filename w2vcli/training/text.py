"""Reads a run's corpus, and chooses the vocabulary.

The tokens are stored in the *id cache*, a temporary file of 32-bit ids that every epoch reads.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from w2vcli._native.text.words import release_free_memory
from w2vcli.basics.arrays import Flags
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.features import read_features
from w2vcli.corpus.graphs.columns import EdgeOptions
from w2vcli.corpus.graphs.edges import read_edges
from w2vcli.corpus.graphs.hold_out import hide_edges
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.corpus.opening import file_texts
from w2vcli.corpus.sources.files import share_of, shareable_path
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.errors import W2VError
from w2vcli.model.vectors import zero_rows
from w2vcli.training.additions import after_earlier_graph
from w2vcli.training.features import Features, close_pairs, matched
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.padding import refuse_padding
from w2vcli.training.request import Request
from w2vcli.training.words import Words, choose_words, require_room


@dataclass(frozen=True)
class Text:
    """A corpus that has been read, with its vocabulary."""

    cache: IdCache  # This rank's share of the corpus. A token's id is its word's row in the model.
    held_out: IdCache  # The validation text, if there is any. Only the leading rank has it.
    reading: ReadingJob  # The corpus options, including those that were detected from the corpus.
    words: Words
    digests: list[int]  # A checksum of each rank's share of the corpus.
    # For a graph, this object writes new walks to the cache in each epoch.
    walks: WalkedCorpus | None
    features: Features | None = None


@contextmanager
def read(request: Request, listener: Listener, team: Team) -> Iterator[Text]:
    """Reads the corpus, any validation text and any features. Every MPI rank must call this.

    Yields:
        The `Text`. Its id caches are closed when the context ends.

    Raises:
        W2VError: An input is unreadable or malformed, the corpus has nothing to train on, or the
            corpus does not fit the model of `from_`.
    """
    sources, reading, threads = request.sources, request.reading, request.threads
    for source in sources if team.size > 1 else ():
        shareable_path(source)
    table = None
    if request.features:
        table = read_features(request.features, request.features_reading, reading, threads)
    with closing(IdCache()) as cache, closing(IdCache()) as held_out:
        corpus: CountedCorpus | WalkedCorpus
        walks = None
        if request.settings.graph:
            corpus = walks = _walk(request, cache, listener, team)
        else:
            reading = _agreed_reading(request, team)
            share = share_of(sources, team.rank, team.size, reading)
            corpus = CountedCorpus(share, reading, threads, cache, listener.on_reading, team.gather)
            reading = corpus.reading
        counts = team.total_counts(corpus.counts)
        if table:
            earlier, sides = list(request.start.words), walks.sides if walks else None
            table = team.broadcast(matched(table, counts, earlier, sides) if team.leads else None)
        chosen = request, reading, counts, corpus.period, table.tokens if table else ()
        words = team.broadcast(choose_words(*chosen) if team.leads else None)
        listener.on_vocabulary(words.stored, words.tokens)
        if request.start.words:
            listener.tell(_about_new_words(words, "node" if walks else "word"))
        digests = team.gather(corpus.renumber(words.stored.words))
        del corpus, counts
        # `leeway` is the permission to inspect the corpus, and to refuse text that looks wrong. A
        # resumed run and the drop-in word2vec program lack it, and so skip the check for padding.
        if team.leads and not walks and request.reading.leeway and "exclude" not in request.given:
            refuse_padding(cache, words.stored.words)
        if not walks:
            team.deal(cache)
        elif request.start.words:
            words = after_earlier_graph(request, words, walks, listener)
        if request.validation and team.leads:
            _read_validation(request, reading, words, held_out)
        features = None
        if table:
            pairs = team.broadcast(close_pairs(cache, len(words.stored)) if team.leads else None)
            features = Features(table, words.stored.words, _is_trained(request, words), pairs)
        del table, chosen
        release_free_memory()
        yield Text(cache, held_out, reading, words, digests, walks, features)


def _about_new_words(words: Words, noun: str) -> str:
    why = " that are too rare in this corpus, or past a limit" if words.left_out else ""
    return f"added {words.added:,} new {noun}(s), and left out {words.left_out:,}{why}"


def _is_trained(request: Request, words: Words) -> Flags:
    """Marks the words that occur in this corpus, or that an earlier run has trained."""
    is_trained, start = words.stored.counts > 0, request.start
    if start.words:
        was_trained = start.word_counts() > 0
        # Plain vectors have no counts, but a row of zeros shows that a word is untrained.
        was_trained[zero_rows(start.matrices["inputs"])] = False
        is_trained[: len(was_trained)] |= was_trained
    return is_trained


def _walk(request: Request, cache: IdCache, listener: Listener, team: Team) -> WalkedCorpus:
    """Reads the graph, and writes this rank's share of the first epoch's walks to the cache.

    Every rank reads the whole graph.
    """
    settings, start = request.settings, request.start
    options = EdgeOptions(settings, request.remembered, start.sides)
    how = request.reading, request.threads, listener.on_reading_edges
    listed = read_edges(request.sources, options, *how)
    if start.is_graph and bool(listed.sides) != bool(start.sides):
        kind = "bipartite" if start.sides else "not bipartite"
        flag = "bipartite" if start.sides else "bipartite=False"
        raise W2VError(f"the graph of `from_` is {kind}; use `{flag}`, or train a new model")
    # Generating the walks is slow, so check the memory first if the number of nodes is known.
    if not (request.min_count or request.vocabulary):
        nodes = min(len(listed.nodes), request.options.max_vocab or len(listed.nodes))
        require_room(settings, nodes, 1)
    if settings.hold_out_edges:
        hidden = hide_edges(listed, settings.hold_out_edges, settings)
        listener.tell(f"hid {len(hidden):,} edges for evaluate")
    walks = WalkedCorpus(
        listed, settings, request.threads, cache, slice(team.rank, None, team.size)
    )
    more = f"; {walks.graph.unused:,} more row(s) are duplicates, self-loops or of weight 0"
    listener.tell(f"{walks.graph.edges:,} edges{more if walks.graph.unused else ''}")
    return walks


def _agreed_reading(request: Request, team: Team) -> ReadingJob:
    """Detects the corpus options on the leading rank, so that all ranks read their shares alike."""
    reading, seen = request.reading, None
    if team.size == 1 or not reading.leeway:
        return reading
    if team.leads:
        with closing(file_texts(request.sources, reading, request.threads)) as files:
            seen = look_ahead(request.sources, files, reading)[1].remembered()
    return reading.split_like(team.broadcast(seen), leeway=None)


def _read_validation(request: Request, reading: ReadingJob, words: Words, cache: IdCache) -> None:
    whole = replace(reading, hold_out_last=False, before=None)
    corpus = CountedCorpus(request.validation, whole, request.threads, cache)
    if not corpus.counts.counts_of(words.stored.words).any():
        raise W2VError(
            f"`validate`: {request.validation[0].name} has none of the model's words; it is read "
            "with the options of the corpus"
        )
    corpus.renumber(words.stored.words)
