"""--from and --freeze."""

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    model_in,
    planted_questions,
    planted_text,
    refusal,
    w2v,
    w2v_json,
    write,
)
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.queries.paraphrase import joint_contexts

OLD, NEW = range(8), range(4, 12)


@pytest.fixture(autouse=True)
def halves(in_own_folder):
    write("old.txt", planted_text(things=OLD))
    write("new.txt", planted_text(things=NEW, seed=1))


def first_run(*options):
    w2v("train", "old.txt", "-o", "old.w2v", "-o", "old.bin", "--skip-gram", *QUICK, *options)
    return model_in("old.w2v")


@pytest.mark.parametrize("earlier", ["old.w2v", "old.bin"])
@pytest.mark.parametrize("freeze", [True, False])
def test_new_words_join_and_old_analogies_survive(earlier, freeze):
    old = first_run()
    options = ["--skip-gram", "--sample", 0, "--iter", 3, "--threads", 2] + ["--freeze"] * freeze
    w2v("train", "new.txt", "--from", earlier, "-o", "new.w2v", *options)
    new = model_in("new.w2v")
    assert new.words[: len(old.words)] == old.words and len(new.words) == 96
    assert (new.inputs[: len(old.words)].tobytes() == old.inputs.tobytes()) == freeze
    for things in (range(4, 8), range(8, 12)):
        write("q.txt", planted_questions(things))
        assert w2v_json("analogy", "new.w2v", "--questions", "q.txt")["accuracy"] > 0.9


@pytest.mark.parametrize("options", [["--tie"], ["--unit-input"], ["--objective", "softmax"]])
def test_settings_are_inherited_and_freezing_covers_both_matrices(options):
    old = first_run("--lowercase", "--window", 2, *options)
    write("new.txt", planted_text(things=NEW).upper())
    w2v("train", "new.txt", "--from", "old.w2v", "--freeze", "-o", "new.w2v", "--iter", 2)
    new = model_in("new.w2v")
    assert new.settings == old.settings and len(new.words) == 96
    assert new.vocabulary.counts.sum() == 120_000
    for name, matrix in old.matrices().items():
        assert new.matrices()[name][: len(matrix)].tobytes() == matrix.tobytes()


@pytest.mark.parametrize("update", ["blocks", "tiles"])
@pytest.mark.parametrize("earlier", ["old.w2v", "old.bin"])
@pytest.mark.parametrize("optimizer", ["scaled", "sgd"])
def test_a_small_text_teaches_new_words_and_leaves_the_old_space(update, earlier, optimizer):
    options = KEYWORDS | {"skip_gram": True, "update": update, "iter": 5}
    text = write("old.txt", planted_text())
    old = w2vcli.train(text, ["old.w2v", "old.bin"], optimizer=optimizer, **options)
    lines = planted_text(200, things=range(6), seed=1).replace("w0_0", "new").splitlines()
    noise = np.random.default_rng(0).choice(old.words[:40], (30, 5)).tolist()
    small = [line.split() for line in lines] + noise

    def moved(**more):
        model = w2vcli.train(small, from_=earlier, **options, **more)
        return model, np.linalg.norm(model[old.words] - old.matrix) / np.linalg.norm(old.matrix)

    (model, little), (_, far) = moved(), moved(alpha=0.05)
    assert little < 0.05 and far > 3 * little
    assert model.neighbors("new")[0][0] == "w0_0"


def test_what_cannot_work_is_refused():
    old = first_run("--objective", "hs")
    command = "train", "new.txt", "-o", "new.w2v", "--from"
    assert "Huffman" in refusal(*command, "old.w2v")
    assert "--objective hs" in refusal(*command, "old.w2v", "--objective", "negative")
    assert "size 24" in refusal(*command, "old.bin", "--size", 50)
    assert "needs --from" in refusal("train", "new.txt", "-o", "v.bin", "--freeze", status=2)
    w2v(*command, "old.w2v", "--max-vocab", len(old.words))
    assert (model_in("new.w2v").vocabulary.counts == old.vocabulary.counts).all()


def test_a_checkpoint_remembers_what_it_went_on_from():
    first_run()
    command = "train", "new.txt", "-o", "v.bin", "--from", "old.bin", "--checkpoint", "c.w2v"
    w2v(*command)
    assert "--freeze" in refusal(*command, "--freeze")
    first_run("--seed", 2)
    assert "--from" in refusal(*command)


def test_a_word_that_the_new_text_lacks_has_no_estimates():
    first_run()
    for objective in ("nce", "negative", "hs", "softmax"):
        options = {"objective": objective, "skip_gram": True, **KEYWORDS}
        model = w2vcli.train("new.txt", "m.w2v", from_="old.bin", **options)
        assert np.isnan([model.estimate("w5_0", "t0_0"), model.estimate("t0_0", "w5_0")]).all()
        assert 0.5 < model.estimate("w5_0", "t5_0").pmi < 4
        contexts = joint_contexts(Estimates(model_in("m.w2v")), [model.index["t5_0"], 0])
        assert np.exp(contexts[model.counts == 0]).sum() < 1e-6
    pair = w2v_json("similarity", "m.w2v", "w5_0", "t0_0")
    assert pair["pmi"] is pair["conditional"] is None and pair["cosine"]
    assert "does not occur in the model's training corpus" in refusal(
        "paraphrase", "m.w2v", "w5_0", "t0_0"
    )


def test_every_run_reports_the_words_added_and_left_out():
    first_run()
    write("new.txt", planted_text(things=NEW) + "w0_0 once twice twice\n")
    command = "train", "new.txt", "--from", "old.w2v", "-o", "new.w2v"
    assert "added 28 new word(s), and left out 2" in w2v(*command).err
    report = w2v_json(*command, "--max-vocab", 70)
    assert (report["words_added"], report["words_left_out"]) == (2, 28)


def test_an_inherited_flag_can_be_switched_off():
    old = first_run("--fixed-window", "--exclude-window", "--lowercase")
    assert old.settings.fixed_window and old.reading.lowercase
    w2v(
        "train",
        "new.txt",
        "--from",
        "old.w2v",
        "-o",
        "m.w2v",
        "--no-fixed-window",
        "--no-lowercase",
    )
    new = model_in("m.w2v")
    assert new.settings.exclude_window and not (new.settings.fixed_window or new.reading.lowercase)


def test_a_preset_gives_way_to_frozen_vectors(model, corpus):
    options = {"from_": model, "freeze": True, "iter": 1}
    frozen = w2vcli.train(corpus, preset="fast", **options)
    assert (frozen.matrix == w2vcli.load(model).matrix).all()
    with pytest.raises(w2vcli.SettingsError, match="`matrix` would change"):
        w2vcli.train(corpus, matrix="sum", **options)
