"""The 8-bit scan must give an exact search's answers, and single calls those of batches."""

import pickle
import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import w2vcli
from w2vcli._native.train import kernel
from w2vcli.analysis.queries import neighbors
from w2vcli.api.objects.word_vectors import WordVectors
from w2vcli.config.reading import Reading
from w2vcli.model import nearest
from w2vcli.model.vectors import Vectors


def hard_matrices():
    """Random rows, rows that are nearly alike, exact ties, one-hot rows, and extreme lengths."""
    chance = np.random.default_rng(0)
    for size in (1, 3, 50, 301):
        plain = chance.normal(size=(1500, size))
        yield plain
        yield 1 + plain / 300
        yield plain[chance.integers(20, size=1500)] * (np.arange(1500) % 7 > 0)[:, None]
        yield np.vstack([plain * np.geomspace(1, 1e-3, size), np.eye(size)])
        yield np.asfortranarray(plain * 10.0 ** chance.integers(-35, 35, size=(1500, 1)))


def vectors_of(matrix):
    return Vectors(list(map(str, range(len(matrix)))), matrix.astype(np.float32))


@pytest.mark.parametrize("name", kernel.available())
def test_codes_change_no_answer(name, monkeypatch):
    monkeypatch.setenv("W2V_KERNEL", name)
    for matrix in hard_matrices():
        answers = []
        for without_codes in (10**9, 0):
            monkeypatch.setattr(nearest, "QUERIES_WITHOUT_CODES", without_codes)
            vectors = vectors_of(matrix)
            asked = vectors.take(range(1, 1500, 71))
            tables = [
                list(neighbors.near_each(vectors, asked, n, ["5"], threads=2)) for n in (1, 40)
            ]
            answers.append((tables, neighbors.near_vector(vectors, vectors.matrix[1], 700)))
        assert answers[0] == answers[1]
        cosines = np.float64(vectors.unit()) @ vectors.unit()[1]
        expected = np.sort(np.delete(cosines, vectors.untrained))[::-1][:700]
        assert [score for _, score in answers[1][1]] == pytest.approx(expected, abs=1e-6)


def test_threads_may_share_the_rows_of_one_query(monkeypatch):
    vectors = vectors_of(next(hard_matrices()).repeat(9, axis=1))
    whole = [neighbors.near_vector(vectors, row, 30) for row in vectors.matrix[:8]]
    monkeypatch.setattr(neighbors, "PART_CELLS", 9 * 101)
    copy = pickle.loads(pickle.dumps(vectors))
    assert [neighbors.near_vector(copy, row, 30, threads=3) for row in copy.matrix[:8]] == whole


WORDS = [
    "new",
    "york",
    "new_york",
    "the",
    "école",
    "c++",
    "οδος",
    "don't",
    "7",
    "</s>",
    "中文",
    "a_b",
]
PIECES = [*WORDS, "New", "ÉCOLE", "e\u0301cole", "ΟΔΟΣ", "<b", "x>", "(the)", "7.0", "\ufeff", "zz"]
GAPS = [" "] * 8 + ["\n", "\r\n", "\0", "\t", ", ", "\xa0", ""]
READINGS = [
    {},
    {"tokenize": "words", "lowercase": True},
    {"tokenize": "prose", "lowercase": True, "paragraphs": True},
    {"unicode": "nfc", "phrases": (("new york",),), "exclude": ("the",)},
    {"separator": ","},
]


def embedded(vectors, texts, normalize):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = vectors.embed(texts, normalize=normalize)
    return rows.tobytes(), [str(one.message) for one in caught]


@pytest.mark.parametrize("options", READINGS, ids=str)
def test_short_texts_get_the_bits_and_the_warnings_of_a_corpus(options):
    chance, matrix = random.Random(0), np.random.default_rng(0).normal(size=(len(WORDS), 37))
    vectors = WordVectors(Vectors(WORDS, matrix.astype(np.float32), reading=Reading(**options)))

    def draw_text():
        pieces = chance.choices(
            PIECES + ["x" * 2000] * (chance.random() < 0.1), k=chance.choice([0, 2, 9, 40, 150])
        )
        return "".join(piece + chance.choice(GAPS) for piece in pieces)

    for _ in range(90):
        texts, normalize = (
            [draw_text() for _ in range(chance.choice([1, 3]))],
            chance.random() < 0.5,
        )
        given = texts[0] if len(texts) == 1 else texts
        # An iterator is always read as a corpus.
        assert embedded(vectors, given, normalize) == embedded(vectors, iter(texts), normalize), (
            texts
        )


def test_threads_embed_texts_with_shared_vectors_which_still_pickle(subword_model):
    vectors = w2vcli.load(subword_model)
    texts = [f"{word} {word}x {vectors.words[0]}" for word in vectors.words[:200]]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(vectors.embed, texts)), vectors.embed(iter(texts)))
    assert np.array_equal(
        pickle.loads(pickle.dumps(vectors)).embed(texts[0]), vectors.embed(texts[0])
    )
