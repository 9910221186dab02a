"""--blend."""

import random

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
    assert half.blend_share == 0.5 and half.ndcg == half.blend.ndcg
    assert plain.blend.hit_rate == pytest.approx(half.hit_rate, abs=0.01)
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


def test_candidates_and_exclude_apply_to_items_that_only_the_corpus_has(model):
    w2vcli.export(model, "m.w2v")
    write("log.txt", as_text([*ASKED, ["i1"]]))

    def answers(*flags):
        table = w2v_json(
            "predict", "m.w2v", "--corpus", "log.txt", "--blend", 0.5, "-n", 99, *flags
        )
        return {answer["word"] for answer in table[-1]["results"]}

    assert answers("--candidates", write("some.txt", "i3\ni4\n")) == {"i3", "i4"}
    assert answers("--candidates", write("some.txt", "i3\nrare\n")) == {"i3", "rare"}
    assert answers("--candidates", write("some.txt", "rare\n")) == {"rare"}
    assert answers() - answers("--exclude", write("not.txt", "rare\ni3\n")) == {"rare", "i3"}


def test_the_verdict_names_the_best_of_all_rows(model):
    result = w2vcli.evaluate(model, ASKED, n=2)
    best = max(result.rows, key=lambda name: (result.rows[name].hit_rate, result.rows[name].ndcg))
    name, share = {
        "blend": ("the blend", result.blend_share),
        "cooccurrence": ("co-occurrence", 1),
    }[best]
    assert result.verdict.startswith("Counting wins")
    assert f"Of all rows, {name} has the highest" in result.verdict
    assert result.verdict.endswith(f"--blend {share:g}")


def test_the_users_own_items_are_a_baseline_and_a_part_of_the_blend():
    chance = random.Random(0)
    lines = [
        chance.choices(chance.sample([f"i{n}" for n in range(300)], 4), k=12) for _ in range(600)
    ]
    model = w2vcli.train(lines, "m.w2v", hold_out_last=True, **KEYWORDS)
    result = w2v_json("evaluate", "m.w2v", write("log.txt", as_text(lines)), "--keep-seen", "-n", 4)
    own = result["baselines"]["history"]["hit_rate"]
    assert own == pytest.approx(result["repeats"] / 600, abs=0.005) and own > 0.9
    assert result["blend"]["hit_rate"] >= own - 0.005 > result["hit_rate"]
    assert "the user's history" in w2v("evaluate", "m.w2v", "log.txt", "--keep-seen").out
    assert "history" not in w2vcli.evaluate(model, lines, keep_seen=False).baselines
    table = model.prediction_table(lines, 4, keep_seen=True, blend=result["blend_share"])
    assert np.mean([set(one.history) <= set(dict(one.results)) for one in table]) > 0.95


def test_counting_is_fitted_to_each_log():
    """In one log the order of a user's items says everything, and in the other nothing."""
    chance = random.Random(0)
    starts = [chance.randrange(300) for _ in range(2000)]
    runs = [[(start + step) % 300 for step in range(5)] for start in starts]
    clubs = [chance.sample(range(start * 12, start * 12 + 12), 4) for start in starts]
    for lines, is_forward in ((runs, True), (clubs, False)):
        model = w2vcli.train(lines, hold_out_last=True, min_count=1, **KEYWORDS)
        assert (w2vcli.evaluate(model, lines).counting == "following") == is_forward
