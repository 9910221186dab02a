from w2vcli import checks
from w2vcli.analysis.embedding import TextVectors
from w2vcli.api import arguments
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import asked, inputs, reading_from
from w2vcli.api.load import VectorsOrPath, vectors_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import thread_count
from w2vcli.api.vectors import WordVectors
from w2vcli.api.word_lists import examples
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.formats import save
from w2vcli.settings import ReadingKeywords


class Embedded(WordVectors):
    """A row for each record. The `words` are their ids, or else their numbers from 1."""

    def __init__(self, texts: TextVectors, empty: list[int]) -> None:
        super().__init__(texts, "the texts' vectors")
        self.empty = empty  # the rows that are zeros, for want of a known word

    @property
    def words(self) -> list[str]:
        if not isinstance(self._vectors.words, list):  # till now, numbers took no memory
            self._vectors.words = self._vectors.words[:]
        return self._vectors.words


@arguments.listing(ReadingKeywords)
def embed(
    model: VectorsOrPath,
    corpus: Corpus,
    output: Path | None = None,
    *,
    id: str | None = None,
    format: str | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> Embedded:
    """A vector for each line or record, which is read as the model's corpus was."""
    arguments.refuse_unknown(embed, options)
    checks.needs("format", format, "output", output)
    sources, status = sources_of(corpus, asked(options)), status_for(progress)
    targets = [save.Output.named(path, format) for path in paths_among(output)]
    if any(target.traits.whole_model for target in targets):
        raise SettingsError("texts' vectors make no model; write .npy, .parquet, .bin or .txt")
    save.check(targets, [], paths_among(model) + inputs(sources, options))
    loaded = vectors_from(model, **vars(asked(options).decoding))
    reading = reading_from({**options, "id": id, "by_record": True}, loaded._reading, sources)
    numbered = NumberedCorpus(sources, reading, thread_count(threads), status.reading)
    if not len(numbered):
        raise W2VError("the corpus is empty: it holds no records")
    if reading.paragraphs and "paragraphs" not in options and len(numbered) == 1:
        warn("the model reads by paragraphs, and this text is one; for lines, `paragraphs=False`")
    texts, empty = loaded._text_vectors(numbered)
    if id and (again := texts.duplicate_rows()):
        warn(
            f"{len(again):,} id(s) come again, and a reader of vectors keeps only the first: "
            + examples([texts.words[row] for row in again[:10]])
        )
    result = Embedded(texts, empty)
    for target in targets:
        status.update(f"writing {len(result):,} vectors")
        result._write(target)
        status.line(f"wrote {target.path}: {len(result):,} x {result.size}, {target.format}")
    status.clear()
    return result
