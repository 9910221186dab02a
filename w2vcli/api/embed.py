"""Makes a vector for each line, record or file of a corpus."""

from collections.abc import Sequence
from typing import Any

from w2vcli.analysis.queries.embedding import TextVectors, embed_corpus
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.word_vectors import WordVectors
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, Paths, documented, output_paths, paths_among
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.api.shared.writing import write_vectors
from w2vcli.config import checks
from w2vcli.corpus.given import Corpus
from w2vcli.errors import SettingsError, W2VError
from w2vcli.formats import save
from w2vcli.model.sif import SifWeighting


class Embedded(WordVectors):
    """The result of `embed`: a `WordVectors` with one row per document.

    Its `words` are the documents' names: ids, file paths, or numbers that count from 1.

    Attributes:
        empty: The rows that are all zeros because their document has no known word.
    """

    def __init__(self, texts: TextVectors, empty: list[int]) -> None:
        super().__init__(texts)
        self.empty = empty


@documented(CORPUS_OPTIONS)
def embed(
    model: VectorsOrPath,
    corpus: Corpus,
    output: Paths | None = None,
    *,
    id: str | None = None,
    documents: str | None = None,
    format: str | None = None,
    dtype: str | None = None,
    normalize: bool = False,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> Embedded:
    """Computes a vector for each document of a corpus.

    A document is a line of text, a record of a table, or a file in a folder or archive of plain
    text. Documents are tokenized as the model's training corpus was. `WordVectors.embed` describes
    how the vectors are computed, and is the simpler call for strings in memory.

    Args:
        model: A `WordVectors` or `TrainedModel`, or the path of a vector or model file.
        dtype: The number type in a .npy or .safetensors output: "float32" or "float16".

    Returns:
        An `Embedded`, which is a `WordVectors` whose `words` name the documents. Its `empty` lists
        the rows that are all zeros because their document has no known word.

    Raises:
        SettingsError: An argument is invalid, or `output` names a model format.
        W2VError: A file cannot be read or written, the corpus is empty, or two documents have the
            same id.
    """
    checks.needs("format", format, "output", output)
    checks.needs("dtype", dtype, "output", output)
    normalize = checks.flag("normalize", normalize or False)
    given = GivenCorpus(corpus, options, threads, progress)
    targets = save.Output.all_named(output_paths("output", output), format, dtype)
    if any(target.traits.whole_model or target.format == "model2vec" for target in targets):
        raise SettingsError(
            "the vectors of texts cannot be saved as a model; write .npy, .parquet, .bin or .txt"
        )
    save.check(targets, [], paths_among(model) + given.files)
    vectors = vectors_of(model, given.decoding)
    by_file = given.is_by_file(vectors, documents)
    if not len(indexed := given.indexed(vectors, id=id, by_file=by_file)):
        raise W2VError("the corpus is empty: it holds no records")
    if id:
        _refuse_repeated_ids(indexed.names, "make the ids unique, or leave `id` out")
    elif by_file:
        _refuse_repeated_ids(indexed.names, "name each file once")
    texts, empty = embed_corpus(SifWeighting(vectors), indexed, normalize)
    write_vectors(targets, texts, given.status)
    return Embedded(texts, empty)


def _refuse_repeated_ids(ids: Sequence[str], fix: str) -> None:
    first: dict[str, int] = {}
    for number, id in enumerate(ids, 1):
        if first.setdefault(id, number) != number:
            raise W2VError(
                f"records {first[id]:,} and {number:,} both have the id {id!r}, and a program that "
                f"loads the vectors would keep only one of the two; {fix}"
            )
