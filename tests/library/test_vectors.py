"""What vectors and models answer in Python."""

import json
import multiprocessing
import pickle
import random
import shutil
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from threadpoolctl import threadpool_info, threadpool_limits

import w2vcli
from tests.support import KEYWORDS, w2v, w2v_json, write


def ranking(answer, key="results"):
    return [(result["word"], result["score"]) for result in answer[key]]


def test_the_habits_of_a_mapping(vectors):
    ours, theirs = w2vcli.load(vectors), KeyedVectors.load_word2vec_format(vectors, binary=True)
    assert ours.words == list(ours) == theirs.index_to_key and (len(ours), ours.size) == (96, 24)
    assert (ours.matrix == theirs.vectors).all() and ours.index == theirs.key_to_index
    assert ours["w1_1"].tolist() == theirs["w1_1"].tolist()
    assert ours[["w1_1", "t0_0"]].tolist() == theirs[["w1_1", "t0_0"]].tolist()
    assert "w1_1" in ours and "w1_" not in ours and None not in ours
    assert repr(ours) == "<WordVectors: 96 words, size 24>"
    with pytest.raises(KeyError, match=r"^'w1_' is not in the vocabulary; closest.*w1_") as error:
        ours["w1_"]
    assert isinstance(error.value, w2vcli.W2VError)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


def test_queries_are_the_commands(model, questions):
    loaded = w2vcli.load(model)
    assert loaded.neighbors("w0_0", n=3) == ranking(
        w2v_json("neighbors", model, "w0_0", "-n", 3)[0]
    )
    asked = "w0_0", "w0_1", "w1_0"
    assert loaded.analogy(*asked) == ranking(w2v_json("analogy", model, *asked)[0])
    assert loaded.analogy(*asked, n=1)[0][0] == "w1_1"
    pair = w2v_json("similarity", model, "w0_0", "t0_0")
    assert loaded.similarity("w0_0", "t0_0") == pair["cosine"]
    assert loaded.estimate("w0_0", "t0_0") == (pair["pmi"], pair["conditional"])
    [both] = w2v_json("paraphrase", model, "t0_0", "r0_0")
    assert loaded.paraphrase("t0_0", "r0_0") == (ranking(both), ranking(both, "sum"))
    score = w2v_json("analogy", model, "--questions", questions)
    assert loaded.score_analogies(questions).accuracy == score["accuracy"] > 0.9
    assert w2vcli.info(loaded) == w2vcli.info(model) == w2v_json("info", model)


def test_files_are_the_commands(model, corpus):
    loaded = w2vcli.load(model)
    lines = [line.split() for line in corpus.read_text().splitlines()]
    for command, call in (
        (
            ["export", model, "--whiten", "--matrix", "sum", "--top", 50, "-o"],
            lambda path: w2vcli.export(loaded, path, whiten=True, matrix="sum", top=50),
        ),
        (
            ["cluster", model, "--classes", 4, "-o"],
            lambda path: w2vcli.cluster(loaded, path, classes=4),
        ),
        (["plot", model, "w0_0", "-o"], lambda path: w2vcli.plot(loaded, "w0_0", path)),
        (
            ["diagnose", model, corpus, "--report"],
            lambda path: w2vcli.diagnose(loaded, lines, report=path),
        ),
        (
            ["phrases", corpus, "--threshold", 5, "--threshold", 2, "-o"],
            lambda path: w2vcli.phrases(lines, path, threshold=[5, 2]),
        ),
    ):
        suffix = ".svg" if command[0] == "plot" else ".txt"
        w2v(*command, theirs := Path(f"theirs{suffix}"))
        call(ours := Path(f"ours{suffix}"))
        assert ours.read_bytes() == theirs.read_bytes(), command[0]


def test_neighbours_of_a_vector_and_among_candidates():
    vectors = w2vcli.from_arrays(["a", "b", 3, "d"], [[2, 0], [4, 3], [0, 1], [-1, 0]])
    assert vectors.neighbors(np.array([0, 5]), 2) == [("3", 1), ("b", pytest.approx(0.6))]
    assert vectors.neighbors("a", candidates=["a", 3, "d"]) == [("3", 0), ("d", -1)]
    assert dict(vectors.neighbor_table(["d", 3], 1, candidates=["a"])) == {
        "d": [("a", -1)],
        "3": [("a", 0)],
    }


@pytest.mark.parametrize("scale", [1e-44, 1e-20, 1e20, 7e37])
def test_cosines_hold_at_any_length(scale):
    vectors = w2vcli.from_arrays("ab", [[1, 1, 0], [4 * scale, 4 * scale, 0]])
    assert vectors.neighbors("a") == [("b", pytest.approx(1))]


@pytest.mark.parametrize("source", ["trained", "model", "vectors"])
def test_nothing_changes_the_vectors(source, corpus, questions, request):
    trained = source == "trained"
    path = None if trained else request.getfixturevalue(source)
    vectors = w2vcli.train(corpus, **KEYWORDS) if trained else w2vcli.load(path)
    before = vectors.matrix.copy()
    vectors.neighbors("w0_0"), vectors.analogy("w0_0", "w0_1", "w1_0", method="mul")
    vectors.similarity("w0_0", "w0_1"), vectors.score_analogies(questions)
    list(vectors.neighbor_table()), w2vcli.cluster(vectors, classes=3)
    unit = w2vcli.export(vectors, center=True, normalize=True)
    vectors["w0_0"][:] = vectors.to_gensim().vectors[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        vectors.matrix[0] = 0
    assert (vectors.matrix == before).all()
    assert np.linalg.norm(unit.matrix, axis=1) == pytest.approx(1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_model_is_mapped_and_outlives_its_file(model):
    loaded = w2vcli.load(shutil.copy(model, "m.w2v"))
    maps = Path("/proc/self/maps").read_text().splitlines()
    [line] = [line for line in maps if line.endswith(str(Path("m.w2v").resolve()))]
    start, stop = (int(edge, 16) for edge in line.split()[0].split("-"))
    assert start <= loaded.matrix.ctypes.data < stop
    loaded.save("m.w2v")
    loaded.save("copy.w2v.gz")
    assert Path("m.w2v").read_bytes() == model.read_bytes()
    assert w2vcli.load("copy.w2v.gz").estimate("w0_0", "t0_0") == loaded.estimate("w0_0", "t0_0")


def test_a_model_that_cannot_be_mapped_is_read(model, monkeypatch):
    expected = w2vcli.load(model).estimate("w0_0", "t0_0")
    monkeypatch.setattr("mmap.mmap", mock.Mock(side_effect=OSError("No such device")))
    assert w2vcli.load(model).estimate("w0_0", "t0_0") == pytest.approx(expected)


def test_a_query_is_read_as_the_corpus_was():
    write("c.txt", "The Soviet union, the Soviet army.\n" * 50)
    model = w2vcli.train("c.txt", "m.w2v", lowercase=True, tokenize="words", **KEYWORDS)
    assert model.neighbors("Soviet") == model.neighbors("soviet") and "Soviet" not in model
    assert w2v("neighbors", "m.w2v", "Soviet").out == w2v("neighbors", "m.w2v", "soviet").out
    with pytest.raises(KeyError):
        w2vcli.train("c.txt", **KEYWORDS)["SOVIET"]


def test_vectors_and_models_pickle(model, vectors):
    for loaded in (w2vcli.load(model), w2vcli.load(vectors)):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.map(loaded.neighbors, ["w0_0"]) == [loaded.neighbors("w0_0")]
    pickle.loads(pickle.dumps(w2vcli.load(model))).save("m.w2v")
    assert Path("m.w2v").read_bytes() == model.read_bytes()


def test_to_and_from_gensim(model, vectors):
    ours = w2vcli.load(model)
    theirs = ours.to_gensim()
    assert dict(theirs.most_similar("w0_0")) == pytest.approx(dict(ours.neighbors("w0_0")))
    assert theirs.get_vecattr("w0_0", "count") == ours.counts[ours.index["w0_0"]]
    back = w2vcli.from_gensim(theirs)
    assert back.words == ours.words and (back.matrix == ours.matrix).all()
    assert (back.counts == ours.counts).all()
    uncounted = KeyedVectors.load_word2vec_format(vectors, binary=True)
    assert w2vcli.from_gensim(uncounted).counts is None
    trained = Word2Vec([[10, 20, 10]] * 9, vector_size=4, workers=1)
    assert w2vcli.from_gensim(trained)["20"].tolist() == trained.wv[20].tolist()


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        ("ab", [[1, 2]], "a row each"),
        ("aa", [[1], [2]], "row 2: the word 'a' occurs twice"),
        (["a\nb"], [[1]], "line feed"),
        ("a", [[np.nan]], "NaN"),
        ("ab", [[1, 2], [3]], "`matrix` must hold only numbers, in rows of the same length"),
        ("ab", [[1], ["x"]], "`matrix` must hold only numbers.*'x'"),
    ],
)
def test_arrays_are_checked(words, matrix, message):
    with pytest.raises(w2vcli.W2VError, match=message):
        w2vcli.from_arrays(words, matrix)


@pytest.mark.parametrize("counts", [[1, [2, 3]], [1, "x"], [1, None], [1, 2**70]], ids=str)
def test_counts_that_are_not_whole_numbers_are_refused(counts):
    with pytest.raises(w2vcli.W2VError, match="`counts` must be a list of whole numbers"):
        w2vcli.from_arrays(["a", "b"], [[1], [2]], counts)


def test_vectors_cannot_be_changed_through_their_attributes(model):
    model = w2vcli.load(model)
    assert model.index[model.words[1]] == 1
    for vectors in (model, pickle.loads(pickle.dumps(model))):
        for change in (
            vectors.words.sort,
            partial(random.shuffle, vectors.words),
            vectors.index.clear,
            vectors.counts.sort,
        ):
            with pytest.raises((TypeError, ValueError), match=r"read-only|cannot be changed"):
                change()
    assert json.loads(json.dumps([model.words, model.index])) == [model.words, model.index]


def test_gensims_added_vectors_come_without_counts(model):
    keyed = w2vcli.load(model).to_gensim()
    keyed.add_vectors(["added"], np.ones((1, keyed.vector_size)))
    vectors = w2vcli.from_gensim(keyed)
    assert vectors.counts is None and vectors["added"].min() == 1


def test_an_unknown_id_is_offered_no_spellings():
    with pytest.raises(w2vcli.UnknownWord, match=r"vocabulary$"):
        w2vcli.from_arrays([1007, 1008], np.eye(2)).neighbors(1009)


def test_a_table_limits_numpy_only_while_it_computes(model):
    def blas_threads():
        return [pool["num_threads"] for pool in threadpool_info()]

    model = w2vcli.load(model)
    with threadpool_limits(2):
        before = blas_threads()
        for table in (model.prediction_table(threads=2), model.neighbor_table(threads=1)):
            next(table)
            assert blas_threads() == before


def test_a_thread_never_gets_the_candidates_of_another():
    class Interrupted(w2vcli.WordVectors):
        """Each look at the cache is followed by another thread's write to it."""

        def __getattribute__(self, name):
            value = super().__getattribute__(name)
            if name == "_frequent" and value:
                self._frequent = 1, self._vectors
            return value

    plain = w2vcli.from_arrays("abc", np.eye(3), [9, 5, 1])
    vectors = Interrupted(plain._vectors)
    assert [len(vectors.neighbors("a", min_count=5)) for _ in range(2)] == [1, 1]


def test_a_matrix_in_column_order_gives_the_same_answers():
    words, matrix = list(map(str, range(50))), np.random.default_rng(0).normal(size=(50, 7))
    by_row, by_column = (w2vcli.from_arrays(words, np.array(matrix, order=o)) for o in "CF")
    assert w2vcli.cluster(by_column, classes=4) == w2vcli.cluster(by_row, classes=4)
    assert by_column.neighbors("1") == by_row.neighbors("1")


def test_the_verdict_of_compare_mentions_a_control_only_if_there_is_one():
    random, words = np.random.default_rng(0), [f"w{n}" for n in range(100)]
    a, b, control = (w2vcli.from_arrays(words, random.normal(size=(100, 8))) for _ in range(3))
    plain = w2vcli.compare(a, b, threads=1).verdict
    assert "control" not in plain and "seed" not in plain and "w2v contrast" in plain
    assert "second seed" in w2vcli.compare(a, b, control=control, threads=1).verdict
