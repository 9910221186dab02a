"""Chooses a run's vocabulary, and refuses a corpus that has nothing to train on."""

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
    """A run's vocabulary, with its counts.

    Attributes:
        stored: The vocabulary that the model stores. In continued training, its counts include any
            earlier counts.
        sampled: The same words, with their counts in this run's corpus or vocabulary file.
            Subsampling uses these counts.
        tokens: The number of the corpus's tokens that are in the vocabulary.
        repeated: For each earlier word, how many of its uses in the corpus repeat earlier data.
        last_event: The time of the last event, if the corpus is a sorted event log.
        added: The number of words that continued training adds to the earlier vocabulary.
        left_out: The number of the corpus's distinct words that are not in the vocabulary.
        is_whole_graph: Whether the corpus replaces the earlier model's graph.
        is_addition: Whether the corpus has only the edges of a graph's new nodes.
    """

    stored: Vocabulary
    sampled: Vocabulary
    tokens: int
    repeated: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    last_event: EventTime | None = None
    added: int = 0
    left_out: int = 0
    is_whole_graph: bool = False
    is_addition: bool = False

    @property
    def noise(self) -> Vocabulary:
        """The counts from which the noise distribution is computed."""
        return self.stored if self.is_addition else self.sampled


def choose_words(
    request: Request,
    reading: ReadingJob,
    counts: Counts,
    period: Period | None = None,
    featured: Sequence[str] = (),
) -> Words:
    """Chooses the vocabulary. In continued training, the earlier words come first, in their order.

    Args:
        request: The checked options.
        reading: The options with which the corpus was read.
        counts: The word counts of the whole corpus.
        period: The span of time that the corpus covers, if the corpus is a sorted event log.
        featured: The tokens that have features. These tokens are kept even below `min_count`.

    Raises:
        W2VError: No word has a context, the vocabulary is too small or too large for training, the
            vocabulary has none of the corpus's words, or new words would change a Huffman tree.
    """
    _require_contexts(reading, counts)
    start, max_vocab = request.start, request.options.max_vocab
    if (text := request.vocabulary) is not None:
        if not text:
            noun = "node" if request.settings.graph else "word"
            raise W2VError(f"no {noun} of the vocabulary file reaches `min_count`; lower it")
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
        check_vocabulary(stored.words, counts, request.settings.graph)
    _check_size(request.settings, len(stored))
    left_out = np.count_nonzero(counts.table.counts()) - np.count_nonzero(text.counts)
    added = len(stored) - len(start.words)
    # `evaluate` trusts that the model knows nothing from after `last_event`. A vocabulary file's
    # counts may come from later events, so with such a file no time is recorded.
    last_event = period.last if period and request.vocabulary is None else None
    return Words(stored, text, tokens, repeated, last_event, added, int(left_out))


def _require_contexts(reading: ReadingJob, counts: Counts) -> None:
    if reading.hold_out_last and counts.tokens <= counts.lines:
        raise W2VError(
            "no sentence keeps two tokens once `hold_out_last` has removed its last token; "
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
    """Restores the spaces that a file has replaced by underscores.

    For example, whole_milk becomes "whole milk" if the corpus has only the form with the space.
    """
    if not (spaced := set(counts.spaced_words()).difference(words)):
        return words
    missing = compress(words, counts.counts_of(words) == 0)
    with_spaces = {underscored(word): word for word in sorted(spaced)}
    changes = {word: with_spaces[word] for word in missing if word in with_spaces}
    return [changes.get(word, word) for word in words]


def _with_tokens(
    text: Vocabulary, tokens: Sequence[str], counts: Counts, most: int | None
) -> Vocabulary:
    """Adds the missing `tokens` to the vocabulary, and keeps at most `most` words."""
    known = set(text.words)
    more = [token for token in dict.fromkeys(tokens) if token not in known]
    all_counts = np.append(text.counts, counts.counts_of(more))
    return Vocabulary(text.words + more, all_counts, text.lines).cut(0, most)


def _after_earlier_words(
    start: Start, words: list[str], counts: Counts, most: int | None
) -> Vocabulary:
    """Returns the earlier words in their order, then the new words, with this corpus's counts."""
    old = _with_spaces(list(start.words), counts)
    known = set(old)
    new = [word for word in words if word not in known][: most and max(0, most - len(old))]
    if start.freeze and not new:
        warn("`freeze` keeps every vector as it is, because nothing is added to the vocabulary")
    return Vocabulary(old + new, counts.counts_of(old + new), counts.lines)


def check_vocabulary(words: list[str], counts: Counts, is_graph: bool = False) -> None:
    """Checks that a vocabulary from another source matches the corpus, and warns of a poor match.

    A vocabulary that consists of the corpus's most frequent words always passes, however small it
    is. Any other vocabulary gets a warning if it misses over a quarter of the corpus's tokens.

    Args:
        words: The vocabulary.
        counts: The word counts of the corpus.
        is_graph: If True, the messages speak of nodes and walk steps.

    Raises:
        W2VError: The vocabulary has none of the corpus's words.
    """
    known = counts.counts_of(words)
    rarest = known.min()
    if rarest and (known > rarest).sum() == (counts.table.counts() > rarest).sum():
        return
    if is_graph:
        entries, uses = "the graph's nodes", "the walk steps"
        hint = "was it made from another graph?"
    else:
        entries, uses = "the corpus's words", "the corpus's tokens"
        hint = "was it made from other text, or with another `lowercase` or `tokenize`?"
    if not known.any():
        raise W2VError(f"the vocabulary has none of {entries}; {hint}")
    if (missed := 1 - known.sum() / counts.tokens) > MISSED_SHARE_WARNING:
        warn(f"the vocabulary misses {missed:.0%} of {uses}; {hint}")


def _check_size(settings: Settings, words: int) -> None:
    noun, data = ("node", "edges") if settings.graph else ("word", "text")
    if words < 2:
        raise W2VError(
            f"the vocabulary has one {noun}, and training needs two; "
            f"lower `min_count`, or give more {data}"
        )
    traits = settings.traits
    if words > (most := traits.most_words):
        other = ", or `objective='nce'`" if traits.dense else ""
        raise W2VError(
            f"`objective={settings.objective!r}` takes at most {most:,} {noun}s, and there are "
            f"{words:,}; use `max_vocab={most}`{other}"
        )


def require_room(settings: Settings, words: int, copies: float) -> None:
    """Raises W2VError unless `copies` of a model with this many `words` fit in memory."""
    smoothing = 2 * 4 * words * settings.size if settings.smooth else 0
    limits.require_memory(
        int(copies * model_bytes(settings, words)) + smoothing,
        f"{words:,} {'nodes' if settings.graph else 'words'} at `size={settings.size}`",
        "lower `size`, raise `min_count`, or use `max_vocab`",
    )
