"""Counts a corpus's words."""

from typing import Any

from w2vcli.api.shared.arguments import VOCABULARY_OPTIONS, Paths, documented, output_paths
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.config.run_options import MIN_COUNT, RunOptions
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.given import Corpus
from w2vcli.formats.save import check_word_lists
from w2vcli.formats.vocabulary import write_vocabulary
from w2vcli.model.vocabulary import Vocabulary


@documented(VOCABULARY_OPTIONS)
def build_vocab(
    corpus: Corpus,
    output: Paths | None = None,
    *,
    min_count: int = MIN_COUNT,
    max_vocab: int | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> Vocabulary:
    """Counts the words of a corpus, without training.

    Args:
        output: One or more paths to write, with a "word count" line for each word. By default
            nothing is written.
        min_count: Drop the words that occur fewer times than this.
        max_vocab: Keep only this many of the most frequent words.

    Returns:
        A `Vocabulary` with the `words` and their `counts`, the most frequent first. It can be
        passed to `train` as `vocab`.

    Raises:
        SettingsError: An option is out of range, or two options cannot be combined.
        W2VError: The corpus is unreadable or malformed, no word reaches `min_count`, or an output
            cannot be written.
    """
    RunOptions(min_count, max_vocab)  # The constructor validates both values.
    given = GivenCorpus(corpus, options, threads, progress)
    reading, status = given.reading(), given.status
    check_word_lists(paths := output_paths("output", output), given.files)
    counts = CountedCorpus(given.found, reading, given.threads, None, status.on_reading).counts
    vocabulary = counts.require_vocabulary(min_count, max_vocab)
    for path in paths:
        write_vocabulary(path, vocabulary)
    status.line(
        f"kept {len(vocabulary):,} of {len(counts.table):,} words, from {counts.tokens:,} tokens"
    )
    return vocabulary
