"""Chooses the words that a run trains, and refuses a corpus that cannot teach them anything."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from w2vcli.config.times import EventTime, Period
from w2vcli.corpus.counting import Counts
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import Model
from w2vcli.model.vocabulary import Vocabulary, underscored
from w2vcli.training.job import Growth, Job

MISSED_SHARE_WARNING = 0.25


@dataclass
class Words:
    stored: Vocabulary  # The model gets this vocabulary.
    sampled: Vocabulary  # Subsampling and noise follow these counts of the same words.
    tokens: int  # This many of the corpus's tokens are in the vocabulary.
    growth: Growth | None = None
    last_event: EventTime | None = None  # This is set if the corpus is a sorted log.


def choose_words(job: Job, counts: Counts, period: Period | None = None) -> Words:
    """`period` is given if the corpus is a sorted log."""
    if job.reading.hold_out_last and counts.tokens <= counts.lines:
        raise W2VError(
            "no sentence keeps two tokens once `hold_out_last` has taken its last; "
            "for a log with an event on each line, use `field` and `group_by`"
        )
    counts.require_text()
    if counts.tokens <= counts.lines and not job.reading.keep_blank_lines:
        raise W2VError(
            "every line holds one token, so no word has a context; "
            "put a sentence or session on each line, with spaces between its tokens, "
            "or use `separator=','` if commas separate them, or `group_by` for a log of events"
        )
    if job.vocabulary is not None:
        if not (text := job.vocabulary):
            raise W2VError("no word of the vocabulary file reaches `min_count`; lower it")
        text = Vocabulary(_with_spaces(text.words, counts), text.counts, text.lines)
    elif job.earlier is not None:
        text = counts.vocabulary(job.min_count)
    else:
        text = counts.require_vocabulary(job.min_count, job.max_vocab)
    stored, sampled = (text, text) if job.earlier is None else _extend(job, text, counts, period)
    tokens = int(counts.counts_of(stored.words).sum())
    if job.vocabulary is not None or not tokens:
        check_vocabulary(stored.words, counts)
    _check_size(job, len(stored))
    words = Words(stored, sampled, tokens, last_event=period.last if period else None)
    if job.earlier is not None:
        in_text = np.count_nonzero(counts.table.counts())
        left_out = in_text - np.count_nonzero(sampled.counts)
        words.growth = Growth(len(stored) - len(job.earlier.words), int(left_out))
    return words


def _with_spaces(words: list[str], counts: Counts) -> list[str]:
    """Restores the spaces that a file lost: it has whole_milk for the corpus's `whole milk`."""
    if not (spaced := set(counts.spaced_words()).difference(words)):
        return words
    missing = compress(words, counts.counts_of(words) == 0)
    with_spaces = {underscored(word): word for word in sorted(spaced)}
    changes = {word: with_spaces[word] for word in missing if word in with_spaces}
    return [changes.get(word, word) for word in words]


def _extend(
    job: Job, text: Vocabulary, counts: Counts, period: Period | None
) -> tuple[Vocabulary, Vocabulary]:
    """Returns the stored and the sampled vocabulary: the earlier words in order, then the new."""
    assert job.earlier is not None
    model = job.earlier if isinstance(job.earlier, Model) else None
    old = model.words if model else _with_spaces(job.earlier.words, counts)
    known = set(old)
    room = None if job.max_vocab is None else max(0, job.max_vocab - len(old))
    new = [word for word in text.words if word not in known][:room]
    if job.freeze and not new:
        warn("`freeze` keeps every vector as it is, because the text has no new words")
    words = old + new
    sampled = Vocabulary(words, counts.counts_of(words), counts.lines)
    if model is None:
        return sampled, sampled
    if model.settings.uses_tree:
        if new:
            raise W2VError(
                f"{len(new):,} new words, such as {new[0]!r}, would change the model's Huffman "
                f"tree; keep its words with `max_vocab={len(old)}`, or export it to .bin and "
                "go on from that"
            )
        return model.vocabulary, sampled  # The tree follows from these counts.
    # A log that goes back before the model's last event repeats what has been counted.
    is_repeat = period and model.last_event and period.first.precedes(model.last_event)
    combine = np.maximum if is_repeat else np.add
    total = combine(sampled.counts, np.pad(model.vocabulary.counts, (0, len(new))))
    return Vocabulary(words, total, int(combine(counts.lines, model.vocabulary.lines))), sampled


def check_vocabulary(words: list[str], counts: Counts) -> None:
    """Checks that the vocabulary fits the corpus.

    It always does if it is just the corpus's most frequent words, however few.
    """
    known = counts.counts_of(words)
    rarest = known.min()
    if not rarest or (known > rarest).sum() < (counts.table.counts() > rarest).sum():
        check_coverage(int(known.sum()), counts.tokens)


def check_coverage(known: int, tokens: int) -> None:
    cure = "was it made from other text, or with another `lowercase` or `tokenize`?"
    if not known:
        raise W2VError(f"the vocabulary has none of the corpus's words; {cure}")
    if (missed := 1 - known / tokens) > MISSED_SHARE_WARNING:
        warn(f"the vocabulary misses {missed:.0%} of the corpus's tokens; {cure}")


def _check_size(job: Job, words: int) -> None:
    if words < 2:
        raise W2VError(
            "the vocabulary has one word, and training needs two; "
            "lower `min_count`, or give more text"
        )
    traits = job.settings.traits
    if words > (most := traits.most_words):
        other = ", or `objective='nce'`" if traits.dense else ""
        raise W2VError(
            f"`objective={job.settings.objective!r}` takes at most {most:,} words, and there are "
            f"{words:,}; use `max_vocab={most}`{other}"
        )
