"""--blend."""

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, as_text, refusal, sessions, w2v, w2v_json, write

SESSIONS = [*sessions(), ["i1", "rare"], ["i1", "rare", "rarer"], ["i2", "rare", "rarer"]]
ASKED = [line for line in SESSIONS if len(line) > 1]
pytestmark = pytest.mark.filterwarnings("ignore:skipped")


@pytest.fixture(scope="module")
def model():
    return w2vcli.train(ASKED, hold_out_last=True, skip_gram=True, **KEYWORDS)


def test_its_ends_are_the_model_and_counting(model):
    plain, none, half, all_ = (
        w2vcli.evaluate(model, ASKED, n=2, blend=s) for s in (None, 0, 0.5, 1)
    )
    assert plain.hit_rate == none.hit_rate == half.model.hit_rate
    assert none.blend.hit_rate == pytest.approx(plain.hit_rate, abs=0.002)
    assert (plain.blend_share, plain.blend) == (0.5, half.blend) and half.ndcg == half.blend.ndcg
    counting = plain.baselines["cooccurrence"].hit_rate
    assert all_.hit_rate == pytest.approx(counting, abs=0.002) and counting > plain.hit_rate
    assert half.hit_rate > plain.hit_rate and "blend" in half.verdict.partition("To serve")[0]


@pytest.mark.parametrize("share", [0.3, 1])
def test_predict_serves_what_evaluate_scored(model, share):
    table = model.prediction_table([line[:-1] for line in ASKED], n=2, blend=share, threads=3)
    hits = [line[-1] in dict(one.results) for line, one in zip(ASKED, table, strict=True)]
    assert np.mean(hits) == pytest.approx(w2vcli.evaluate(model, ASKED, n=2, blend=share).hit_rate)


def test_scores_are_probabilities_and_counting_knows_rare_items(model):
    *_, last = model.prediction_table([*ASKED, ["rare"]], n=1000, blend=0.5, keep_seen=True)
    assert "rare" not in model and last.results[0][0] == "rarer"
    assert sum(score for _, score in last.results) == pytest.approx(1, abs=1e-4)
    *_, last = model.prediction_table([*ASKED, ["rare"]], blend=0.5, candidates=["i3", "i4"])
    assert {item for item, _ in last.results} == {"i3", "i4"}


def test_the_verdict_names_a_command_that_serves_the_best():
    write("log.txt", as_text(ASKED))
    w2vcli.train("log.txt", "m.w2v", hold_out_last=True, **KEYWORDS | {"alpha": 1e-4})
    verdict = w2v_json("evaluate", "m.w2v", "log.txt", "-n", 2)["verdict"]
    names = {"MODEL": "m.w2v", "CORPUS": "log.txt"}
    command = [names.get(word, word) for word in verdict.partition("the best: w2v ")[2].split()]
    assert command[-2] == "--blend" and len(w2v(*command).out.splitlines()) == 10 * len(ASKED)
    assert "--blend needs --corpus" in refusal("predict", "m.w2v", "i1", "--blend", 1, status=2)
