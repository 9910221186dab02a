"""Chooses the words that a run trains, and refuses a corpus that cannot teach them anything."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from w2vcli.basics.arrays import Ints
from w2vcli.config import limits
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.settings import Settings
from w2vcli.config.times import EventTime, Period
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.text.token_steps import excluded_tokens
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import model_bytes
from w2vcli.model.vocabulary import Vocabulary, underscored
from w2vcli.training.request import Request
from w2vcli.training.start import Start

MISSED_SHARE_WARNING = 0.25


@dataclass
class Words:
    """The words that a run trains."""

    stored: Vocabulary  # The model gets this vocabulary.
    sampled: Vocabulary  # Subsampling follows these counts of the same words, which are the text's.
    tokens: int  # This many of the corpus's tokens are in the vocabulary.
    # Earlier training has already seen this many of each earlier word's uses in the corpus.
    repeated: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    last_event: EventTime | None = None  # This is set if the corpus is a sorted log.
    added: int = 0  # A run that goes on from earlier vectors has added this many words,
    left_out: int = 0  # and has left out this many of the corpus's.
    line_length: float = 1  # This is the corpus's mean number of ids in a line, with its end.
    is_whole_graph: bool = False  # The corpus replaces the graph that the run continues from.
    is_addition: bool = False  # The corpus has only the new edges of a graph.

    @property
    def noise(self) -> Vocabulary:
        """Noise follows these counts."""
        return self.stored if self.is_addition else self.sampled


def choose_words(
    request: Request,
    reading: ReadingJob,
    counts: Counts,
    period: Period | None = None,
    featured: Sequence[str] = (),
) -> Words:
    """`period` is given if the corpus is a sorted log. A `featured` token is kept, however rare."""
    _require_contexts(reading, counts)
    start, max_vocab = request.start, request.options.max_vocab
    if (text := request.vocabulary) is not None:
        if not text:
            raise W2VError("no word of the vocabulary file reaches `min_count`; lower it")
        text = Vocabulary(_with_spaces(text.words, counts), text.counts, text.lines)
        text = text.without(set(excluded_tokens(reading)))
    elif start.words or featured:
        text = counts.vocabulary(request.min_count)
    else:
        text = counts.require_vocabulary(request.min_count, max_vocab)
    if featured:
        text = _with_tokens(text, featured, counts, None if start.words else max_vocab)
    if start.words:
        text = _after_earlier_words(start, text.words, counts, max_vocab)
    repeated = start.repeated_counts(text, period)
    stored = start.stored_counts(text, repeated)
    tokens = int(counts.counts_of(stored.words).sum())
    if request.vocabulary is not None or not tokens:
        check_vocabulary(stored.words, counts)
    _check_size(request.settings, len(stored))
    left_out = np.count_nonzero(counts.table.counts()) - np.count_nonzero(text.counts)
    added = len(stored) - len(start.words)
    # A vocabulary file's counts may come from later events.
    last_event = period.last if period and request.vocabulary is None else None
    line_length = 1 + counts.tokens / max(counts.lines, 1)
    return Words(stored, text, tokens, repeated, last_event, added, int(left_out), line_length)


def _require_contexts(reading: ReadingJob, counts: Counts) -> None:
    if reading.hold_out_last and counts.tokens <= counts.lines:
        raise W2VError(
            "no sentence keeps two tokens once `hold_out_last` has taken its last; "
            "for a log with an event on each line, use `field` and `group_by`"
        )
    counts.require_text()
    if counts.tokens <= counts.lines and not reading.keep_blank_lines:
        raise W2VError(
            "every line holds one token, so no word has a context; "
            "put a sentence or session on each line, with spaces between its tokens, "
            "or use `separator=','` if commas separate them, or `group_by` for a log of events"
        )


def _with_spaces(words: list[str], counts: Counts) -> list[str]:
    """Restores the spaces that a file lost: it has whole_milk for the corpus's `whole milk`."""
    if not (spaced := set(counts.spaced_words()).difference(words)):
        return words
    missing = compress(words, counts.counts_of(words) == 0)
    with_spaces = {underscored(word): word for word in sorted(spaced)}
    changes = {word: with_spaces[word] for word in missing if word in with_spaces}
    return [changes.get(word, word) for word in words]


def _with_tokens(
    text: Vocabulary, tokens: Sequence[str], counts: Counts, most: int | None
) -> Vocabulary:
    known = set(text.words)
    more = [token for token in dict.fromkeys(tokens) if token not in known]
    all_counts = np.append(text.counts, counts.counts_of(more))
    return Vocabulary(text.words + more, all_counts, text.lines).cut(0, most)


def _after_earlier_words(
    start: Start, words: list[str], counts: Counts, most: int | None
) -> Vocabulary:
    """Returns the earlier words in their order, and then the new ones, with this text's counts."""
    old = _with_spaces(list(start.words), counts)
    known = set(old)
    new = [word for word in words if word not in known][: most and max(0, most - len(old))]
    if start.freeze and not new:
        warn("`freeze` keeps every vector as it is, because the corpus has no new words or nodes")
    return Vocabulary(old + new, counts.counts_of(old + new), counts.lines)


def check_vocabulary(words: list[str], counts: Counts) -> None:
    """Checks that the vocabulary fits the corpus.

    It always does if it is just the corpus's most frequent words, however few.
    """
    known = counts.counts_of(words)
    rarest = known.min()
    if rarest and (known > rarest).sum() == (counts.table.counts() > rarest).sum():
        return
    cure = "was it made from other text, or with another `lowercase` or `tokenize`?"
    if not known.any():
        raise W2VError(f"the vocabulary has none of the corpus's words; {cure}")
    if (missed := 1 - known.sum() / counts.tokens) > MISSED_SHARE_WARNING:
        warn(f"the vocabulary misses {missed:.0%} of the corpus's tokens; {cure}")


def _check_size(settings: Settings, words: int) -> None:
    if words < 2:
        raise W2VError(
            "the vocabulary has one word, and training needs two; "
            "lower `min_count`, or give more text"
        )
    traits = settings.traits
    if words > (most := traits.most_words):
        other = ", or `objective='nce'`" if traits.dense else ""
        raise W2VError(
            f"`objective={settings.objective!r}` takes at most {most:,} words, and there are "
            f"{words:,}; use `max_vocab={most}`{other}"
        )


def require_room(settings: Settings, words: int, copies: float) -> None:
    """Refuses a model unless the memory has room for this many copies of it."""
    smoothing = 2 * 4 * words * settings.size if settings.smooth else 0
    limits.require_memory(
        int(copies * model_bytes(settings, words)) + smoothing,
        f"{words:,} {'nodes' if settings.graph else 'words'} at `size={settings.size}`",
        "lower `size`, raise `min_count`, or use `max_vocab`",
    )
