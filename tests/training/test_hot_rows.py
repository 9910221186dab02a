"""Each thread trains the most used rows in copies, and merges their changes with a cap."""

import itertools

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, make_trainer, planted_text, trained, write, zipf_text
from w2vcli.training import run
from w2vcli.training.engine import hot_rows
from w2vcli.training.engine.hot_rows import HotRows, Tier
from w2vcli.training.engine.trainer import Trainer

UPDATES = ["blocks", "tiles"]


@pytest.fixture
def copies_in_short_runs(monkeypatch):
    monkeypatch.setattr(hot_rows, "FEWEST_MERGES", 4)
    monkeypatch.setattr(hot_rows, "FEWEST_USES", 1)


def rows_of(trainer):
    return {name: matrix.copy() for name, matrix in trainer.weights.matrices.items()}


def train_piece(worker, piece, alpha=0.01):
    return worker.train(np.array([piece]), 0, alpha, 0, 0)


def with_three_copied_rows(names, period=1000, share=1.0, **options):
    plan = HotRows([Tier(name, slice(0, 3), period) for name in names], share)
    trainer = make_trainer(zipf_text(6400, 8), threads=4, size=16, **options)
    for worker in trainer.workers:
        worker.copy_hot_rows(plan)
        worker.fetch_hot_rows()
    return trainer


def test_a_row_that_is_used_less_is_merged_less_often(copies_in_short_runs):
    trainer = make_trainer(zipf_text(400_000, 5000), threads=2)
    plan, *_ = trainer.workers[0].hot_rows
    for name in ("inputs", "outputs"):
        tiers = [tier for tier in plan.tiers if tier.matrix == name]
        assert len(tiers) > 2 and tiers[0].rows.start == 0
        assert tiers[-1].rows.stop <= hot_rows.MOST_HOT_ROWS
        for tier, later in itertools.pairwise(tiers):
            assert tier.rows.stop == later.rows.start and tier.period < later.period


def test_a_row_that_each_thread_seldom_uses_is_not_copied():
    """The words have 16,000 and 4,000 uses for each of two threads."""
    text = ("a a a a b " + "".join(f"w{n} " for n in range(95)) + "\n") * 800
    plan, *_ = make_trainer(text, threads=2, epochs=10).workers[0].hot_rows
    assert [tier.rows for tier in plan.tiers if tier.matrix == "inputs"] == [slice(0, 1)]


@pytest.mark.parametrize(("threads", "tokens"), [(1, 400_000), (2, 4000)])
def test_one_thread_or_a_short_run_has_no_copies(threads, tokens):
    plan, *_ = make_trainer(zipf_text(tokens, 50), threads=threads, epochs=10).workers[0].hot_rows
    assert plan.tiers == []


@pytest.mark.parametrize(
    "options", [{"update": "tiles"}, {"update": "blocks", "objective": "hs+negative"}]
)
def test_a_copy_reaches_the_model_at_the_end_of_its_period(options):
    names = ["inputs", "outputs", *["nodes"] * ("objective" in options)]
    trainer = with_three_copied_rows(names, period=5, **options)
    before = rows_of(trainer)
    for piece in range(5):
        assert all((rows_of(trainer)[name][:3] == before[name][:3]).all() for name in names)
        train_piece(trainer.workers[0], piece, 0.05)
        assert (rows_of(trainer)["outputs"][3:] != before["outputs"][3:]).any()
    assert all((rows_of(trainer)[name][:3] != before[name][:3]).any(axis=1).all() for name in names)


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("share", [0.25, 0.8])
def test_a_row_gets_its_share_of_each_threads_change(update, share):
    trainer = with_three_copied_rows(["outputs"], share=share, update=update)
    changes = 0
    for piece, worker in enumerate(trainer.workers):
        train_piece(worker, piece, 0.05)
        changes += worker.hot_rows[1]["outputs"].astype(float)
    for worker in trainer.workers:
        worker.merge_hot_rows()
    assert abs(changes).max() > 0
    rounding = 2 if update == "tiles" else 1e-6
    assert trainer.weights.outputs[:3] == pytest.approx(share * changes, abs=rounding)


class Lockstep(Trainer):
    """Trains as if each thread had a core: all threads train a piece before any trains the next."""

    def _train(self, order, seed):
        position, workers = self.position, itertools.cycle(self.workers)
        while position.piece < len(order):
            for worker in self.workers:
                worker.fetch_hot_rows()
            while position.piece < len(order) and not self.weights.alarms[0]:
                piece, alpha = position.piece, self.schedule.alpha(position.epoch, position.piece)
                loss, predictions, _ = next(workers).train(order[piece:][:1], piece, alpha, 0, seed)
                position.piece += 1
                position.loss += loss
                position.predictions += predictions
            for worker in self.workers:
                worker.merge_hot_rows()
            if self.weights.alarms[0]:
                self.weights.make_room()


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("update", UPDATES)
def test_many_cores_learn_as_one_does(update, cbow, monkeypatch):
    """Every row is copied, and a plain sum of the threads' changes would diverge."""
    text = write("long.txt", planted_text() * 10)
    plans = []
    monkeypatch.setattr(run, "Trainer", lambda *given: plans.append(Lockstep(*given)) or plans[-1])
    alone, many = (trained(text, n, update, cbow=cbow, epochs=16, size=16) for n in (1, 12))
    assert len(plans[1].workers[0].hot_rows[1]["outputs"]) == len(many.outputs)
    assert many.losses[-1] == pytest.approx(alone.losses[-1], rel=0.03)


@pytest.mark.parametrize(
    "options",
    [
        {"update": "tiles"},
        {"objective": "hs"},
        {"objective": "hs+negative"},
        {"objective": "nce"},
        {"objective": "hs+negative", "update": "tiles"},
        {"objective": "nce", "update": "tiles"},
        {"tie": True},
        {"unit_input": True},
        {"subwords": "2-3"},
    ],
)
def test_copied_rows_reach_the_model(corpus, options, copies_in_short_runs):
    alone = trained(corpus, cbow=False, epochs=6, **options)
    copied = trained(corpus, threads=2, cbow=False, epochs=6, **options)
    assert copied.losses[-1] == pytest.approx(alone.losses[-1], rel=0.03)
    assert all(matrix.any(axis=1).all() for matrix in copied.matrices().values())


@pytest.mark.parametrize("update", UPDATES)
def test_a_pause_leaves_every_change_in_the_model(update, copies_in_short_runs):
    """Checkpoints, rotations and merges among ranks all see the model during a pause."""
    trainer = make_trainer(planted_text(), threads=2, update=update, size=16)
    trainer.advance(trainer.schedule.pieces // 3)
    for worker in trainer.workers:
        _, own, bases = worker.hot_rows
        assert own and all((own[name] == bases[name]).all() for name in own)
    trainer.weights.outputs[:] = 0
    trainer.advance(trainer.position.piece)
    assert not any(worker.hot_rows[1]["outputs"].any() for worker in trainer.workers)


@pytest.mark.parametrize("update", UPDATES)
def test_frozen_rows_stay_as_they_are(corpus, update, copies_in_short_runs):
    words = ["r0_0", "r1_0"]
    earlier = w2vcli.from_arrays(words, np.eye(2, 24))
    options = KEYWORDS | {"threads": 2, "update": update}
    later = w2vcli.train(corpus, from_=earlier, freeze=True, **options)
    assert all((later[word] == earlier[word]).all() for word in words)
