"""Tiles do the training that the settings ask for, and are chosen where they suit."""

import numpy as np
import pytest

import w2vcli
from tests import reference
from tests.support import (
    KEYWORDS,
    QUICK,
    make_trainer,
    numbered,
    randomize_weights,
    refusal,
    w2v,
    w2v_json,
    write,
    zipf_text,
)
from w2vcli._native.train.kernel import available
from w2vcli.training import tiles_or_blocks
from w2vcli.training.engine.distributions import noise_distribution

SHAPES = [
    {},
    {"window": 2, "negative": 1, "fixed_window": True},
    {"window": 12, "negative": 40, "noise_power": -0.5},
]
OTHER_OBJECTIVES = ["nce", "hs", "hs+negative"]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("cbow", [True, False])
def test_the_mean_step_is_the_gradient_of_the_settings(cbow, shape):
    text = zipf_text(57, 25, line=19)
    trainer = make_trainer(text, update="tiles", size=16, cbow=cbow, **shape)
    weights, settings, vocabulary = (
        trainer.weights,
        trainer.model.settings,
        trainer.model.vocabulary,
    )
    randomize_weights(trainer)
    start = np.array([*weights.matrices.values()])
    alpha = 0.003 / (settings.negative + 1) / (1 if cbow else settings.window)
    total, seeds = 0, 10_000
    for seed in range(seeds):
        weights.inputs[:], weights.outputs[:] = start
        trainer.workers[0].train(np.array([0]), 0, alpha, 0, seed)
        total += np.int64([weights.inputs, weights.outputs]) - start

    lines = [[vocabulary.words.index(word) for word in line.split()] for line in text.splitlines()]
    noise = noise_distribution(vocabulary.counts, settings.noise_power)
    expected = reference.expected_step(start * weights.unit, lines, noise, settings, alpha)
    for mean, change in zip(total / seeds * weights.unit, expected, strict=True):
        assert np.linalg.norm(mean - change) < 0.03 * np.linalg.norm(change)


@pytest.mark.parametrize("shape", [*SHAPES, {"window": 64, "negative": 3}], ids=str)
@pytest.mark.parametrize("line", [2, 9, 1000])
@pytest.mark.parametrize("cbow", [True, False])
def test_tiles_make_as_many_predictions_and_scores_as_blocks(cbow, line, shape):
    counts = {}
    for kind in ("tiles", "blocks"):
        trainer = make_trainer(numbered(60_000, line), update=kind, size=8, cbow=cbow, **shape)
        pieces = np.arange(trainer.schedule.pieces)
        counts[kind] = trainer.workers[0].train(pieces, 0, 0, 0, 0)
    loss, predictions, scores = np.divide(counts["tiles"], counts["blocks"])
    assert (loss, predictions) == pytest.approx((1, 1), abs=0.01)
    assert scores > 0.99


@pytest.mark.parametrize("objective", OTHER_OBJECTIVES)
@pytest.mark.parametrize("cbow", [True, False])
def test_other_objectives_have_the_loss_that_they_have_on_blocks(cbow, objective):
    text, counts = zipf_text(60_000, 3000), {}
    for kind in ("tiles", "blocks"):
        trainer = make_trainer(text, update=kind, size=8, cbow=cbow, objective=objective)
        counts[kind] = trainer.workers[0].train(np.arange(trainer.schedule.pieces), 0, 0, 0, 0)
    loss, predictions, _ = np.divide(counts["tiles"], counts["blocks"])
    assert (loss, predictions) == pytest.approx((1, 1), abs=0.02)


@pytest.mark.parametrize("shuffle", [True, False])
def test_each_window_is_in_one_piece(shuffle):
    trainer = make_trainer(numbered(100_003, 7), update="tiles", shuffle=shuffle)
    assert trainer.schedule.cuts.slices > 1
    plans = [trainer.workers[0].planner.listing(p, 0) for p in range(trainer.schedule.pieces)]
    centres = [plan["words"][at] for plan in plans for at in plan["centres"]]
    assert sorted(centres) == list(range(100_002))  # The last line has one word.
    assert (centres == sorted(centres)) != shuffle


def test_tiles_pass_the_pmi_check_as_blocks_do(corpus):
    fits = {}
    for kind in ("tiles", "blocks"):
        w2v("train", corpus, "-o", "m.w2v", *QUICK, "--iter", 9, "--skip-gram", "--update", kind)
        check = w2v_json("diagnose", "m.w2v", corpus)["pmi"]
        fits[kind] = [check[name] for name in ("pearson", "slope", "intercept")]
    assert fits["tiles"][0] > 0.9 and fits["tiles"] == pytest.approx(fits["blocks"], abs=0.06)


@pytest.mark.parametrize("options", [{}, {"skip_gram": True}, {"subwords": "3-4"}], ids=str)
@pytest.mark.parametrize("threads", [1, 5])
def test_tiles_learn_the_planted_analogies(corpus, questions, options, threads):
    keywords = KEYWORDS | options | {"iter": 9, "threads": threads, "validate": corpus}
    tiles, blocks = (w2vcli.train(corpus, update=kind, **keywords) for kind in ("tiles", "blocks"))
    assert tiles.score_analogies(questions).accuracy > 0.9
    assert tiles.losses[-1] == pytest.approx(blocks.losses[-1], rel=0.05)
    assert tiles.summary["validation_loss"][-1] == pytest.approx(tiles.losses[-1], rel=0.1)


@pytest.mark.parametrize("objective", OTHER_OBJECTIVES)
@pytest.mark.parametrize("skip_gram", [False, True])
@pytest.mark.parametrize("threads", [1, 5])
def test_other_objectives_learn_as_on_blocks(corpus, questions, objective, skip_gram, threads):
    keywords = KEYWORDS | {"iter": 9, "objective": objective, "skip_gram": skip_gram}
    keywords |= {"threads": threads, "validate": corpus}
    tiles, blocks = (w2vcli.train(corpus, update=kind, **keywords) for kind in ("tiles", "blocks"))
    assert tiles.score_analogies(questions).accuracy > 0.9
    losses = [model.summary["validation_loss"][-1] for model in (tiles, blocks)]
    assert losses[0] == pytest.approx(losses[1], rel=0.05)


def test_validation_changes_no_bit(corpus):
    plain, validated = (
        w2vcli.train(corpus, update="tiles", validate=text, **KEYWORDS) for text in (None, corpus)
    )
    assert (plain.matrix == validated.matrix).all()


@pytest.fixture
def wide():
    """A corpus with just enough words for tiles."""
    return write("wide.txt", numbered(tiles_or_blocks.FEWEST_WORDS, 20))


def update_for(corpus, *options):
    command = "train", corpus, "-o", "m.w2v", "--min-count", 1, *QUICK, *options
    used = w2v_json(*command)["update"]
    assert w2v_json("info", "m.w2v")["update"] == used
    return used


def test_tiles_are_the_default_where_they_suit(wide):
    for options in ([], ["--skip-gram"], ["--subwords", 3], ["--reproducible"]):
        assert update_for(wide, *options) == "tiles"
    for options in (["--max-vocab", 500], ["--alpha", 0.3], ["--alpha", 0.001]):
        assert update_for(wide, *options) == "blocks"
        assert update_for(wide, *options, "--update", "tiles") == "tiles"
    for objective in OTHER_OBJECTIVES:
        assert update_for(wide, "--objective", objective) == "tiles"
    assert update_for(wide, "--update", "blocks") == "blocks"
    assert update_for(write("lopsided.txt", wide.read_text() + "7 " * 5000)) == "blocks"


@pytest.mark.parametrize(
    "options",
    [
        "--objective softmax",
        "--tie",
        "--unit-input",
        "--exclude-window",
        "--noise-sharing 2",
        "--window 65",
        "--negative 49",
        "--alpha 0.6",
    ],
)
def test_what_tiles_cannot_do_is_left_to_blocks(wide, options):
    assert update_for(wide, *options.split()) == "blocks"
    message = refusal("train", "absent", "-o", "v.bin", "--update", "bricks", status=2)
    assert "tiles" in message
    message = refusal("train", wide, "-o", "v.bin", "--update", "tiles", *options.split(), status=2)
    assert "--update tiles cannot" in message and options.split()[0] in message


@pytest.mark.parametrize("name", available())
def test_skip_gram_with_a_tree_takes_tiles_only_where_they_are_faster(wide, monkeypatch, name):
    monkeypatch.setenv("W2V_KERNEL", name)
    tree = "--skip-gram", "--objective", "hs", "--window"
    expected = "tiles" if available()[name].tile_width == 32 else "blocks"
    assert update_for(wide, *tree, 3) == expected
    assert update_for(wide, *tree, 3, "--reproducible") == "tiles"
    assert update_for(wide, *tree, 2, "--reproducible") == "blocks"


def test_a_tree_is_continued_on_blocks(wide):
    assert update_for(wide, "--objective", "hs", "-o", "first.w2v") == "tiles"
    assert update_for(wide, "--from", "first.w2v") == "blocks"
    command = "train", wide, "-o", "v.bin", "--from", "first.w2v", "--update", "tiles"
    assert "hierarchical softmax and --from" in refusal(*command, status=2)


def test_a_checkpoint_keeps_its_update(wide):
    assert update_for(wide, "--update", "blocks", "--checkpoint", "c.w2v") == "blocks"
    assert update_for(wide, "--checkpoint", "c.w2v") == "blocks"
    command = "train", wide, "-o", "m.w2v", "--min-count", 1, *QUICK, "--checkpoint"
    assert "was blocks, is now tiles" in refusal(*command, "c.w2v", "--update", "tiles")
    w2v(*command, "tiles.w2v")
    sharing = w2v_json("info", "tiles.w2v")["settings"]["noise_sharing"]
    assert "--noise-sharing" in refusal(*command, "tiles.w2v", "--noise-sharing", sharing, status=2)


def test_earlier_vectors_of_an_unusual_scale_or_sharing_go_on_in_blocks(wide):
    def update_from(earlier):
        return w2vcli.train(wide, from_=earlier, min_count=1, **KEYWORDS).summary["update"]

    for scale, expected in ((1, "tiles"), (1e-4, "blocks"), (100, "blocks")):
        assert update_from(w2vcli.from_arrays(["0", "1"], scale * np.eye(2, 24))) == expected
    for options, expected in (({"update": "blocks"}, "tiles"), ({"noise_sharing": 0}, "blocks")):
        assert update_from(w2vcli.train(wide, min_count=1, **KEYWORDS | options)) == expected


def test_the_portable_kernel_trains_blocks_unless_the_run_is_reproducible(monkeypatch):
    monkeypatch.setenv("W2V_KERNEL", "portable")
    text = [[f"w{word}" for word in range(12_000)]]
    for reproducible, expected in ((False, "blocks"), (True, "tiles")):
        model = w2vcli.train(text, min_count=1, size=8, iter=1, reproducible=reproducible)
        assert model.summary["update"] == expected


def test_a_step_that_the_most_frequent_word_would_overshoot_takes_blocks(monkeypatch):
    monkeypatch.setattr(tiles_or_blocks, "FEWEST_WORDS", 10)
    lines = [["the", *map(str, range(n % 9, 200, 13))] for n in range(50)]
    for options, expected in (({}, "tiles"), ({"window": 30, "alpha": 0.125}, "blocks")):
        assert w2vcli.train(lines, **KEYWORDS | options).summary["update"] == expected


@pytest.mark.filterwarnings("ignore:.*clipped")
def test_sums_that_outgrow_16_bits_are_held_and_the_run_ends_or_diverges():
    """`make sanitize` checks that none of them overflows."""
    options = {"update": "tiles", "alpha": 0.3, "negative": 48, "window": 10}
    try:
        model = w2vcli.train(write("c.txt", zipf_text(60_000, 3000)), **KEYWORDS, **options)
    except w2vcli.W2VError as error:
        assert "diverged" in str(error)
    else:
        assert np.abs(model.matrix).max() < 512
