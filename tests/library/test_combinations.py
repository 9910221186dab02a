"""Seeded draws of options. Each combination is refused clearly, or keeps the promises."""

import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import planted_text, w2v, w2v_json, write

pytestmark = pytest.mark.filterwarnings("ignore::w2vcli.W2VWarning")
CHOICES = {
    "preset": ["fast", "best", "small", "items"],
    "objective": ["negative", "nce", "hs", "hs+negative", "softmax"],
    "matrix": ["in", "out", "sum"],
    "subwords": ["2-3", "3-4", "0"],
    "update": ["tiles", "blocks"],
    "noise_power": [0.0, 1.0],
    "next_epochs": [1, 0],
    "phrases": ["phrases.txt"],
    **{
        flag: [True]
        for flag in ("skip_gram", "fixed_window", "lowercase", "reproducible", "hold_out_last")
    },
}
RARE_CHOICES = {"morphology": [True], "tie": [True], "unit_input": [True]}
ALWAYS = {"iter": 1, "threads": 1, "sample": 0, "min_count": 1}
EXPORTS = {"m.w2v": None, "m.w2v.gz": None, "m.bin": None, "m.txt": None, "ft.bin": "fasttext"}


def draw(chance):
    """Draws training options. Models with subwords get few buckets, to keep their files small."""
    options = dict(ALWAYS)
    for choices, share in ((CHOICES, 0.3), (RARE_CHOICES, 0.08)):
        options |= {
            name: chance.choice(v) for name, v in choices.items() if chance.random() < share
        }
    has_subwords = options.get("preset") in ("fast", "best") or "subwords" in options
    return options | ({"buckets": 999} if has_subwords and options.get("subwords") != "0" else {})


def as_flags(options):
    for name, value in options.items():
        yield "--" + name.rstrip("_").replace("_", "-")
        if value is not True:
            yield value


def train_both_ways(corpus, output, options):
    """Returns the model, or None if it is refused. The command and the library must agree."""
    command = "train", corpus, "-o", "command.w2v", *as_flags(options)
    try:
        model = w2vcli.train(corpus, output, **options)
    except w2vcli.W2VError as error:
        assert "`" in str(error), "a refusal names an option"
        w2v(*command, status=2 if isinstance(error, w2vcli.SettingsError) else 1)
        return None
    w2v(*command)
    assert Path("command.w2v").read_bytes() == Path(output).read_bytes()
    return model


def first_accepted(corpus, output, draw_options):
    for _ in range(20):
        if model := train_both_ways(corpus, output, options := draw_options()):
            return model, options
    pytest.fail("twenty draws in a row were refused")


def assert_same(found, expected):
    """Compares the scores of two rankings. Words may swap places where their scores are close."""
    assert [score for _, score in found] == pytest.approx([s for _, s in expected], abs=2e-5)
    shared = dict(found).keys() & dict(expected).keys()
    assert all(dict(found)[w] == pytest.approx(dict(expected)[w], abs=2e-5) for w in shared)


def check_copies(model, words, history, unseen):
    copies = [pickle.loads(pickle.dumps(model))]
    for path, format in EXPORTS.items():
        w2vcli.export(model, path, format=format)
        copies += [loaded := w2vcli.load(path), pickle.loads(pickle.dumps(loaded))]
    for copy in copies:
        assert copy.words == model.words
        assert copy.matrix == pytest.approx(model.matrix, abs=1e-5)
        assert_same(copy.neighbors(words[0]), model.neighbors(words[0]))
        for word in copy.unseen(*unseen):
            assert copy[word] == pytest.approx(model[word], abs=1e-5)
        try:
            assert_same(copy.predict(words), model.predict(words))
        except w2vcli.W2VError as error:
            assert "no output matrix" in str(error) and not isinstance(copy, w2vcli.TrainedModel)
    [answer] = w2v_json("predict", "m.w2v", stdin=" ".join(history))
    assert_same([tuple(one.values()) for one in answer["results"]], model.predict(history))


def check_batches(model, words, lines):
    for word, near in model.neighbor_table(words):
        assert_same(near, model.neighbors(word))
    table = list(model.prediction_table([line.split() for line in lines]))
    assert len(table) == len(lines)
    for line, prediction in zip(lines, table, strict=True):
        assert_same(prediction.results, model.predict(line.split()))
    singles = np.array([model.embed(line) for line in lines])
    assert model.embed(lines) == pytest.approx(singles, abs=1e-5)


def check_matrix(model, matrix):
    """An exported matrix is the same in every format that takes it."""
    try:
        expected = w2vcli.export(model, matrix=matrix).matrix
    except w2vcli.W2VError:
        assert model.settings.objective == "hs"
        return
    for path, format in EXPORTS.items():
        try:
            w2vcli.export("m.w2v", f"other-{path}", format=format, matrix=matrix)
        except w2vcli.SettingsError:
            assert ".w2v" in path
        else:
            assert w2vcli.load(f"other-{path}").matrix == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(24))
def test_a_combination_is_refused_or_keeps_the_promises(seed):
    chance = random.Random(seed)
    lines = planted_text(150, range(8)).splitlines()
    write("old.txt", "\n".join(lines))
    write("new.txt", planted_text(150, seed=1))
    write("phrases.txt", "_".join(lines[0].split()[:2]))
    old, _ = first_accepted("old.txt", "old.w2v", lambda: draw(chance) | {"size": 8})
    old.save("old.bin")
    old.save("old.ft", "fasttext")

    def going_on():
        start = chance.choice(["old.w2v", "old.w2v", "old.bin", "old.ft"])
        return draw(chance) | {"from_": start} | chance.choice([{}, {"freeze": True}])

    new, options = first_accepted("new.txt", "new.w2v", going_on)
    unseen = [word + "x" for word in old.words[:3]]
    if options.get("freeze"):
        earlier = w2vcli.load(options["from_"])
        assert (new[earlier.words] == earlier.matrix).all()
        for word in earlier.unseen(*unseen) if "subwords" not in options else ():
            assert new[word] == pytest.approx(earlier[word], abs=1e-6)
    words = chance.sample(new.words, 3)
    check_copies(new, words, lines[0].split(), unseen)
    check_batches(new, words, lines[:5])
    check_matrix(new, chance.choice(CHOICES["matrix"]))
