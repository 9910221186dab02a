import numpy as np

from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.items import evaluation
from w2vcli.analysis.items.evaluation import Evaluation, Questions
from w2vcli.api import arguments
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import asked, reading_from
from w2vcli.api.load import VectorsOrPath, model_from
from w2vcli.api.predicting import known_rows
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads, thread_count
from w2vcli.arrays import Ids, Ints
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.errors import warn
from w2vcli.model import Model
from w2vcli.settings import ReadingKeywords

REPEATS_WARNING = 0.1


@arguments.listing(ReadingKeywords)
def evaluate(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    n: int = 10,
    keep_seen: bool = False,
    decay: float | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> Evaluation:
    """Asks for each sentence's last token, and scores the model beside two kinds of counting."""
    arguments.refuse_unknown(evaluate, options)
    sources, status = sources_of(corpus, asked(options)), status_for(progress)
    loaded, threads = model_from(model, "evaluate"), thread_count(threads)
    predictor = loaded._predictor(n, decay, keep_seen)
    reading = reading_from(options, loaded._reading, sources)
    numbered = NumberedCorpus(sources, reading, threads, status.reading)
    rows = known_rows(numbered, loaded.index)
    questions = Questions(numbered[0 : len(numbered)], len(rows))
    _warn_of_leaks(loaded._model, rows, questions.counts)
    with matrix_threads(1):
        result = evaluation.evaluate(predictor, questions, rows, threads, status.update)
    status.clear()
    if not keep_seen and result.repeats > REPEATS_WARNING * result.total:
        warn(
            f"{result.repeats / result.total:.0%} of the answers are in their history, and so "
            "cannot be found; if items may come again, use `keep_seen`"
        )
    return result


def _warn_of_leaks(model: Model, rows: Ids, counts: Ints) -> None:
    """The flag proves nothing if the model's own text went further than this corpus does."""
    expected, known = np.zeros(len(model.words), np.int64), rows != UNKNOWN
    expected[rows[known]] = counts[known]
    runs = model.vocabulary.counts.sum() // max(expected.sum(), 1)
    if not model.settings.hold_out_last:
        warn(
            "the model may have seen the answers, which would make its score too high; "
            "train it with `hold_out_last`, and so any model that it goes on from"
        )
    elif (model.vocabulary.counts != runs * expected).any():
        warn(
            "the model may have seen the answers: it held out last tokens, "
            "but its counts are not those of this corpus without them"
        )
