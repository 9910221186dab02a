"""Chains of continued runs: on text in parts, on an unchanged log, and on a whole graph."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import communities, planted_questions, planted_text, write
from w2vcli.training.evidence import kept_shares
from w2vcli.training.repeats import repeats

NIGHTS = 30


def sentences(text):
    return [line.split() for line in text.splitlines()]


def chain(model, corpora, **options):
    for corpus in corpora:
        model = w2vcli.train(corpus, from_=model, threads=1, **options)
    return model


def topical(lines, seed):
    """Each line has six words of one of 60 topics, and four words of any topic."""
    random = np.random.default_rng(seed)
    topics = np.where(np.arange(10) < 6, random.integers(60, size=(lines, 1)), -1)
    topics = np.where(topics < 0, random.integers(60, size=topics.shape), topics)
    ids = random.permuted(topics * 20 + random.integers(20, size=topics.shape), axis=1)
    return [[f"{id // 20}_{id % 20}" for id in line] for line in ids]


def topic_precision(model):
    pairs = [(word, near) for word in model.words[::5] for near, _ in model.neighbors(word)]
    return np.mean([a.split("_")[0] == b.split("_")[0] for a, b in pairs])


@pytest.mark.parametrize("skip_gram", [True, False])
def test_text_in_30_nights_teaches_most_of_what_one_run_does(skip_gram):
    options = {"size": 24, "sample": 0, "min_count": 1, "skip_gram": skip_gram, "threads": 1}
    first, added = w2vcli.train(topical(700, 0), iter=3, **options), topical(2400, 1)
    at_once = chain(first, [added], iter=3)
    nightly = chain(first, [added[night::NIGHTS] for night in range(NIGHTS)], iter=3)
    before, once, nights = map(topic_precision, (first, at_once, nightly))
    assert once > before + 0.3 and nights - before > 0.7 * (once - before)
    assert (nightly.counts[: len(first)] == at_once.counts[: len(first)]).all()


def test_a_small_text_that_is_given_again_and_again_counts_once():
    large = w2vcli.train(sentences(planted_text()), size=24, sample=0, skip_gram=True, threads=1)
    small = np.random.default_rng(0).choice(large.words[:60], (100, 5)).tolist()
    once = chain(large, [small])
    often = chain(once, [small] * NIGHTS)
    assert (often.counts == once.counts).all() and (often.matrix == once.matrix).all()
    assert often.score_analogies(write("q.txt", planted_questions())).accuracy > 0.95


def sparse_log():
    """Few events for each item, so that a long run overfits."""
    random = np.random.default_rng(0)
    shelves = random.integers(40, size=(1200, 1))
    shelves = np.where(random.random((1200, 6)) < 0.7, shelves, random.integers(40, size=(1200, 6)))
    items = shelves * 25 + (25 * random.random((1200, 6)) ** 2).astype(int)
    return [[f"i{item}" for item in dict.fromkeys(history)] for history in items]


def test_the_nightly_recipe_on_an_unchanged_log_does_not_decay():
    log, recipe = sparse_log(), {"preset": "items", "hold_out_last": True}
    first = w2vcli.train(log, size=32, threads=1, **recipe)
    last = chain(first, [log] * NIGHTS, iter=2, **recipe)
    assert (last.counts == first.counts).all()
    assert w2vcli.evaluate(last, log).hit_rate > 0.95 * w2vcli.evaluate(first, log).hit_rate


def test_only_the_overlap_of_a_sliding_window_counts_as_repeated():
    events = [(n // 5, f"i{n * n % 31}", n) for n in range(3000)]
    log, how = pd.DataFrame(events, columns=["user", "item", "time"]), {"threads": 1, "sample": 0}
    old = w2vcli.train(log[:2000], field="item", group_by="user", order_by="time", **how)
    new = w2vcli.train(log[1500:2500], from_=old, **how)
    assert new.counts.sum() == pytest.approx(2500, abs=10) and (new.matrix != old.matrix).any()


@pytest.mark.parametrize("coupled", [{"subwords": "3-4"}, {"tie": True}])
def test_coupled_rows_all_keep_the_same_share_of_their_change(coupled):
    old = w2vcli.train(topical(700, 0), size=8, sample=0, min_count=1, threads=1, **coupled)
    small = topical(30, 1) + [pair := ["0_0", "0_1"]] * 300
    kept, whole = (chain(old, [small], **more) for more in ({}, {"alpha": old.settings.alpha}))
    kept, whole = (np.linalg.norm(one[pair] - old[pair]) for one in (kept, whole))
    assert kept / whole < 0.3  # By their own counts, these words would keep 0.6.


def test_a_preset_fine_tunes_only_if_it_is_not_the_models_own():
    log = sparse_log()
    first = w2vcli.train(log, size=32, threads=1, preset="items")

    def moved(**options):
        return np.linalg.norm(chain(first, [log[:40]], **options)[first.words] - first.matrix)

    assert moved(preset="items") < 0.6 * moved(preset="items", alpha=first.settings.alpha)
    assert moved(preset="small") == moved(preset="small", alpha=0.03)


@pytest.mark.parametrize("saved_as", ["m.w2v", "m.bin"])
def test_a_rewired_node_is_followed_on_night_31_as_on_night_1(saved_as):
    edges, options = communities(), {"graph": True, "threads": 1}
    rewired = [edge for edge in edges if "g0_0" not in edge]
    rewired += [("g0_0", f"g1_{n}") for n in range(6)]
    first = w2vcli.train(edges, saved_as, size=16, **options)
    for night in range(NIGHTS):
        last = w2vcli.train(edges, "next" + saved_as, from_=saved_as, seed=night, **options)
        last.save(saved_as)
    assert last.counts.sum() == first.counts.sum()
    changed = w2vcli.train(rewired, from_=saved_as, **options)
    assert {node[:2] for node, _ in changed.predict("g0_0", edges=rewired)} == {"g1"}


@pytest.mark.parametrize("start", ["old.w2v", "old.bin"])
def test_a_tenth_of_the_edges_is_not_taken_for_the_graph(start):
    edges = communities()
    tenth = [*edges[::10], ("new", "g0_1")]
    old = w2vcli.train(edges, ["old.w2v", "old.bin"], graph=True, size=16, threads=1)
    assert len({node for edge in tenth for node in edge}) > len(old) / 2
    with pytest.raises(w2vcli.W2VError, match=r"give all edges.*`freeze`.*`alpha`"):
        w2vcli.train(tenth, from_=start, graph=True)
    frozen = w2vcli.train(tenth, from_=start, graph=True, freeze=True)
    assert "new" in frozen and (frozen[old.words] == old.matrix).all()


@pytest.mark.parametrize("tokens", [3_000, 300_000])
def test_counts_tell_a_repeated_text_from_an_independent_one(tokens):
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 2001)
    for _ in range(10):
        draw = lambda share: random.multinomial(int(share * tokens), shares / shares.sum())  # noqa: E731
        dropped, kept = draw(0.05), draw(0.95)
        earlier = dropped + kept
        assert repeats(earlier, earlier) and repeats(earlier + draw(0.5), earlier)
        assert repeats(kept + draw(0.05), earlier)  # This is a sliding window.
        assert not any(repeats(draw(share), earlier) for share in (0.01, 0.5, 1, 2, 30))


def test_a_row_keeps_more_of_its_change_the_more_of_its_uses_are_new():
    uses = np.array([10.0, 10, 1000, 10, 10])
    shares = kept_shares(uses, uses * [1, 1, 1, 0, 1], np.array([1e6, 100, 100, 100, 0]))
    assert 0 == shares[3] < shares[0] < 0.01 < shares[1] < shares[2] < 0.61 and shares[4] == 1


@pytest.mark.parametrize("smooth", [0, 0.8])
def test_a_node_that_has_left_the_graph_keeps_its_vector_and_its_count(smooth):
    edges = communities()
    old = w2vcli.train(edges, graph=True, size=16, smooth=smooth, threads=1)
    new = chain(old, [[edge for edge in edges if "g3" not in edge[0] + edge[1]]])
    assert (new["g3_0"] == old["g3_0"]).all() and (new["g0_0"] != old["g0_0"]).any()
    assert new.counts[new.index["g3_0"]] == old.counts[old.index["g3_0"]]
