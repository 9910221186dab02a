"""`--morphology` in training, in the presets, and in `export`."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors

import w2vcli
from tests.morphology.language import STEMS, text
from tests.support import (
    KEYWORDS,
    QUICK,
    ROOT,
    Impatient,
    refusal,
    train_watched,
    w2v,
    w2v_json,
    write,
)
from w2vcli.training.listener import Stopped

OPTIONS = KEYWORDS | {"skip_gram": True}
WORD, UNSEEN = STEMS[0] + "ed", STEMS[0] + "ly"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("morphology")
    corpus = write(folder / "c.txt", text())
    w2vcli.train(corpus, [folder / "plain.w2v", folder / "plain.bin"], **OPTIONS)
    w2vcli.train(corpus, folder / "m.w2v", morphology=True, subwords="3-5", buckets=9999, **OPTIONS)
    return folder


@pytest.fixture(autouse=True)
def with_files(files, in_own_folder):
    shutil.copytree(files, ".", dirs_exist_ok=True)


def test_training_and_export_take_the_same_step_once():
    w2v("train", "c.txt", "--skip-gram", "--morphology", *QUICK, "-o", "trained.bin")
    for source in ("plain.w2v", "m.w2v"):
        w2v("export", source, "--morphology", "-o", "exported.bin")
        assert Path("exported.bin").read_bytes() == Path("trained.bin").read_bytes()
    assert Path("trained.bin").read_bytes() != Path("plain.bin").read_bytes()
    assert w2v_json("info", "m.w2v")["settings"]["morphology"] is True


def test_export_needs_no_counts_and_sees_the_words_that_it_then_drops():
    whole, top = (w2vcli.export("plain.bin", morphology=True, top=top) for top in (None, 300))
    assert np.array_equal(whole.matrix[:300], top.matrix)
    assert not np.array_equal(whole[WORD], w2vcli.load("plain.bin")[WORD])


def test_predictions_diagnostics_and_further_training_use_the_trained_matrices():
    for command, given in (("predict", WORD), ("diagnose", "c.txt")):
        assert w2v_json(command, "plain.w2v", given) == w2v_json(command, "m.w2v", given)
    plain, finished = (
        w2vcli.train("c.txt", from_=model, morphology=True, iter=1, threads=1)
        for model in ("plain.w2v", "m.w2v")
    )
    assert np.array_equal(plain.matrix, finished.matrix)
    assert w2vcli.train("c.txt", from_="m.w2v", iter=1).settings.morphology


@pytest.mark.filterwarnings("ignore:not in the vocabulary")
def test_out_of_vocabulary_words_follow_the_finished_vectors_and_reach_fasttext():
    model = w2vcli.load("m.w2v")
    assert model.neighbors(UNSEEN, candidates=STEMS[:60])[0][0] == STEMS[0]
    refitted = model._vectors.with_matrix(model._vectors.matrix)
    assert refitted.of_words([UNSEEN]).matrix[0] == pytest.approx(model[UNSEEN])
    model.save("m.ft", "fasttext")
    theirs = load_facebook_vectors("m.ft")
    assert theirs[[WORD, UNSEEN]] == pytest.approx(model[[WORD, UNSEEN]], abs=1e-4)


@pytest.mark.filterwarnings("ignore:not in the vocabulary")
@pytest.mark.parametrize("earlier", ["m.w2v", "plain.w2v", "plain.bin"])
def test_frozen_vectors_keep_every_bit(earlier):
    old, more = w2vcli.load(earlier), write("more.txt", text(some=slice(50, 70)))
    new = w2vcli.train(more, from_=earlier, freeze=True, morphology=True, **OPTIONS)
    assert len(new) > len(old) and np.array_equal(new.matrix[: len(old)], old.matrix)
    if earlier == "m.w2v":
        assert np.array_equal(new[UNSEEN], old[UNSEEN])
        with pytest.raises(w2vcli.SettingsError, match="another `morphology`"):
            w2vcli.train(more, from_=earlier, freeze=True, morphology=False)


@pytest.mark.filterwarnings("ignore:not in the vocabulary")
def test_a_checkpoint_answers_queries_and_resumes_to_the_same_bytes():
    options = OPTIONS | {"morphology": True, "subwords": "3-5", "buckets": 9999}
    with pytest.raises(Stopped):
        train_watched(Impatient, "c.txt", checkpoint="run.w2v", **options)
    assert w2vcli.load("run.w2v").neighbors(UNSEEN)
    w2vcli.train("c.txt", "resumed.w2v", checkpoint="run.w2v", **options)
    assert Path("resumed.w2v").read_bytes() == Path("m.w2v").read_bytes()
    assert np.array_equal(
        w2vcli.export("run.w2v", morphology=True).matrix, w2vcli.load("m.w2v").matrix
    )


def test_a_reproducible_run_has_the_same_bytes_on_any_number_of_threads():
    options = OPTIONS | {"preset": "fast", "reproducible": True}
    one, many = (w2vcli.train("c.txt", **options | {"threads": n})._model for n in (1, 3))
    assert one.smoothed.tobytes() == many.smoothed.tobytes()


@pytest.mark.parametrize("preset", ["fast", "best"])
@pytest.mark.parametrize(
    ("given", "morphology", "trains_ngrams"),
    [
        ({}, True, False),
        ({"subwords": 0}, True, False),
        ({"morphology": False}, False, True),
        ({"subwords": "1-3"}, False, True),
        ({"subwords": "1-3", "morphology": True}, True, False),
    ],
)
def test_a_preset_trains_ngrams_only_where_they_are_asked_for(
    preset, given, morphology, trains_ngrams
):
    settings = w2vcli.train(write("s.txt", text(300)), preset=preset, **KEYWORDS, **given).settings
    assert (settings.morphology, settings.trains_ngrams) == (morphology, trains_ngrams)


def test_what_has_no_meaning_is_refused():
    edges = write("e.txt", "a b\nb c\n")
    assert "--smooth" in refusal("train", edges, "--graph", "--morphology", "-o", "v.bin", status=2)
    assert not w2vcli.train(edges, graph=True, preset="fast", sample=0).settings.morphology
    for wrong in (["--matrix", "next", "-o", "v.bin"], ["-o", "copy.w2v"]):
        assert refusal("export", "plain.w2v", "--morphology", *wrong, status=2)


def test_version_6_has_the_finished_vectors_beside_the_trained_ones():
    model = w2vcli.load(ROOT / "tests/data/morphology-v6.w2v")
    assert model.settings.morphology and model.settings.subwords == "4-4"
    assert np.array_equal(w2vcli.export(model, matrix="in", top=len(model)).matrix, model.matrix)
    assert not np.array_equal(model.matrix, model._model.inputs)
