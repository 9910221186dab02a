"""Detects phrases in a corpus, and joins their words into single tokens."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from w2vcli.api.shared.arguments import (
    CORPUS_OPTIONS,
    Path,
    WordList,
    documented,
    output_path,
    paths_among,
    words_of,
)
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.config import checks
from w2vcli.config.defaults import PHRASE_THRESHOLD
from w2vcli.config.run_options import MIN_COUNT
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.phrases.passes import Phrase, PhrasePass, join_phrases
from w2vcli.corpus.text.tokenizers import as_token
from w2vcli.errors import SettingsError
from w2vcli.files.outputs import check_outputs, write_files
from w2vcli.formats import phrase_table


@dataclass
class Pass:
    """The phrases that one pass of `phrases` found.

    Attributes:
        threshold: The score that a pair had to exceed in this pass.
        phrases: The phrases, the highest score first. Each has its two parts `first` and `second`,
            its `count` in the corpus, and its `score`. Its `joined` is the number of times that it
            was joined, which can be below `count` if the pair overlaps other phrases.
    """

    threshold: float
    phrases: list[Phrase]

    @property
    def joined(self) -> int:
        """The total number of places in the corpus at which this pass joined a pair."""
        return sum(phrase.joined for phrase in self.phrases)


@documented(CORPUS_OPTIONS)
def phrases(
    corpus: Corpus,
    output: Path | None = None,
    *,
    threshold: float | Iterable[float] = PHRASE_THRESHOLD,
    min_count: int = MIN_COUNT,
    scores: Path | None = None,
    connectors: WordList | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> list[Pass]:
    """Finds pairs of words that often occur together, and joins them, as in new_york.

    As in word2phrase, the score of the pair "a b" is
    `(count(a b) - min_count) * tokens / (count(a) * count(b))`.

    Args:
        output: The path to which the corpus is written with its phrases joined. By default the text
            is not written.
        threshold: Join the pairs whose score is above this. With several thresholds, each is one
            pass over the result of the previous pass, which finds longer phrases.
        min_count: Ignore words and pairs that occur fewer times than this.
        scores: The path of a table of the phrases to write. Pass that file as `train(phrases=...)`
            to join the same phrases during training.
        connectors: Words such as "of" that may stand inside a phrase, as in bank_of_america: a
            list, or the path of a file.

    Returns:
        A list with one `Pass` per threshold, each with `threshold`, `phrases` and `joined`.

    Raises:
        SettingsError: An argument is invalid, such as a negative or empty `threshold`.
        W2VError: An input is unreadable or malformed, or an output cannot be written.
    """
    checks.whole("min_count", min_count, 0)
    listed = threshold if isinstance(threshold, Iterable) else [threshold]
    if not (thresholds := [checks.amount("threshold", value) for value in listed]):
        raise SettingsError("`threshold` needs at least one number")
    given = GivenCorpus(corpus, options, threads, progress)
    reading = given.reading()
    joined, scores = output_path("output", output), output_path("scores", scores)
    check_outputs(paths_among(joined, scores), paths_among(connectors) + given.files)
    listed_words = [] if connectors is None else words_of(connectors, reading.decoding)
    within = [as_token(word, reading) for line in listed_words for word in line.split()]
    passes: list[Pass] = []

    def on_pass(finished: PhrasePass) -> None:
        passes.append(last := Pass(thresholds[len(passes)], finished.phrases()))
        given.status.line(
            f"pass {len(passes)}: joined {len(last.phrases):,} phrases, {last.joined:,} times"
        )

    text = join_phrases(given.found, reading, thresholds, min_count, given.threads, on_pass, within)
    tables = {  # The table is encoded lazily, because writing the text is what fills `passes`.
        path: phrase_table.encode(done.phrases for done in passes) for path in paths_among(scores)
    }
    if joined is None:
        deque(text, maxlen=0)  # Consume the text anyway, as that runs the passes and counts joins.
    write_files({**dict.fromkeys(paths_among(joined), text), **tables})
    return passes
