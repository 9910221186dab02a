import os
from collections.abc import Iterable
from dataclasses import dataclass

from w2vcli import checks
from w2vcli.api import arguments
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import inputs, reading_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import thread_count
from w2vcli.api.word_lists import WordList, words_of
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.corpus.phrases import Phrase, PhrasePass, join_phrases
from w2vcli.corpus.tokenizers import as_token
from w2vcli.errors import SettingsError
from w2vcli.files.writing import check_outputs, write_files
from w2vcli.formats import phrase_table
from w2vcli.settings import MIN_COUNT, PHRASE_THRESHOLD, ReadingKeywords


@dataclass
class Pass:
    threshold: float
    phrases: list[Phrase]  # best first

    @property
    def joined(self) -> int:
        return sum(phrase.joined for phrase in self.phrases)


@arguments.listing(ReadingKeywords)
def phrases(
    corpus: Corpus,
    output: Path,
    *,
    threshold: float | Iterable[float] = PHRASE_THRESHOLD,
    min_count: int = MIN_COUNT,
    scores: Path | None = None,
    connectors: WordList | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> list[Pass]:
    """Writes the corpus with its frequent pairs joined, as new_york. Each threshold is a pass."""
    arguments.refuse_unknown(phrases, options)
    arguments.check_cut(min_count, None)
    listed = threshold if isinstance(threshold, Iterable) else [threshold]
    if not (thresholds := [checks.amount("threshold", value) for value in listed]):
        raise SettingsError("`threshold` needs at least one number")
    reading, threads = reading_from(options), thread_count(threads)
    sources, status = sources_of(corpus, reading), status_for(progress)
    check_outputs(paths_among(output, scores), paths_among(connectors) + inputs(sources, options))
    listed_words = [] if connectors is None else words_of(connectors, reading.decoding)
    within = [as_token(word, reading) for line in listed_words for word in line.split()]
    passes: list[Pass] = []

    def on_pass(finished: PhrasePass) -> None:
        passes.append(last := Pass(thresholds[len(passes)], finished.phrases()))
        status.line(
            f"pass {len(passes)}: joined {len(last.phrases):,} phrases, {last.joined:,} times"
        )

    text = join_phrases(sources, reading, thresholds, min_count, threads, on_pass, within)
    tables = {  # read after the text
        path: phrase_table.encode(done.phrases for done in passes) for path in paths_among(scores)
    }
    write_files({os.fspath(output): text, **tables})
    return passes
