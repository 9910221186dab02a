"""What the planner plans."""

import heapq
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from tests.support import make_trainer, numbered, zipf_text
from w2vcli._native.train.block_plan import NODE
from w2vcli.config.settings import Settings
from w2vcli.training.engine.distributions import noise_distribution, tree_paths
from w2vcli.training.engine.schedule import Schedule, plain_cuts


class Listing:
    """Stands in for a worker, and lists the blocks that it would have trained."""

    def __init__(self, worker, trainer):
        self.planner, self.trainer = worker.planner, trainer
        self.fetch_hot_rows, self.merge_hot_rows = worker.fetch_hot_rows, worker.merge_hot_rows

    def train(self, pieces, first, alpha, alpha_step, seed):
        blocks = self.planner.blocks(pieces, seed)
        self.trainer.blocks += [(inputs, outputs) for inputs, outputs, _ in blocks]
        self.pieces_done = len(pieces)
        self.trainer.labels += [labels for _, _, labels in blocks]
        return 0.0, 0, 0


def listing_trainer(text, **options):
    trainer = make_trainer(text, **options)
    trainer.blocks, trainer.labels = [], []
    trainer.workers = [Listing(worker, trainer) for worker in trainer.workers]
    return trainer


def one_epoch(text, **settings):
    """The blocks, as lists of input rows and of output rows; and the vocabulary."""
    trainer = listing_trainer(text, **settings)
    trainer.advance(trainer.schedule.pieces)
    return trainer.blocks, trainer.model.vocabulary


def assert_frequencies(seen, probabilities, draws):
    expected = np.asarray(probabilities) * draws
    assert (abs(seen - expected) <= 4.5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("threads", [1, 2, 5, 16])
@pytest.mark.parametrize(("line", "window"), [(7, 3), (10**6, 2), (150, 100)])
def test_each_pair_is_trained_once_an_epoch(threads, line, window):
    blocks, _ = one_epoch(
        numbered(1000, line), threads=threads, cbow=False, window=window, fixed_window=True
    )
    assert max(len(inputs) for inputs, _ in blocks) <= 16
    assert sorted((outputs[0], row) for inputs, outputs in blocks for row in inputs) == [
        (centre, other)
        for centre in range(1000)
        for other in range(max(0, centre - window), min(1000, centre + window + 1))
        if other != centre and other // line == centre // line
    ]


def test_pausing_skips_and_repeats_nothing():
    trainer, pauses = listing_trainer(numbered(200_000, 10), threads=4), 0
    while trainer.position.piece < trainer.schedule.pieces:
        trainer.advance(min(trainer.position.piece + 1000, trainer.schedule.pieces), lambda: True)
        pauses += 1
    assert pauses >= 4
    assert sorted(outputs[0] for _, outputs in trainer.blocks) == list(range(200_000))


def test_unknown_words_vanish_before_windows_form():
    gap = " ".join(f"rare{n}" for n in range(5000))
    blocks, vocabulary = one_epoch(f"a {gap} b\na\nb\n", min_count=2, window=1)
    assert vocabulary.words == ["a", "b"]
    assert sorted((inputs, outputs[0]) for inputs, outputs in blocks) == [([0], 1), ([1], 0)]


def test_the_radius_is_uniform():
    blocks, _ = one_epoch(numbered(20_000, 10**6), window=5)
    radii = [max(inputs) - outputs[0] for inputs, outputs in blocks if 5 < outputs[0] < 19_990]
    assert_frequencies(np.bincount(radii), [0] + [0.2] * 5, len(radii))


def test_subsampling_keeps_what_the_formula_says():
    blocks, vocabulary = one_epoch(zipf_text(100_000, 30, line=1000), sample=0.01)
    ratio = 0.01 * (100_000 + 100) / vocabulary.counts
    kept = np.minimum(1, np.sqrt(ratio) + ratio)
    assert kept.min() < 0.5 and kept.max() == 1
    seen = np.bincount([outputs[0] for _, outputs in blocks])
    assert_frequencies(seen, kept * vocabulary.counts, 1)


@pytest.mark.parametrize("power", [0.75, 0, 1, -0.5])
def test_noise_follows_the_power_of_the_counts(power):
    blocks, vocabulary = one_epoch(zipf_text(20_000, 300), objective="nce", noise_power=power)
    weights = vocabulary.counts.astype(float) ** power
    noise = [row for _, outputs in blocks for row in outputs[1:]]
    assert len(noise) == 5 * 20_000
    assert_frequencies(np.bincount(noise), weights / weights.sum(), len(noise))


@pytest.mark.parametrize("power", [-1e300, -500, 500, 1e300])
def test_any_noise_power_gives_a_distribution(power):
    noise = noise_distribution(np.array([5_000_000_000, 7, 0, 1]), power)
    assert noise == pytest.approx([1, 0, 0, 0] if power > 0 else [0, 0, 0, 1])


def test_negative_sampling_skips_noise_that_is_the_target_and_nce_keeps_it():
    for objective, expected in (("negative", False), ("nce", True)):
        blocks, _ = one_epoch(zipf_text(2000, 5), objective=objective)
        assert any(outputs[0] in outputs[1:] for _, outputs in blocks) == expected


def test_exclude_window_draws_again():
    blocks, _ = one_epoch(zipf_text(5000, 200), exclude_window=True)
    assert not any({*inputs, outputs[0]} & {*outputs[1:]} for inputs, outputs in blocks)
    assert np.mean([len(outputs) for _, outputs in blocks]) > 5.99


@pytest.mark.parametrize("sharing", [0, 1, 4])
def test_noise_sharing(sharing):
    blocks, _ = one_epoch(numbered(30_000, 100), cbow=False, noise_sharing=sharing)
    uses = Counter(tuple(outputs[1:]) for _, outputs in blocks)
    assert len(blocks) / len(uses) == pytest.approx(max(sharing, 1), rel=0.05)
    assert max(len(inputs) for inputs, _ in blocks) == (10 if sharing else 1)


@pytest.mark.parametrize("objective", ["hs", "hs+negative", "nce", "softmax"])
def test_the_outputs_and_labels_of_each_objective(objective):
    trainer = listing_trainer(zipf_text(300, 9, line=300), objective=objective, shuffle=False)
    trainer.advance(trainer.schedule.pieces)
    vocabulary = trainer.model.vocabulary
    starts, paths = tree_paths(vocabulary.counts)
    centres = map(vocabulary.words.index, zipf_text(300, 9).split())
    for centre, (_, outputs), labels in zip(centres, trainer.blocks, trainer.labels, strict=True):
        path = paths[starts[centre] : starts[centre + 1]].tolist() * ("hs" in objective)
        expected = [(NODE + step // 2, step % 2) for step in path]
        if objective == "softmax":
            expected = [(row, row == centre) for row in range(9)]
        elif objective != "hs":
            expected += [(centre, 1), *((row, 0) for row in outputs[len(path) + 1 :])]
        assert list(zip(outputs, labels, strict=True)) == expected


def fibonacci(count):
    numbers = [1, 1]
    while len(numbers) < count:
        numbers.append(numbers[-1] + numbers[-2])
    return numbers[::-1]


@pytest.mark.parametrize(
    "counts",
    [[1, 1], [5 * 10**9, 2 * 10**9, 1], fibonacci(70), [7] * 33, [3, 90, 1, 12, 12, 5, 40]],
)
def test_huffman_codes_are_optimal_and_prefix_free(counts):
    starts, paths = tree_paths(np.array(counts))
    walks = [paths[a:b].tolist() for a, b in pairwise(starts)]
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        least += (merged := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, merged)
    assert sum(count * len(walk) for count, walk in zip(counts, walks, strict=True)) == least

    nodes = {}  # each prefix of a code leads to one node, and each node has one prefix
    for walk in walks:
        for depth, step in enumerate(walk):
            assert nodes.setdefault(tuple(s & 1 for s in walk[:depth]), step >> 1) == step >> 1
    assert sorted(nodes.values()) == list(range(len(counts) - 1))
    codes = {tuple(step & 1 for step in walk) for walk in walks}
    assert len(codes) == len(counts) and not codes & set(nodes)


def test_the_schedule_shuffles_and_lowers_the_rate():
    settings = Settings(epochs=4, alpha=0.1, min_alpha=0.02)
    schedule = Schedule(settings, 64_000, plain_cuts(settings, 64_000, 6))
    assert sorted(schedule.order(0)) == list(range(1000))
    assert (schedule.order(0) != schedule.order(1)).mean() > 0.9
    rates = [schedule.alpha(*place) for place in ((0, 0), (1, 500), (4, 0))]
    assert rates == pytest.approx([0.1, 0.07, 0.02])


def test_each_epoch_and_each_piece_has_draws_of_its_own():
    trainer = make_trainer("a b c d " * 64)
    seeds = [trainer.schedule.seed(epoch) for epoch in (0, 1)]
    plans = [trainer.workers[0].planner.blocks([piece], seed) for piece in (1, 2) for seed in seeds]
    assert len(set(map(str, plans))) == 4
    assert trainer.workers[0].planner.blocks([1], seeds[0]) == plans[0]


def test_a_failure_in_a_thread_fails_the_run():
    trainer = listing_trainer(numbered(50_000, 10), threads=3)
    trainer.cache._file.truncate(1000)
    with pytest.raises(OSError, match="id cache"):
        trainer.advance(trainer.schedule.pieces)
