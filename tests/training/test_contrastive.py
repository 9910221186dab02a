"""--objective contrastive and --preset texts: word vectors whose mean tells texts apart."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests import reference
from tests.support import (
    SCRIPTS,
    W2V,
    Impatient,
    as_text,
    make_trainer,
    model_bytes,
    refusal,
    run,
    train_watched,
    w2v,
    w2v_json,
    write,
)
from w2vcli._native.train import kernel
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine import contrastive, trainer
from w2vcli.training.engine.contrastive import PASSAGE_LENGTH, Sharpness
from w2vcli.training.listener import Stopped

TOPICS = 12
OPTIONS = {"preset": "texts", "size": 32, "threads": 1}
WORKER = {"objective": "contrastive", "optimizer": "scaled", "epochs": 1}


def spelled(number):
    """Returns a word that shares hardly any n-gram with those of other numbers."""
    return "".join(random.Random(number).choices("bcdfghjklmnpqrstvwxz", k=7))


def documents(count=1500, seed=0, topics=range(TOPICS), length=6):
    """Document i is about topic i % len(topics). A topic has 40 words, so few texts share any."""
    draw = random.Random(seed)
    return [
        [spelled(100 * topic + draw.randrange(40)) for _ in range(length)]
        + draw.choices(["the", "of", "and"], k=length)
        for topic in itertools.islice(itertools.cycle(topics), count)
    ]


def topic_accuracy(model, topics=range(TOPICS)):
    """Returns how often the nearest of some unseen two-word texts has the same topic."""
    texts = [" ".join(words) for words in documents(5 * len(topics), 9, topics, length=2)]
    rows = model.embed(texts, normalize=True)
    cosines = rows @ rows.T - 2 * np.eye(len(rows))
    return np.mean((cosines.argmax(axis=1) - np.arange(len(rows))) % len(topics) == 0)


@pytest.fixture(scope="module")
def text_model():
    return w2vcli.train(documents(), **OPTIONS)


def test_the_reference_step_follows_the_gradient_of_its_loss():
    matrix, temperature = np.random.default_rng(0).normal(size=(6, 5)), 0.3
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    halves = [([0], [1]), ([2], [3]), ([4], [5])]
    moved, loss = reference.contrastive_step(matrix, halves, temperature, np.ones(6))
    for place in np.ndindex(matrix.shape):
        nudged = matrix.copy()
        nudged[place] += 1e-7
        _, after = reference.contrastive_step(nudged, halves, temperature, np.ones(6))
        slope = (after - loss) / 1e-7
        assert (moved - matrix)[place] == pytest.approx(-temperature * slope, abs=1e-5)


@pytest.mark.parametrize("name", kernel.available())
@pytest.mark.parametrize("size", [19, 160])
def test_a_step_is_that_of_the_reference(name, size, monkeypatch):
    """Only two texts have different words, so every way to deal the halves can be tried."""
    monkeypatch.setenv("W2V_KERNEL", name)
    lines = [["a", "b", "c"], ["c", "d", "w0"], *([f"w{i}"] * (3 + i % 2 * 2) for i in range(35))]
    run = make_trainer(as_text([*lines, ["alone"]]), size=size, alpha=0.3, **WORKER)
    model, before = run.model, run.model.inputs.astype(float)
    assert run.schedule.pieces == 1
    run.advance(1)

    counts = model.vocabulary.counts
    weights = np.log(1 + contrastive.COMMON_SHARE * counts.sum() / counts)
    np.testing.assert_allclose(np.linalg.norm(before, axis=1), weights, rtol=1e-5)
    rates = 0.3 * weights**2 / (contrastive.PRIOR_USES + counts) ** contrastive.USES_POWER
    rows = [[model.words.index(word) for word in line] for line in lines]
    steps = []
    for orders in itertools.product(*map(itertools.permutations, rows[:2])):
        dealt = [*map(list, orders), *rows[2:]]
        halves = [(one[: len(one) // 2 + 1], one[len(one) // 2 :]) for one in dealt]
        steps.append(reference.contrastive_step(before, halves, 0.25, rates))
    expected, loss = min(steps, key=lambda step: np.abs(step[0] - model.inputs).max())
    np.testing.assert_allclose(model.inputs, expected, atol=2e-5)
    assert np.abs(model.inputs - before).max() > 0.05
    assert run.position.loss == pytest.approx(loss, rel=1e-4)
    assert run.position.predictions == len(lines)


@pytest.mark.parametrize("longest", [3, 40, PASSAGE_LENGTH - 1])
def test_an_epoch_trains_each_short_document_once(longest):
    draw = random.Random(longest)
    lines = [["a", "b", "c"] * PASSAGE_LENGTH for _ in range(3000)]
    lines = [line[: draw.randint(0, longest)] for line in lines]
    run = make_trainer(as_text(lines), threads=2, size=4, **WORKER)
    run.advance(run.schedule.pieces)
    assert run.position.predictions == sum(len(line) > 1 for line in lines)


@pytest.mark.parametrize("length", [PASSAGE_LENGTH + 150, 40 * PASSAGE_LENGTH])
def test_long_documents_are_sampled_from_end_to_end_and_never_joined(length):
    lines = [[f"d{line}w{place}" for place in range(length)] for line in range(40_000 // length)]
    run = make_trainer(as_text(lines), size=4, **WORKER | {"epochs": 30})
    before, passages = run.model.inputs.copy(), 0
    for epoch in range(30):
        run.position = trainer.Position(epoch)
        run.advance(run.schedule.pieces)
        passages += run.position.predictions
    assert (run.model.inputs != before).any(axis=1).all()
    assert passages / 30 == pytest.approx(len(lines) * length / PASSAGE_LENGTH, rel=0.05)


def test_a_piece_with_very_many_documents_is_trained_whole():
    lines = [["a", "b"]] * 5000 + [["c", "d"] * 100_000] * 8
    run = make_trainer(as_text(lines), size=4, **WORKER)
    run.advance(run.schedule.pieces)
    assert run.position.predictions == pytest.approx(5000 + 1_600_000 / PASSAGE_LENGTH, rel=0.02)


def test_lines_that_yield_no_passage_do_not_shrink_the_batches():
    lines = [line for one in documents(960) for line in (one, *[["alone"]] * 30)]
    run = make_trainer(as_text(lines), size=4, **WORKER)
    run.advance(run.schedule.pieces)
    assert run.schedule.pieces in (15, 16) and run.position.predictions == 960


def test_sharpness_grows_with_the_corpus_between_two_bounds():
    def of(tokens):
        return Sharpness.of(Vocabulary(["a"], np.array([tokens]), 1))

    assert of(10) == of(200_000) == (0.25, 64, 0.5)
    assert of(2_000_000) == pytest.approx((0.25 / 3**0.5, 128, 0.5**0.5))
    assert of(20_000_000) == of(10**12) == pytest.approx((0.25 / 3, 256, 1))


@pytest.mark.parametrize(("length", "epochs"), [(1, 5), (8, 8), (50, 15)])
def test_short_documents_get_fewer_epochs_unless_a_number_is_given(length, epochs):
    lines = documents(50, length=length)
    assert len(w2vcli.train(lines, **OPTIONS).losses) == epochs
    assert len(w2vcli.train(lines, epochs=9, **OPTIONS).losses) == 9


def test_texts_that_share_no_word_are_matched_by_topic(text_model):
    assert topic_accuracy(text_model) > 0.95
    assert topic_accuracy(w2vcli.train(documents(), alpha=1e-9, **OPTIONS)) < 0.5
    lengths = {word: np.linalg.norm(text_model[word]) for word in ("the", spelled(0))}
    assert lengths["the"] < lengths[spelled(0)] / 3


@pytest.mark.parametrize("threads", [2, 16])
def test_threads_learn_as_much(threads):
    assert topic_accuracy(w2vcli.train(documents(), **OPTIONS | {"threads": threads})) > 0.95


def test_a_rare_form_learns_from_its_stem():
    lines = [*documents(), [spelled(0) + "ing"]]
    options, topic = OPTIONS | {"size": 512}, [spelled(number) for number in range(1, 40)]
    without, with_ngrams = (
        w2vcli.train(lines, subwords=subwords, **options).similarity(spelled(0) + "ing", topic)
        for subwords in (0, "4-5")
    )
    assert with_ngrams > 0.2 > abs(without)


def test_embed_is_the_plain_mean_in_every_form_of_the_model(text_model):
    from model2vec import StaticModel

    words = [spelled(0), "the", spelled(101), "the"]
    text, mean = f"{' '.join(words).upper()}, {spelled(0)}ing!", text_model[words].mean(axis=0)
    text_model.save("m.w2v")
    w2v("export", "m.w2v", "--top", 10_000, "-o", "small.w2v")
    w2v("export", "m.w2v", "--format", "model2vec", "-o", "embedder")
    found = [model.embed(text) for model in (text_model, *map(w2vcli.load, ["m.w2v", "small.w2v"]))]
    found.append(w2vcli.embed("m.w2v", write("t.txt", text)).matrix[0])
    found.append(StaticModel.from_pretrained(Path("embedder").resolve()).encode([text])[0])
    np.testing.assert_allclose(found, [mean] * 5, atol=1e-5)


@pytest.mark.parametrize("options", [{"dtype": "int8", "size": 16}, {"normalize": True}])
def test_exports_still_match_topics(options, text_model):
    assert topic_accuracy(w2vcli.export(text_model, **options)) > 0.9


def test_similarity_gives_the_cosine_alone(text_model):
    text_model.save("m.w2v")
    shown = w2v_json("similarity", "m.w2v", spelled(0), spelled(1))
    assert shown["cosine"] > 0.5 and "pmi" not in shown
    assert "PMI" not in w2v("similarity", "m.w2v", spelled(0), spelled(1)).out


def test_the_preset_reads_prose_in_lower_case_unless_told_otherwise():
    write("c.txt", "The Cat sat\nA DOG, too\n")
    assert {*w2vcli.train("c.txt", **OPTIONS).words} == {"the", "cat", "sat", "a", "dog", "too"}
    assert "DOG" in w2vcli.train("c.txt", lowercase=False, **OPTIONS)
    assert "dog," in w2vcli.train("c.txt", tokenize="whitespace", **OPTIONS)
    write("c.txt", "Whole Milk;Tea\nTea;Rye\n")
    assert "Whole Milk" in w2vcli.train("c.txt", separator=";", **OPTIONS)


def test_a_file_is_a_document_in_a_folder_or_on_request():
    Path("docs").mkdir()
    for number, words in enumerate(documents(600)):
        write(f"docs/{number}.txt", "".join(f"{word}\n" for word in words))
    assert topic_accuracy(w2vcli.train("docs", **OPTIONS)) > 0.9
    files = sorted(Path("docs").iterdir())
    assert topic_accuracy(w2vcli.train(files, documents="files", **OPTIONS)) > 0.9
    command = "train", "docs", "-o", "m.w2v", "--documents"
    assert "one token" in refusal(*command, "lines", "--preset", "texts")
    assert "--documents needs --preset texts" in refusal(*command, "files", status=2)


def test_validation_measures_held_out_texts_and_changes_nothing(text_model):
    model = w2vcli.train(documents(), validate=documents(400, seed=1), **OPTIONS)
    losses = model.summary["validation_loss"]
    assert losses[-1] < losses[0]
    assert losses[-1] == pytest.approx(model.summary["loss"][-1], abs=0.3)
    assert model.matrix.tobytes() == text_model.matrix.tobytes()


def test_a_run_that_is_stopped_often_ends_in_the_same_bytes(text_model):
    for stops in itertools.count():  # noqa: B007
        try:
            resumed = train_watched(Impatient, documents(), checkpoint="c.w2v", **OPTIONS)
        except Stopped:
            continue
        break
    assert stops >= 6 and model_bytes(resumed) == model_bytes(text_model)


def test_a_reproducible_run_ignores_the_number_of_threads():
    runs = [
        w2vcli.train(documents(), reproducible=True, **OPTIONS | {"threads": threads})
        for threads in (1, 3)
    ]
    assert model_bytes(runs[0]) == model_bytes(runs[1]) and topic_accuracy(runs[0]) > 0.95


def test_ranks_train_it_together():
    write("c.txt", as_text(documents()))
    options = "--mpi", "--preset", "texts", "--size", 32, "--threads", 1
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], "train", "c.txt", "-o", "m.w2v", *options)
    assert topic_accuracy(w2vcli.load("m.w2v")) > 0.95


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("is_small", [False, True])
def test_continued_training_adds_topics_and_keeps_the_others(freeze, is_small, text_model):
    start = w2vcli.export(text_model, dtype="float32") if is_small else text_model
    new = w2vcli.train(documents(topics=range(20, 30)), from_=start, freeze=freeze, threads=1)
    assert new.settings.objective == "contrastive"
    assert topic_accuracy(new) > 0.95 and topic_accuracy(new, range(20, 30)) > 0.95
    assert (new.matrix[: len(start)].tobytes() == start.matrix.tobytes()) == freeze


def test_documents_that_the_model_has_learned_are_not_learned_again(text_model):
    text_model.save("m.w2v")
    command = "train", write("c.txt", as_text(documents())), "--from", "m.w2v", "-o", "n.w2v"
    assert "already learned" in w2v(*command).err
    np.testing.assert_array_equal(w2vcli.load("n.w2v").matrix, text_model.matrix)
    assert "already learned" not in w2v(*command, "--alpha", 1).err
    assert np.abs(w2vcli.load("n.w2v").matrix - text_model.matrix).max() > 0.1
    grown = documents() + documents(topics=range(20, 30))
    assert topic_accuracy(w2vcli.train(grown, from_="m.w2v", threads=1), range(20, 30)) > 0.95


def test_a_file_that_forgets_the_weights_gets_a_warning(text_model):
    with pytest.warns(w2vcli.W2VWarning, match="bin cannot record"):
        text_model.save("v.bin")


def test_plain_vectors_of_any_length_get_their_weights():
    plain = w2vcli.train(documents(), size=32, threads=1)
    start = w2vcli.from_arrays(plain.words, 1000 * plain.matrix)
    assert topic_accuracy(w2vcli.train(documents(), from_=start, **OPTIONS)) > 0.95
    with pytest.raises(w2vcli.SettingsError, match=r"`freeze` works only with a \.w2v"):
        w2vcli.train(documents(), from_=start, freeze=True, **OPTIONS)
    with pytest.raises(w2vcli.W2VError, match=r"export the model to \.bin"):
        w2vcli.train(documents(), from_=plain, **OPTIONS)


@pytest.mark.parametrize(
    "options",
    [
        *("--cbow", "--skip-gram", "--window 5", "--negative 5", "--sample 1e-3", "--fixed-window"),
        *("--tie", "--unit-input", "--morphology", "--graph", "--hold-out-last", "--matrix sum"),
        *("--optimizer sgd", "--update tiles", "--next-epochs 1", "--noise-power 1"),
        "--preset fast",
    ],
)
def test_settings_without_a_meaning_are_refused(options, corpus):
    command = "train", corpus, "-o", "m.w2v", "--objective", "contrastive", *options.split()
    message = refusal(*command, status=2)
    assert options.split()[0] in message and "--objective contrastive" in message


def test_questions_about_probabilities_are_refused(text_model, corpus):
    text_model.save("m.w2v")
    for question in ["predict", "the"], ["paraphrase", "the", "of"], ["diagnose", corpus]:
        assert "no PMI" in refusal(question[0], "m.w2v", *question[1:])
    assert "no PMI" in refusal("evaluate", "m.w2v", corpus)
    assert not {"window", "cbow", "negative"} & w2vcli.info("m.w2v")["settings"].keys()


def test_one_short_document_is_too_little():
    with pytest.raises(w2vcli.W2VError, match="at least two documents"):
        w2vcli.train([["one", "short", "document"]], **OPTIONS)
