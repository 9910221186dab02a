"""Joins a corpus's frequent pairs of words."""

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
    """What one threshold has joined."""

    threshold: float
    phrases: list[Phrase]  # The best come first.

    @property
    def joined(self) -> int:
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
    """Writes the corpus with its frequent pairs joined, as new_york. Each threshold is a pass.

    Args:
        output: The path of the text to write. Without it, the phrases are only found.
        threshold: Join pairs that score above this. Give several for longer phrases.
        min_count: Ignore rarer words and pairs.
        scores: The path of a table to write, which the option `phrases` reads.
        connectors: Words such as "of" that may stand within a phrase: a list, or a file's path.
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
    tables = {  # These are generators, which run after the text has been written.
        path: phrase_table.encode(done.phrases for done in passes) for path in paths_among(scores)
    }
    if joined is None:
        deque(text, maxlen=0)  # Joining counts how often each phrase is used.
    write_files({**dict.fromkeys(paths_among(joined), text), **tables})
    return passes
