"""evaluate and --hold-out-last."""

import math
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    SCRIPTS,
    W2V,
    as_text,
    leak_outcome,
    refusal,
    run,
    sentences_of,
    sessions,
    w2v,
    w2v_json,
    write,
)
from w2vcli.analysis.recommend import counting, tuning
from w2vcli.files import inputs as reading

SESSIONS = [*sessions(), ["i1", "rare"], ["lonely", "i1"], ["i1", "i2", "i1"]]
ASKED = [(line[:-1], line[-1]) for line in SESSIONS if len(line) > 1]
pytestmark = pytest.mark.filterwarnings("ignore:skipped")


def counted(answers_to):
    """Hit rate and NDCG, as a user would count them."""
    lists = [(answers_to(history), answer) for history, answer in ASKED]
    gains = [1 / math.log2(found.index(a) + 2) if a in found else 0 for found, a in lists]
    return pytest.approx((np.mean(np.sign(gains)), np.mean(gains)))


@pytest.fixture(scope="module")
def held_out():
    return w2vcli.train(SESSIONS, hold_out_last=True, skip_gram=True, **KEYWORDS)


@pytest.mark.parametrize("keep_seen", [False, True])
def test_it_equals_a_count_over_the_answers_of_predict(held_out, keep_seen):
    def answers(history):
        known = [word for word in history if word in held_out]
        return [w for w, _ in held_out.predict(known, n=3, keep_seen=keep_seen)] if known else []

    result = w2vcli.evaluate(held_out, SESSIONS, n=3, keep_seen=keep_seen, threads=3)
    assert (result.hit_rate, result.ndcg) == counted(answers)
    assert result.total == len(ASKED)
    assert result.answered == sum(a in held_out and any(w in held_out for w in h) for h, a in ASKED)
    assert result.repeats == sum(answer in history for history, answer in ASKED) > 0
    low, high = result.hit_rate_interval
    deviation = math.sqrt(result.hit_rate * (1 - result.hit_rate) / result.total)
    assert low < result.hit_rate < high and high - low == pytest.approx(3.92 * deviation, rel=0.02)


WEIGHTS = {
    "following": lambda offset: (0 < offset <= 10) / abs(offset) ** 0.5,
    "near": lambda offset: (abs(offset) <= 10) / abs(offset) ** 0.5 / 2,
    "together": lambda offset: 0.2,
}


@pytest.mark.parametrize("way", counting.WAYS)
def test_the_baselines_equal_plain_counting(held_out, way, monkeypatch):
    constants = counting.Constants(way, decay=0.7, trust=2, damping=0.3)
    monkeypatch.setattr(tuning._Search, "improved", lambda *_: constants)
    counts, near = Counter(word for history, _ in ASKED for word in history), defaultdict(Counter)
    items = dict.fromkeys([*held_out, *(word for line in SESSIONS for word in line)])
    popular = sorted((word for word in items if counts[word]), key=lambda word: -counts[word])
    usual = np.mean([counts[word] or 0.5 for word in items])
    for history, _ in ASKED:
        for a, b in np.ndindex(len(history), len(history)):
            near[history[a]][history[b]] += WEIGHTS[way](b - a) if a != b else 0

    def by_pairs(history):
        scores = Counter()
        for age, word in enumerate(reversed(history)):
            for other, count in near[word].items():
                scores[other] += 0.7**age * math.log1p(2 * count * (usual / counts[other]) ** 0.3)
        return sorted((w for w in popular if w not in history), key=lambda w: -scores[w])[:3]

    found = w2vcli.evaluate(held_out, SESSIONS, n=3).baselines
    by_count = counted(lambda history: [word for word in popular if word not in history][:3])
    assert (found["popularity"].hit_rate, found["popularity"].ndcg) == by_count
    pairs = found["cooccurrence"]
    assert (pairs.hit_rate, pairs.ndcg) == pytest.approx(counted(by_pairs).expected, abs=0.003)


def test_the_command_says_when_counting_wins():
    write("c.txt", as_text(SESSIONS))
    w2vcli.train("c.txt", "m.w2v", hold_out_last=True, **KEYWORDS | {"alpha": 1e-4})
    done = w2v("evaluate", "m.w2v", "c.txt", "-n", 2)
    assert (
        "Counting wins in the hit rate at 2: co-occurrence beats the model" in done.out
        and "may have" not in done.err
    )
    result = w2v_json("evaluate", "m.w2v", "c.txt", "-n", 2)
    assert f"{result['baselines']['cooccurrence']['hit_rate']:.2%}" in done.out


def test_a_planted_last_item_is_found_only_by_a_leak():
    lines = [[*line, f"secret{line[-1]}"] for line in SESSIONS[:-3]]
    options = KEYWORDS | {"skip_gram": True, "window": 1, "iter": 10}
    honest, leaky = (w2vcli.train(lines, hold_out_last=on, **options) for on in (True, False))
    assert not any(word.startswith("secret") for word in honest)
    with pytest.raises(w2vcli.W2VError, match="can answer none of the 1,500 questions"):
        w2vcli.evaluate(honest, lines)
    result = w2vcli.evaluate(honest, [*lines, ["i1", "i2", "i1"]])
    assert [score.hit_rate for score in (result, *result.baselines.values())] == [0, 0, 0]
    with pytest.raises(w2vcli.W2VError, match=r"has seen the answers.*`allow_leak`"):
        w2vcli.evaluate(leaky, lines)
    result = w2vcli.evaluate(leaky, lines, allow_leak=True)
    assert result.hit_rate > 0.5 and "too high" in result.verdict


def test_other_ways_to_see_the_answers_are_refused(held_out):
    def outcome(corpus, **options):
        return leak_outcome(
            w2vcli.train(SESSIONS, hold_out_last=True, **KEYWORDS | options), corpus
        )

    seen = w2vcli.train(SESSIONS, **KEYWORDS)
    assert outcome(SESSIONS) == outcome(SESSIONS, from_=held_out) == "clean"
    assert outcome([line[:-1] for line in SESSIONS]) == outcome(SESSIONS, from_=seen) == "refused"
    assert outcome(SESSIONS, vocab=w2vcli.build_vocab(SESSIONS)) == "refused"
    assert leak_outcome(w2vcli.train(SESSIONS[:700], **KEYWORDS), SESSIONS[700:]) == "unknown"


def test_a_leak_shows_in_a_part_of_the_log_and_other_users_are_scored():
    random = np.random.default_rng(0)
    users = [(random.zipf(1.3, 6) % 5000).tolist() for _ in range(2000)]
    options = KEYWORDS | {"min_count": 1}
    whole, others = (w2vcli.train(lines, **options) for lines in (users, users[400:]))
    assert leak_outcome(whole, users[:400]) == "refused"
    assert leak_outcome(others, users[:400]) == "unknown"
    tomorrow = [[*line, 1] if number % 5 == 0 else line for number, line in enumerate(users)]
    assert leak_outcome(whole, tomorrow) == "refused"


def test_where_most_answers_are_repeats_the_user_decides():
    lines = [[*line, line[0]] for line in SESSIONS]
    model = w2vcli.train(lines, "m.w2v", hold_out_last=True, **KEYWORDS)
    command = "evaluate", "m.w2v", write("c.txt", as_text(lines))
    assert "--keep-seen if items may come again, or --no-keep-seen" in refusal(*command)
    assert w2v_json(*command, "--no-keep-seen")["hit_rate"] == 0
    assert w2vcli.evaluate(model, lines, keep_seen=True).hit_rate > 0.3


@pytest.mark.parametrize("seed", range(5))
def test_the_last_token_goes_wherever_the_text_is_cut(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(reading, "CHUNK_BYTES", chance.choice([5, 17, 300]))
    lines = [chance.choices(["a", "猫", "long" * 9], k=chance.randrange(6)) for _ in range(200)]
    write("c.txt", as_text(lines).replace("a\n", "a </s> ").rstrip())
    assert sentences_of("c.txt", hold_out_last=True) == [line[:-1] for line in lines if line[1:]]


def test_holding_out_trains_as_the_shorter_text_and_is_recorded(held_out):
    shorter = w2vcli.train([line[:-1] for line in SESSIONS], skip_gram=True, **KEYWORDS)
    assert (shorter.matrix == held_out.matrix).all()
    write("c.txt", as_text(SESSIONS))
    ranks = [SCRIPTS / "mpiexec", "-n", "2", *W2V]
    summary = run(
        ranks,
        "train",
        "c.txt",
        "--mpi",
        "--hold-out-last",
        "--validate",
        "c.txt",
        "-o",
        "m.w2v",
        *QUICK,
    )
    model = w2vcli.load(Path("m.w2v"))
    assert sorted(model.counts) == sorted(shorter.counts) and "validation loss" in summary.err
    assert w2vcli.info(model)["settings"]["hold_out_last"] is True


def test_a_corpus_with_nothing_to_ask_is_refused(held_out):
    with pytest.raises(w2vcli.W2VError, match="no sentence has two tokens"):
        w2vcli.evaluate(held_out, [["i1"], ["i2"]])
    with pytest.raises(w2vcli.W2VError, match="once `hold_out_last` has removed"):
        w2vcli.train([["a", "b"]] * 9, hold_out_last=True)
