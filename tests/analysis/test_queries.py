from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import w2vcli
from tests.support import model_in, refusal, w2v, w2v_json, write
from w2vcli.analysis.queries import neighbors
from w2vcli.cli.display import width
from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_vectors
from w2vcli.model.vectors import Vectors, normalize


@pytest.fixture
def oracle():
    """Noisy analogies, with some words in two letter cases. Written to v.bin."""
    random = np.random.default_rng(0)
    things, roles = random.normal(size=(60, 1, 12)), random.normal(size=(1, 5, 12))
    matrix = (things + roles + 0.6 * random.normal(size=(60, 5, 12))).reshape(-1, 12)
    words = [f"w{thing}_{role}" for thing in range(60) for role in range(5)]
    words += [word.upper() for word in words[::3]]
    matrix = np.vstack([matrix, matrix[::3] + 0.3 * random.normal(size=(100, 12))])
    order = random.permutation(400)
    save_vectors(Output.named("v.bin"), Vectors(words, matrix.astype(np.float32)).take(order))
    return KeyedVectors.load_word2vec_format("v.bin", binary=True)


def assert_ranking(results, expected):
    assert [result["word"] for result in results] == [word for word, _ in expected]
    assert [r["score"] for r in results] == pytest.approx([s for _, s in expected], abs=1e-4)


@pytest.mark.parametrize(("limit", "case_sensitive"), [(400, False), (330, False), (400, True)])
def test_the_analogy_score_is_gensims(oracle, limit, case_sensitive):
    random = np.random.default_rng(1)
    lines = []
    for number in range(900):
        (a, b), (x, y) = random.choice(62, 2, replace=False), random.choice(5, 2, replace=False)
        lines += [f": s{number}"] * (number % 300 == 0) + [f"w{a}_{x} W{a}_{y} w{b}_{x} w{b}_{y}"]
    write("q.txt", "\n".join(lines))
    options = ["--limit", limit, "--threads", 3] + ["--case-sensitive"] * case_sensitive
    ours = w2v_json("analogy", "v.bin", "--questions", "q.txt", *options)
    accuracy, sections = oracle.evaluate_word_analogies("q.txt", limit, not case_sensitive)
    assert 0.05 < ours["accuracy"] == accuracy < 0.95
    assert [(s["correct"], s["answered"]) for s in [*ours["sections"], ours]] == [
        (len(s["correct"]), len(s["correct"]) + len(s["incorrect"])) for s in sections
    ]
    assert (ours["total"], ours["limit"]) == (900, limit)


def test_single_analogies_are_gensims(oracle):
    a, b, c = query = ["w1_0", "w1_2", "w7_0"]
    for method, solve in (("add", oracle.most_similar), ("mul", oracle.most_similar_cosmul)):
        [answer] = w2v_json("analogy", "v.bin", *query, "-n", 5, "--method", method)
        assert answer["query"] == query
        assert_ranking(answer["results"], solve([b, c], [a], topn=5))


def test_scoring_by_multiplication_agrees_with_single_queries(oracle):
    lines = []
    for thing in range(59):
        a, b, c = f"w{thing}_0", f"w{thing}_1", f"w{thing + 1}_0"
        lines.append(f"{a} {b} {c} {oracle.most_similar_cosmul([b, c], [a], topn=1)[0][0]}\n")
    command = "analogy", "v.bin", "--questions", write("q", "".join(lines)), "--case-sensitive"
    assert w2v_json(*command, "--method", "mul")["accuracy"] == 1 > w2v_json(*command)["accuracy"]


def test_the_similarity_score_is_gensims(oracle):
    random = np.random.default_rng(2)
    pairs = random.integers(62, size=(200, 2))
    write("p.tsv", "".join(f"W{a}_0\tw{b}_1\t{random.integers(6)}\n" for a, b in pairs))
    ours = w2v_json("similarity", "v.bin", "--pairs", "p.tsv")
    pearson, spearman, unknown = oracle.evaluate_word_pairs("p.tsv")
    assert (ours["pearson"], ours["spearman"]) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
    assert 100 * (1 - ours["answered"] / ours["total"]) == pytest.approx(unknown) and unknown
    cosine = w2v_json("similarity", "v.bin", "w1_0", "w2_0")["cosine"]
    assert cosine == pytest.approx(oracle.similarity("w1_0", "w2_0"), abs=1e-6)


@pytest.mark.parametrize("count", [1, 3, 50, 5000])
@pytest.mark.parametrize("block", [1 << 23, 20_000])
def test_blocked_search_equals_a_full_sort(count, block, monkeypatch):
    monkeypatch.setattr(neighbors, "BATCH_SCORES", block)
    random = np.random.default_rng(0)
    matrix = normalize(random.normal(size=(3001, 8)).astype(np.float32))
    unit, queries = Vectors(list(map(str, range(3001))), matrix), list(range(0, 3001, 100))
    for pool in (None, random.permutation(3001)[:1500].tolist()):
        found = neighbors.near_each(unit.take(pool) if pool else unit, unit.take(queries), count)
        for query, ranking in zip(queries, found, strict=True):
            scores = matrix @ matrix[query]
            expected = np.sort(scores[[row for row in pool or range(3001) if row != query]])[::-1]
            assert [score for _, score in ranking] == pytest.approx(expected[:count], abs=1e-6)
            assert all(abs(scores[int(word)] - score) < 1e-6 for word, score in ranking)


def test_every_way_to_ask_for_neighbours(oracle):
    words = ["w1_1", "w2_1"]
    write("words.txt", "# two words\r\nW1_1\r\nw2_1\r\nunknown\r\n")
    for answers in (
        w2v_json("neighbors", "v.bin", *words, "unknown"),
        w2v_json("neighbors", "v.bin", stdin="w1_1\nunknown\n\nw2_1"),
    ):
        assert [answer["query"] for answer in answers] == [[word] for word in words]
        for word, answer in zip(words, answers, strict=True):
            assert_ranking(answer["results"], oracle.most_similar(word))
    listed = w2v("neighbors", "v.bin", "--words", "words.txt", "-n", 1)
    assert "found 2 of 3" in listed.err and len(listed.out.splitlines()) == 2

    table = w2v("neighbors", "v.bin", "--all", "--candidates", write("c.txt", "w3_1\nw4_2\n")).out
    rows = [line.split("\t") for line in table.splitlines()]
    assert len(rows) == 2 * 400 - 2 and {row[1] for row in rows} == {"w3_1", "w4_2"}
    assert float(rows[0][2]) == pytest.approx(oracle.similarity(*rows[0][:2]), abs=1e-5)


def test_an_unknown_word_gets_the_closest_spellings():
    write("v.txt", "monday 1 0\ntuesday 1 1\nparis 0 1\n")
    assert "closest spellings: monday" in refusal("neighbors", "v.txt", "mondy")
    assert "closest spellings: paris" in refusal("analogy", "v.txt", "monday", "PARIS", "tuesday")
    assert "answered 0 of 1" in refusal("analogy", "v.txt", stdin="too few\n")
    assert "answered 0 of 1" in refusal("analogy", "v.txt", "--questions", "-", stdin="a b c d\n")
    assert "answered 0 of 1" in refusal("similarity", "v.txt", "--pairs", "-", stdin="a b 1\n")


def test_a_zero_vector_never_gives_nan():
    write("v.txt", "zero 0 0\na 1 0\nb 0 1\nhuge 1e30 1e30\n")
    assert "has no neighbours" in refusal("neighbors", "v.txt", "zero")
    results = w2v_json("neighbors", "v.txt", "a")[0]["results"]
    assert [result["word"] for result in results] == ["huge", "b"]
    assert "'zero' is untrained" in refusal("similarity", "v.txt", "zero", "a")
    assert w2v_json("similarity", "v.txt", "huge", "a")["cosine"] == pytest.approx(0.5**0.5)
    for method in ("add", "mul"):
        assert "untrained" in refusal("analogy", "v.txt", "zero", "a", "b", "--method", method)
    assert "zero 0.0 0.0" in w2v("export", "v.txt", "--normalize", "-o", "-").out


def test_tables_stay_aligned_with_chinese():
    write("v.txt", "a 1 0\n北京大学 1 1\ncafe\u0301 1 2\n\x1b[2J 1 3\n")
    lines = w2v("neighbors", "v.txt", "a").out.splitlines()
    assert lines[0] == "北京大学  0.7071" and "\x1b" not in lines[2]
    assert {width(line) for line in lines} == {16}


def test_clusters_are_the_originals_k_means(oracle):
    matrix, labels = oracle.vectors.astype(np.float64), np.arange(400) % 7
    for _ in range(10):
        centres = np.array([matrix[labels == label].sum(axis=0) for label in range(7)])
        labels = (matrix @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)
    w2v("cluster", "v.bin", "--classes", 7, "-o", "classes.txt")
    expected = [f"{word} {label}" for word, label in zip(oracle.index_to_key, labels, strict=True)]
    assert Path("classes.txt").read_text().splitlines() == expected
    assert "too few" in refusal("cluster", "v.bin", "--classes", 401, "-o", "classes.txt")


def test_export_selects_and_transforms(model, vectors):
    def exported(*options):
        w2v("export", model, "-o", "out.bin", *options)
        return load("out.bin")

    whole = model_in(str(model))
    weights = whole.vocabulary.counts
    assert (exported("--matrix", "out").matrix == whole.outputs).all()
    assert (
        exported("--matrix", "sum", "--top", 5).matrix == (whole.inputs + whole.outputs)[:5]
    ).all()
    assert exported("--words", write("w.txt", "W3_1\nw0_0\nnone\n")).words == ["w3_1", "w0_0"]
    assert np.linalg.norm(exported("--normalize").matrix, axis=1) == pytest.approx(1)
    assert np.average(exported("--center").matrix, 0, weights) == pytest.approx(0, abs=1e-6)
    covariance = np.cov(exported("--whiten").matrix.T, aweights=weights, bias=True)
    assert covariance == pytest.approx(np.eye(24), abs=1e-3)
    assert np.isfinite(exported("--whiten", "--top", 2).matrix).all()
    assert "--matrix out" in refusal("export", vectors, "--matrix", "out", "-o", "out.bin")
    assert ".w2v" in refusal("export", vectors, "-o", "out.w2v")


def test_min_count_leaves_rare_words_out_of_the_answers(model, vectors):
    some = w2vcli.from_arrays([*"abcd"], [[1, 0], [1, 0.1], [1, 0.2], [1, 0.3]], [1, 9, 4, 5])
    assert [word for word, _ in some.neighbors("a", min_count=5)] == ["b", "d"]
    assert [near[0][0] for _, near in some.neighbor_table(min_count=5)] == [*"bddb"]
    assert [word for word, _ in some.neighbors("a", min_count=5, candidates=[*"cd"])] == ["d"]
    with pytest.raises(w2vcli.W2VError, match="leaves no word: the highest count is 9"):
        some.neighbors("a", min_count=10)
    [answer] = w2v_json("neighbors", model, "w0_0", "--min-count", 1000, "-n", 99)
    assert [near["word"][0] for near in answer["results"]] == ["r"] * 12
    assert "no counts" in refusal("neighbors", vectors, "w0_0", "w0_1", "--min-count", 5)


def test_a_pdf_has_no_type_3_font_and_is_the_same_each_time(vectors):
    w2v("plot", vectors, "w0_0", "-o", "map.pdf")
    with open("map.pdf", "rb") as file:
        pdf = file.read()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert w2vcli.plot(vectors, "w0_0", format="pdf").data == pdf and b"CreationDate" not in pdf
