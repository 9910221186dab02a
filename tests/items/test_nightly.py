"""Going on from yesterday's model of items."""

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, ROOT, model_in, sessions, write

SESSIONS = list(sessions())


@pytest.mark.parametrize("options", [{"preset": "items"}, {"min_count": 1}])
def test_min_count_is_inherited_night_after_night(options):
    w2vcli.train(SESSIONS, "0.w2v", **KEYWORDS, **options)
    for night in (1, 2):
        day = [*SESSIONS, ["i1", f"new{night}"]]
        assert f"new{night}" in w2vcli.train(day, f"{night}.w2v", from_=f"{night - 1}.w2v", iter=1)
    assert "newer" not in w2vcli.train([*SESSIONS, ["newer", "i1"]], from_="2.w2v", min_count=2)


@pytest.mark.parametrize("next_epochs", [0, 2])
def test_items_that_are_equally_likely_now_get_equal_scores(next_epochs):
    options = KEYWORDS | {"skip_gram": True, "next_epochs": next_epochs, "window": 1}
    others = [[f"x{n % 20}", f"y{n % 20}"] for n in range(4000)]
    past = [["q", "old"]] * 20_000 + [["gone", "too"]] * 500 + others
    w2vcli.train(past, "m.w2v", **options)
    today = [["q", "old"], ["q", "new"]] * 300 + others
    adapt = {"alpha": 0.025}  # Otherwise the items would keep to their earlier evidence.
    for seed in range(3):
        w2vcli.train(today, "next.w2v", from_="m.w2v", iter=10, seed=seed, threads=1, **adapt)
        w2vcli.export("next.w2v", "m.w2v")
    model = w2vcli.load("m.w2v")
    scores = dict(model.predict("q"))
    assert scores["old"] / scores["new"] == pytest.approx(1, abs=0.35)
    assert model.estimate("q", "old").pmi == pytest.approx(model.estimate("q", "new").pmi, abs=0.3)
    assert model.predict("gone")[0][0] == "too"  # What today lacks keeps its earlier noise.


def test_frozen_items_keep_their_odds():
    old = w2vcli.train(SESSIONS, skip_gram=True, **KEYWORDS)
    new = w2vcli.train([["i1", "new"], ["i7", "i7"]] * 500, from_=old, freeze=True)
    before, after = (dict(model.predict("i5", n=99)) for model in (old, new))
    assert np.ptp([after[word] / score for word, score in before.items()]) < 1e-4


def test_a_released_checkpoint_of_a_nightly_run_still_resumes():
    for name in ("checkpoint-items-v2.w2v", "items-v2.w2v"):
        write(name, (ROOT / "tests/data" / name).read_bytes())
    day, options = write("c.txt", "one two three\n" * 9 + "one new\n"), {"from_": "items-v2.w2v"}
    assert "new" not in w2vcli.train(day, checkpoint="checkpoint-items-v2.w2v", **options)
    assert "new" in w2vcli.train(day, **options)


def test_version_3_keeps_the_noise_the_decay_and_the_last_event():
    path = ROOT / "tests/data/items-v3.w2v"
    model = model_in(path)
    assert (model.words, model.min_count, model.decay) == (["a", "b", "c"], 1, 0.6)
    assert model.last_event == ("time", "numbers", 12) and model.reading.session_gap == "5"
    assert np.exp(model.sampling.log_prior) == pytest.approx([0.5, 0.5, 0.5])
