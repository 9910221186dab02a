"""What the library takes for a corpus and for an output. No argument is ignored."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import w2vcli
from tests.support import KEYWORDS, files_here, planted_text, sentences_of, write

pytestmark = pytest.mark.filterwarnings("ignore:the model may have seen", "ignore:.* the answers")
TEXTS = planted_text(200).splitlines()
FIELD = {"field": "text"}


def frame():
    return pd.DataFrame({"text": TEXTS})


CORPORA = {
    "Series": lambda: (frame().text.set_axis(np.arange(200.0)[::-1]), {}),
    "Index": lambda: (pd.Index(TEXTS), {}),
    "categories": lambda: (pd.Series(TEXTS, dtype="category"), {}),
    "values": lambda: (frame().text.values, {}),
    "array": lambda: (np.array(TEXTS), {}),
    "Polars Series": lambda: (pl.Series(TEXTS), {}),
    "Polars lists": lambda: (pl.Series(TEXTS).str.split(" "), {}),
    "Arrow array": lambda: (pa.chunked_array([TEXTS[:9], TEXTS[9:]]), {}),
    "Arrow lists": lambda: (pa.array(map(str.split, TEXTS)), {}),
    "lists": lambda: (map(str.split, TEXTS), {}),
    "frame": lambda: (frame(), FIELD),
    "frames": lambda: ([frame()[:9], pl.DataFrame({"text": TEXTS[9:]})], FIELD),
    "chunks": lambda: (pd.read_csv(io.StringIO(frame().to_csv()), chunksize=70), FIELD),
    "lazy frame": lambda: (pl.LazyFrame({"n": 1, "text": TEXTS}), FIELD),
    "batches": lambda: (pa.table({"text": TEXTS}).to_reader(70), FIELD),
}


@pytest.mark.parametrize("kind", CORPORA)
def test_everything_that_takes_texts_takes_every_kind(kind, model):
    model = w2vcli.load(model)
    calls = [
        lambda corpus, **how: w2vcli.train(corpus, **KEYWORDS, **how).matrix.tolist(),
        lambda corpus, **how: w2vcli.build_vocab(corpus, **how).words,
        lambda corpus, **how: w2vcli.phrases(corpus, os.devnull, threshold=1, **how),
        lambda corpus, **how: w2vcli.embed(model, corpus, **how).matrix.tolist(),
        lambda corpus, **how: model.embed(corpus, **how).tolist(),
        lambda corpus, **how: list(model.prediction_table(corpus, **how)),
        lambda corpus, **how: w2vcli.evaluate(
            model, corpus, keep_seen=True, allow_leak=True, **how
        ),
    ]
    file = write("c.txt", "\n".join(TEXTS))
    for call in calls:
        corpus, options = CORPORA[kind]()
        assert call(corpus, **options) == call(file)


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (None, {}, "got NoneType"),
        (7, {}, "got int"),
        (b"c.txt", {}, "got bytes"),
        ({"text": TEXTS}, {}, "got dict"),
        (io.StringIO("a b"), {}, "give its path.*got StringIO"),
        ([frame(), frame()], {}, "`field`.*text"),
        ([frame(), ["a"]], FIELD, "got list"),
        ([["a"], frame()], {}, "sentence 2"),
        (frame().text, FIELD, "`field` is for"),
        (frame().text, {"paragraphs": True}, "`paragraphs` is for"),
        (frame().text.str.split(), {"tokenize": "words"}, "taken as given"),
        (frame(), FIELD | {"include": "*.csv"}, "`include` is for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_corpus_is_refused(corpus, options, message):
    with pytest.raises(w2vcli.W2VError, match=message):
        w2vcli.train(corpus, **options)


def test_a_column_is_read_as_paths_only_if_each_cell_is_one():
    write("a.txt", "in the file")
    assert sentences_of(pd.Series(["a.txt", "b c"])) == [["a.txt"], ["b", "c"]]
    with pytest.warns(w2vcli.W2VWarning, match="names a file"):
        assert sentences_of(pd.Series(["a.txt"])) == [["in", "the", "file"]]


def test_a_missing_text_keeps_its_row(vectors):
    vectors = w2vcli.load(vectors)
    for texts in ([None, TEXTS[0], np.nan], pd.Series([None, TEXTS[0], None])):
        with pytest.warns(w2vcli.W2VWarning, match="2 of 3"):
            assert vectors.embed(texts).any(axis=1).tolist() == [False, True, False]


def test_embedding_a_text_takes_the_corpus_options(vectors):
    vectors = w2vcli.load(vectors)
    found = vectors.embed(TEXTS[0].upper().replace(" ", ";"), lowercase=True, separator=";")
    assert (found == vectors.embed(TEXTS[0])).all()


def test_sets_give_one_result_for_every_hash_seed():
    program = """import w2vcli
baskets = {frozenset(f"i{n * step % 23}" for step in range(1, 6)) for n in range(23)}
model = w2vcli.train(baskets, size=4, sample=0, min_count=1, reproducible=True)
print(model.matrix.tolist(), model.predict({"i1", "i2", "i3"}))"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


def writers(model, corpus):
    """Returns, for each argument that names an output, a call and whether it takes several."""
    word = w2vcli.load(model).words[0]
    return [
        (lambda path: w2vcli.export(model, path), True),
        (lambda path: w2vcli.load(model).save(path), True),
        (lambda path: w2vcli.cluster(model, path, classes=2), True),
        (lambda path: w2vcli.embed(model, corpus, path), True),
        (lambda path: w2vcli.build_vocab(corpus, path), True),
        (lambda path: w2vcli.compare(model, model, aligned=path), True),
        (lambda path: w2vcli.train(corpus, path, **KEYWORDS), True),
        (lambda path: w2vcli.train(corpus, log=path), False),
        (lambda path: w2vcli.train(corpus, checkpoint=path), False),
        (lambda path: w2vcli.phrases(corpus, path), False),
        (lambda path: w2vcli.phrases(corpus, "joined.txt", scores=path), False),
        (lambda path: w2vcli.compare(model, model, report=path), False),
        (lambda path: w2vcli.diagnose(model, corpus, report=path), False),
        (lambda path: w2vcli.plot(model, word, path), False),
    ]


def test_an_output_is_written_or_refused(model, corpus):
    for call, takes_several in writers(model, corpus):
        for wrong in (io.BytesIO(), True, 1, b"a.bin", ["a.bin", None]):
            with pytest.raises(w2vcli.SettingsError, match="path of a file to write; got"):
                call(wrong)
        if takes_several:
            call(["a.bin", "b.bin"])
            os.remove("a.bin")
            os.remove("b.bin")
        else:
            with pytest.raises(w2vcli.SettingsError, match="names one file"):
                call(["a.bin", "b.bin"])
        assert not files_here()


def test_an_argument_that_cannot_apply_is_refused(model):
    model = w2vcli.load(model)
    for call, message in (
        (lambda: model.prediction_table(id="user"), "`id` needs `corpus`"),
        (lambda: model.prediction_table(lowercase=True), "`lowercase` needs `corpus`"),
        (lambda: model.neighbor_table(n=0), "`n` must be"),
        (lambda: model.predict(frame()), "got DataFrame"),
        (lambda: model.select(frame()), "got DataFrame"),
        (lambda: model.neighbors(np.zeros(model.size)), "zeros"),
        (lambda: w2vcli.export(model, center="no"), "True or False"),
        (lambda: w2vcli.export(model.to_gensim()), "from_gensim; got KeyedVectors"),
        (lambda: w2vcli.from_gensim(model), "got TrainedModel"),
    ):
        with pytest.raises(w2vcli.W2VError, match=message):
            call()
