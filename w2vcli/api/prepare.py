"""Prepares a corpus for training: counts its words, or joins its phrases."""

from collections.abc import Iterable
from dataclasses import dataclass

from w2vcli.api.shared.arguments import (
    Path,
    Paths,
    Unpack,
    WordList,
    check_cut,
    output_path,
    output_paths,
    paths_among,
    refuse_unknown,
    with_keywords,
    words_of,
)
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.parallel import thread_count
from w2vcli.config import checks
from w2vcli.config.reading import ReadingKeywords
from w2vcli.config.settings import MIN_COUNT, PHRASE_THRESHOLD
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.phrases.passes import Phrase, PhrasePass, join_phrases
from w2vcli.corpus.text.tokenizers import as_token
from w2vcli.errors import SettingsError, WrongKind
from w2vcli.files.outputs import check_outputs, write_files
from w2vcli.formats import phrase_table
from w2vcli.formats.save import check_word_lists
from w2vcli.formats.vocabulary import write_vocabulary
from w2vcli.model.vocabulary import Vocabulary


@with_keywords(ReadingKeywords)
def build_vocab(
    corpus: Corpus,
    output: Paths | None = None,
    *,
    min_count: int = MIN_COUNT,
    max_vocab: int | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> Vocabulary:
    """Returns a corpus's `words` and their `counts`, the most frequent first."""
    refuse_unknown(build_vocab, options)
    check_cut(min_count, max_vocab)
    status = status_for(progress)
    given = CorpusOptions(options, status.advise)
    reading = given.reading()
    threads = thread_count(threads)
    sources = given.sources(corpus)
    check_word_lists(paths := output_paths("output", output), given.input_files(sources))
    counts = CountedCorpus(sources, reading, threads, on_progress=status.reading).counts
    vocabulary = counts.require_vocabulary(min_count, max_vocab)
    for path in paths:
        write_vocabulary(path, vocabulary)
    status.line(
        f"kept {len(vocabulary):,} of {len(counts.table):,} words, from {counts.tokens:,} tokens"
    )
    return vocabulary


@dataclass
class Pass:
    threshold: float
    phrases: list[Phrase]  # The best come first.

    @property
    def joined(self) -> int:
        return sum(phrase.joined for phrase in self.phrases)


@with_keywords(ReadingKeywords)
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
    refuse_unknown(phrases, options)
    check_cut(min_count, None)
    listed = threshold if isinstance(threshold, Iterable) else [threshold]
    if not (thresholds := [checks.amount("threshold", value) for value in listed]):
        raise SettingsError("`threshold` needs at least one number")
    status = status_for(progress)
    given = CorpusOptions(options, status.advise)
    reading = given.reading()
    threads = thread_count(threads)
    sources = given.sources(corpus)
    if (joined := output_path("output", output)) is None:
        raise WrongKind("`output` is the path of a file to write", output)
    scores = output_path("scores", scores)
    check_outputs(paths_among(joined, scores), paths_among(connectors) + given.input_files(sources))
    listed_words = [] if connectors is None else words_of(connectors, reading.decoding)
    within = [as_token(word, reading) for line in listed_words for word in line.split()]
    passes: list[Pass] = []

    def on_pass(finished: PhrasePass) -> None:
        passes.append(last := Pass(thresholds[len(passes)], finished.phrases()))
        status.line(
            f"pass {len(passes)}: joined {len(last.phrases):,} phrases, {last.joined:,} times"
        )

    text = join_phrases(sources, reading, thresholds, min_count, threads, on_pass, within)
    tables = {  # These are generators, which run after the text has been written.
        path: phrase_table.encode(done.phrases for done in passes) for path in paths_among(scores)
    }
    write_files({joined: text, **tables})
    return passes
