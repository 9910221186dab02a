"""predict, held to the model's own matrices."""

import csv
import io
import pickle

import faiss
import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, OBJECTIVES, as_text, refusal, sessions, w2v, w2v_json, write
from w2vcli.analysis.recommend import by_model

SESSIONS = list(sessions())


@pytest.fixture(scope="module")
def items(shared):
    w2vcli.train(SESSIONS, shared / "items.w2v", skip_gram=True, **KEYWORDS | {"iter": 10})
    return shared / "items.w2v"


def names(ranking):
    return [word for word, _ in ranking]


def expected(model, history, decay):
    inner, rows = model._model, [model.index[word] for word in history]
    weights = decay ** np.arange(len(rows))[::-1]
    scores = np.exp(inner.outputs @ np.average(inner.inputs[rows], 0, weights))
    scores *= model.counts**0.75
    return dict(zip(model.words, scores / scores.sum(), strict=True))


@pytest.mark.parametrize("tile", [7, 1 << 18])
@pytest.mark.parametrize(("fixed_window", "decay"), [(False, 0.4), (True, 1.0)])
def test_the_score_is_the_probability_from_a_fading_mean(fixed_window, decay, tile, monkeypatch):
    monkeypatch.setattr(by_model, "SLAB_SCORES", tile)
    model, history = (
        w2vcli.train(SESSIONS, fixed_window=fixed_window, **KEYWORDS),
        ["i9", "i3", "i9", "i4"],
    )
    right = expected(model, history, decay)
    assert dict(model.predict(history, n=999, keep_seen=True)) == pytest.approx(right, rel=1e-4)
    unseen = [word for word in sorted(right, key=right.get, reverse=True) if word not in history]
    assert names(model.predict(*history)) == unseen[:10]
    assert names(model.predict(history, candidates=[*unseen[20:23], "i9"])) == unseen[20:23]
    assert model.predict(history, decay=0, keep_seen=True) == model.predict("i4", keep_seen=True)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_objective_predicts_by_its_own_estimate(objective):
    model = w2vcli.train(SESSIONS, objective=objective, window=1, **KEYWORDS | {"iter": 10})
    found = model.predict("i5", n=6)
    assert {"i4", "i6"} <= set(names(found))
    for word, score in found:
        assert score == pytest.approx(model.estimate("i5", word).conditional, rel=1e-4)
    table = {row.id: row.results for row in model.prediction_table(n=6, threads=3)}
    assert list(table) == model.words and dict(table["i5"]) == pytest.approx(dict(found), rel=1e-4)


def test_the_number_of_answers_may_follow_the_history():
    lines = [[int(item[1:]) for item in line] for line in SESSIONS]
    model = w2vcli.train(lines, **KEYWORDS)
    assert model.predict(["1", "5"], 3) == model.predict([1, 5], 3) == model.predict(1, 5, n=3)
    assert model.predict("1", 3) == model.predict(1, n=3)
    assert model.predict(1, 3) == model.predict([1, 3]) and len(model.predict(1, 3)) == 10
    assert len(next(model.prediction_table(lines, 3)).results) == 3


def test_unknown_items_are_skipped_and_reported(items):
    done = w2v("predict", items, "i1", "nothing", "i2")
    assert done.out == w2v("predict", items, "i1", "i2").out and "'nothing'" in done.err
    assert "'nothing' is not in the vocabulary" in refusal("predict", items, "nothing")
    answers = w2v_json("predict", items, "-n", 2, stdin="i1 i2\nnothing\ni3\n")
    assert [answer["query"] for answer in answers] == [["i1", "i2"], ["i3"]]
    assert answers[0]["results"][0]["word"] == done.out.split()[0]


def test_a_table_keeps_the_numbers_of_its_lines(items):
    write("a.txt", "i1 i2\n\nnothing\n"), write("b.txt", "i3 </s> nothing i4")
    done, model = w2v("predict", items, "--corpus", "a.txt", "b.txt", "-n", 2), w2vcli.load(items)
    best = {"1": model.predict("i1", "i2", n=2), "4": model.predict("i3", "i4", n=2)}
    rows = list(csv.reader(io.StringIO(done.out), delimiter="\t"))
    assert [row[:2] for row in rows] == [[id, word] for id in best for word in names(best[id])]
    assert float(rows[0][2]) == pytest.approx(best["1"][0][1], rel=1e-4)
    assert "3 of 7 tokens" in done.err and "1 of 3 histories" in done.err


def test_a_table_names_users_and_records():
    events = [(f"u {u}", f"{item} x") for u, line in enumerate(SESSIONS) for item in line]
    pd.DataFrame(events, columns=["user", "item"]).to_csv("log.csv", index=False)
    model = w2vcli.train("log.csv", "m.w2v", field="item", group_by="user", **KEYWORDS)
    answers = w2v_json("predict", "m.w2v", "--corpus", "log.csv", "-q")
    assert [answer["id"] for answer in answers] == [f"u {u}" for u in range(len(SESSIONS))]
    assert answers[7]["query"] == [f"{item} x" for item in SESSIONS[7]]
    assert [r["word"] for r in answers[7]["results"]] == names(model.predict(answers[7]["query"]))
    typed = w2v_json("predict", "m.w2v", stdin="i1 x\ni1 x\ti2 x\n")
    assert [answer["query"] for answer in typed] == [["i1 x"], ["i1 x", "i2 x"]]
    carts = pd.DataFrame({"cart": ["007", "b"], "items": [["i1 x"], ["i2 x", "i3 x"]]})
    assert [row.id for row in model.prediction_table(carts, field="items", id="cart")] == [
        "007",
        "b",
    ]


def test_plain_vectors_cannot_predict(vectors):
    assert (
        "no output matrix" in (message := refusal("predict", vectors, "w0_0")) and ".w2v" in message
    )
    with pytest.raises(w2vcli.W2VError, match="no output matrix"):
        w2vcli.load(vectors).predict("w0_0")


@pytest.mark.parametrize(
    "extra", [["--all", "i1"], ["i1", "--field", "item"], ["i1", "--decay", "nan"]]
)
def test_bad_usage(items, extra):
    refusal("predict", items, *extra, status=2)


@pytest.mark.parametrize("objective", ["negative", "nce", "softmax"])
def test_exported_matrices_rank_as_predict_does(objective):
    model = w2vcli.train(SESSIONS, objective=objective, **KEYWORDS)
    history, following = (w2vcli.export(model, matrix=name) for name in ("history", "next"))
    order = np.argsort(-following.matrix @ (0.4 * history["i1"] + history["i2"]))[:10]
    best = pickle.loads(pickle.dumps(model)).predict("i1", "i2", keep_seen=True)
    assert [following.words[row] for row in order] == names(best)


def test_a_real_index_finds_the_exact_answers():
    model = w2vcli.train(sessions(users=10_000, items=3000), preset="items", iter=3, threads=1)
    history, following = (w2vcli.export(model, matrix=name).matrix for name in ("history", "next"))
    index = faiss.IndexHNSWFlat(following.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    index.add(following)
    index.hnsw.efSearch = 40
    exact = np.argsort(-history[:500] @ following.T)[:, :10]
    found = index.search(history[:500], 10)[1]
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) > 9
    assert np.abs(following.mean(axis=0)).max() < 1e-5


def test_a_history_with_no_known_item_may_fall_back_on_the_most_frequent(items):
    model = w2vcli.load(items)
    popular = list(zip(model.words, model.counts / model.counts.sum(), strict=True))
    assert dict(model.predict([], n=3, fallback=True)) == pytest.approx(dict(popular[:3]))
    assert model.predict("i1", fallback=True) == model.predict("i1")
    allowed = [model.words[9], model.words[4]]
    assert names(model.predict(fallback=True, candidates=allowed)) == allowed[::-1]
    assert w2v("predict", items, "nothing", "--fallback").out.split()[0] == model.words[0]
    write("c.txt", "nothing\n\n")
    answers = w2v_json("predict", items, "--corpus", "c.txt", "--fallback", "-n", 1)
    assert [(a["id"], a["results"][0]["word"]) for a in answers] == [
        (id, model.words[0]) for id in "12"
    ]
    assert "--fallback" in refusal("predict", items, "--all", "--fallback", status=2)


def test_a_tree_has_no_such_matrices():
    with pytest.raises(w2vcli.W2VError, match="inner product"):
        w2vcli.export(w2vcli.train(SESSIONS, objective="hs", **KEYWORDS), matrix="next")


def test_a_corpus_that_the_model_does_not_know_is_refused(items):
    with pytest.raises(w2vcli.W2VError, match=r"knows none.*'i1,i2'"):
        w2vcli.load(items).prediction_table(write("c.txt", as_text([["i1,i2"]])))


def test_a_history_is_read_alike_wherever_it_comes_from():
    text = write("c.txt", "The United States won\nthe whole_milk fell\nstates united\n" * 50)
    options = {"phrases": write("p.txt", "united_states\n"), "lowercase": True, "sample": 0}
    model = w2vcli.train(text, "m.w2v", **options)
    for history, token in ((["United", "States"], "united_states"), (["whole milk"], "whole_milk")):
        expected = [word for word, _ in model.predict(token)]
        [listed] = model.prediction_table([history])
        assert [word for word, _ in listed.results] == expected
        assert [word for word, _ in model.predict(history)] == expected
    typed, joined = w2v_json("predict", "m.w2v", stdin="United States\nunited_states\n")
    assert typed["results"] == joined["results"]
