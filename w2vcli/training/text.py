"""Reads a run's corpus into the id cache, and chooses its words."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from w2vcli._native.text.words import release_free_memory
from w2vcli.config.reading import Reading
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.corpus.opening import file_texts
from w2vcli.corpus.sources.files import share_of, shareable_path
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.errors import W2VError
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.request import Request
from w2vcli.training.words import Words, choose_words


@dataclass(frozen=True)
class Text:
    """This rank's share of the corpus, as rows of the model."""

    cache: IdCache
    held_out: IdCache  # On the leader, this has any validation text.
    reading: Reading  # This has what was chosen from the start of the corpus.
    words: Words
    digests: list[int]  # There is one for each rank's share.
    walks: WalkedCorpus | None  # For a graph, this refills the cache in each epoch.


@contextmanager
def read(request: Request, listener: Listener, team: Team) -> Iterator[Text]:
    """Reads the corpus. Its caches last as long as the context."""
    sources, reading, threads = request.sources, request.reading, request.threads
    for source in sources if team.size > 1 else ():
        shareable_path(source)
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
        words = team.broadcast(choose_words(request, counts, corpus.period) if team.leads else None)
        listener.on_vocabulary(words.stored, words.tokens)
        if request.start.words:
            why = " that are too rare in this text, or past a limit" if words.left_out else ""
            listener.tell(
                f"added {words.added:,} new word(s), and left out {words.left_out:,}{why}"
            )
        digests = team.gather(corpus.renumber(words.stored.words))
        del corpus, counts
        if not walks:
            team.deal(cache)
        if request.validation and team.leads:
            _read_validation(request, reading, words, held_out)
        release_free_memory()
        yield Text(cache, held_out, reading, words, digests, walks)


def _walk(request: Request, cache: IdCache, listener: Listener, team: Team) -> WalkedCorpus:
    """Every rank reads the whole graph, and takes its turn at the walks."""
    share = slice(team.rank, None, team.size)
    how = request.settings, request.reading, request.threads
    walks = WalkedCorpus(request.sources, *how, cache, share, listener.on_reading)
    more = f"; {walks.graph.unused:,} more row(s) are repeats, loops or of weight 0"
    listener.tell(f"{walks.graph.edges:,} edges{more if walks.graph.unused else ''}")
    return walks


def _agreed_reading(request: Request, team: Team) -> Reading:
    """Has the leader look at the start of the whole corpus, which only its share may have."""
    reading, seen = request.reading, None
    if team.size == 1 or not reading.leeway:
        return reading
    if team.leads:
        with closing(file_texts(request.sources, reading, request.threads)) as files:
            seen = look_ahead(files, reading)[1].remembered()
    return reading.split_like(team.broadcast(seen), replace(reading.leeway, is_settled=True))


def _read_validation(request: Request, reading: Reading, words: Words, cache: IdCache) -> None:
    whole = replace(reading, hold_out_last=False, before=None)
    corpus = CountedCorpus(request.validation, whole, request.threads, cache)
    if not corpus.counts.counts_of(words.stored.words).any():
        raise W2VError(
            f"`validate`: {request.validation[0].name} has none of the model's words; it is read "
            "with the options of the corpus"
        )
    corpus.renumber(words.stored.words)
