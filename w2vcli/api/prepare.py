from w2vcli.api import arguments
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import inputs, reading_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import thread_count
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.files.writing import check_outputs
from w2vcli.formats.vocabulary import write_vocabulary
from w2vcli.settings import MIN_COUNT, ReadingKeywords
from w2vcli.vocab import Vocabulary


@arguments.listing(ReadingKeywords)
def build_vocab(
    corpus: Corpus,
    output: Path | None = None,
    *,
    min_count: int = MIN_COUNT,
    max_vocab: int | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> Vocabulary:
    """A corpus's `words` and their `counts`, most frequent first."""
    arguments.refuse_unknown(build_vocab, options)
    arguments.check_cut(min_count, max_vocab)
    reading, threads = reading_from(options), thread_count(threads)
    sources, status = sources_of(corpus, reading), status_for(progress)
    check_outputs(paths_among(output), inputs(sources, options))
    counts = CountedCorpus(sources, reading, threads, on_progress=status.reading).counts
    vocabulary = counts.require_vocabulary(min_count, max_vocab)
    for path in paths_among(output):
        write_vocabulary(path, vocabulary)
    status.line(
        f"kept {len(vocabulary):,} of {len(counts.table):,} words, from {counts.tokens:,} tokens"
    )
    return vocabulary
