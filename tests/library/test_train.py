"""w2vcli.train: what it takes as a corpus, and how its keywords are read."""

import dataclasses
import inspect
import json
import os
import random
from pathlib import Path
from unittest import mock

import click
import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    OBJECTIVES,
    QUICK,
    files_here,
    planted_text,
    w2v,
    write,
    zipf_text,
)
from w2vcli.cli.catalog import COMMANDS
from w2vcli.cli.main import w2v as group
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources import in_memory
from w2vcli.training.plan import make_plan


def saved(corpus, **keywords):
    w2vcli.train(corpus, **KEYWORDS | keywords).save("saved.w2v")
    return Path("saved.w2v").read_bytes()


def sentences(path):
    return (line.split() for line in Path(path).read_text("utf-8").splitlines())


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_path_a_generator_and_the_command_give_the_same_bytes(objective):
    write("c.txt", "\n" + zipf_text(20_000, 300).replace("w1", "Ä猫").replace("w7\n", "\n\n"))
    options = "--objective", objective, "--skip-gram", "--lowercase", "--sample", 0.01
    w2v("train", "c.txt", "-o", "m.w2v", *QUICK, *options)
    keywords = {"objective": objective, "skip_gram": True, "lowercase": True, "sample": 0.01}
    expected = Path("m.w2v").read_bytes()
    for corpus in ("c.txt", [Path("c.txt")], sentences("c.txt"), list(sentences("c.txt"))):
        assert saved(corpus, **keywords) == expected


def test_the_defaults_are_the_commands(corpus):
    w2v("train", corpus, "-o", "m.w2v", "--threads", 1)
    w2vcli.train(corpus, output="same.w2v", threads=1)
    assert Path("same.w2v").read_bytes() == Path("m.w2v").read_bytes()


@pytest.mark.parametrize("seed", range(8))
def test_tokens_are_taken_as_given(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(in_memory, "BATCH_BYTES", chance.choice([1, 50, 10_000]))
    words = ["whole milk", " a", "a", "a\tb", "\u3000", "\ufeffc", "x" * 15, "x" * 16, "猫,", "\r"]
    lines = [chance.choices(words, k=chance.randrange(9)) for _ in range(300)]
    model = w2vcli.train(lines, **KEYWORDS)
    numbered = w2vcli.train([[words.index(word) for word in line] for line in lines], **KEYWORDS)
    assert model.words == [words[int(number)] for number in numbered.words]
    assert sorted(model.words) == sorted(words) and (model.matrix == numbered.matrix).all()


def test_integer_ids_are_their_digits():
    ids = np.random.default_rng(0).integers(-3, 30, (500, 8))
    expected = saved(write("c.txt", "".join(" ".join(map(str, row)) + "\n" for row in ids)))
    mixed = [(str(row[0]), *row[1:]) for row in ids]
    for corpus in (ids, ids.tolist(), ids.astype(str), mixed, map(iter, ids)):
        assert saved(corpus) == expected
    model = w2vcli.load("saved.w2v")
    assert 7 in model and (model[np.int32(7)] == model["7"]).all()


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (["the cat sat", "the dog ran"], r"line\.split\(\)"),
        (["the", "cat"], r"line\.split\(\)"),
        ("the cat sat\n" * 1000, r"line\.split\(\)"),
        (iter(["the cat sat\n"]), r"line\.split\(\)"),
        ([["a", "b"], "the cat"], r"sentence 2 is 'the cat'.*line\.split\(\)"),
        ([b"the cat"], "not a list of tokens"),
        ([{"text": "the cat"}], "not a list of tokens"),
        ([1, 2, 3], "not a list of tokens"),
        ([["a"], None], "sentence 2 is None"),
        ([["a", 1.5]], "1.5 is float"),
        ([["a", True]], "True is bool"),
        ([["a", b"b"]], "is bytes"),
        ([[["a", "b"]]], "is list"),
        ([["a"], ["b", "c\n"]], r"sentence 2: the token 'c\\n'"),
        ([[], ["a\0b"]], "sentence 2: a token holds a NUL"),
        ([["\udcff"]], "surrogates"),
        ([], "empty"),
    ],
)
def test_what_is_no_list_of_tokens_is_refused(corpus, message):
    with pytest.raises(w2vcli.W2VError, match=message) as error:
        w2vcli.train(corpus, min_count=1)
    assert len(str(error.value)) < 300


def test_a_failure_in_the_corpus_reaches_the_caller():
    def corpus():
        yield ["a", "b"]
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        w2vcli.train(corpus())


def test_a_word_that_an_output_cannot_hold_is_refused_before_training():
    baskets, epochs = [["whole milk", "whole_milk"]] * 50, []
    with pytest.raises(w2vcli.W2VError, match="'whole milk'"):
        w2vcli.train(baskets, "v.bin", callback=epochs.append)
    for function in (w2vcli.build_vocab, w2vcli.phrases):
        with pytest.raises(w2vcli.W2VError, match="'whole milk'"):
            function(baskets, "out.txt")
    assert epochs == files_here() == []
    w2vcli.train(baskets, "m.w2v", sample=0)
    assert w2vcli.load("m.w2v").words == baskets[0]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"size": 0}, "`size` must be at least 1"),
        ({"size": "100"}, "`size` must be a whole number"),
        ({"window": 2.5}, "`window` must be a whole number"),
        ({"tie": "no"}, "`tie` must be True or False"),
        ({"objective": "sg"}, "`objective` must be one of"),
        ({"tokenize": "words"}, "taken as given"),
        ({"min_count": -1}, "`min_count`"),
        ({"threads": 0}, "`threads`"),
        ({"cbow": True, "skip_gram": True}, "contradicts"),
        ({"iter": 2, "epochs": 3}, "contradicts"),
        ({"freeze": True}, "`freeze` needs `from_`"),
        ({"output": "v", "format": "csv"}, "`format` must be one of"),
    ],
)
def test_errors_name_keywords(keywords, message):
    with pytest.raises(w2vcli.SettingsError, match=message):
        w2vcli.train([["a", "b"]], **keywords)


def test_an_unknown_keyword_gets_a_hint():
    for given, ours in (("vector_size", "size"), ("workers", "threads"), ("windows", "window")):
        with pytest.raises(TypeError, match=f"no keyword '{given}'; use '{ours}'"):
            w2vcli.train([], **{given: 1})


def test_numpy_numbers_can_be_stored(corpus):
    numbers = {"size": np.int64(24), "sample": np.float32(0), "min_count": np.int8(5)}
    assert saved(corpus, **numbers, tie=np.False_, checkpoint="c.w2v") == saved(corpus)


def test_every_option_is_in_the_signature_and_the_docstring():
    names = {field.name for field in dataclasses.fields(Settings)} | {"iter", "encoding", "vocab"}
    parameters = inspect.signature(w2vcli.train).parameters
    assert names < set(parameters)
    assert [name for name in parameters if f" {name}: " not in w2vcli.train.__doc__] == []


@pytest.fixture
def meant_by_none(monkeypatch):
    """The values that a run gets for the keywords that were left at None."""
    spy = mock.Mock(wraps=make_plan)
    monkeypatch.setattr("w2vcli.api.train.make_plan", spy)
    w2vcli.train([["a", "b"]] * 9, sample=0)
    request = spy.call_args.args[0]
    groups = request.reading.decoding, request.reading, request.options, request.settings
    named = {name: value for group in groups for name, value in vars(group).items()}
    return named | {"threads": request.threads, "min_count": request.min_count}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_a_keyword_with_the_same_default(name, meant_by_none):
    vectors = w2vcli.TrainedModel
    functions = {
        "neighbors": [w2vcli.load, vectors.neighbors, vectors.neighbor_table],
        "analogy": [vectors.analogy, vectors.score_analogies],
        "similarity": [vectors.estimate, vectors.score_pairs],
        "paraphrase": [vectors.paraphrase],
        "predict": [vectors.predict, vectors.prediction_table],
    }.get(name) or [getattr(w2vcli, name.replace("-", "_"))]
    keywords = {k: p.default for f in functions for k, p in inspect.signature(f).parameters.items()}
    for option in group.get_command(click.Context(group), name).params:
        keyword = option.opts[-1].lstrip("-").replace("-", "_").replace("from", "from_")
        if isinstance(option, click.Option) and keyword not in ("json", "quiet", "all"):
            assert keyword in keywords or (name, keyword) == ("info", "threads")
            default = option.to_info_dict()["default"]
            if keywords.get(keyword) is None:
                default = default() if callable(default) else default
                assert default in (None, False) or default == meant_by_none[keyword], keyword
            elif keywords[keyword] is not inspect.Parameter.empty:
                assert default in (keywords[keyword], [keywords[keyword]]), keyword


def test_going_on_from_a_model_in_memory(corpus):
    old = w2vcli.train(corpus, "old.w2v", lowercase=True, window=2, **KEYWORDS)
    before, new = old.matrix.copy(), write("new.txt", planted_text(things=range(9, 15)).upper())
    w2v("train", new, "--from", "old.w2v", "-o", "m.w2v", *QUICK)
    assert saved(sentences(new), from_=old) == Path("m.w2v").read_bytes()
    assert (old.matrix == before).all() and w2vcli.load("m.w2v").settings.window == 2


@pytest.mark.parametrize("words", [["</s>", "w0_0", "old"], ["w0_0", "</s>", "old"]])
def test_the_sentence_mark_of_earlier_vectors_is_left_out(corpus, words):
    earlier = w2vcli.from_arrays(words, np.eye(3, 24))
    model = w2vcli.train(corpus, from_=earlier, freeze=True, **KEYWORDS)
    assert model.words[:2] == ["w0_0", "old"] and "</s>" not in model
    assert (model["w0_0", "old"] == earlier["w0_0", "old"]).all()


def test_a_vocabulary_from_build_vocab(corpus):
    vocabulary = w2vcli.build_vocab(sentences(corpus), "vocab.txt", max_vocab=30)
    assert (
        Path("vocab.txt").read_text()
        == w2v("build-vocab", corpus, "-o", "-", "--max-vocab", 30).out
    )
    assert saved(corpus, vocab=vocabulary) == saved(corpus, vocab="vocab.txt")


@pytest.mark.parametrize("callback", [3, "print", [print]])
def test_a_callback_that_cannot_be_called_is_refused_before_the_corpus_is_read(callback):
    corpus = iter([["a", "b"]])
    with pytest.raises(w2vcli.SettingsError, match="`callback` must be a function"):
        w2vcli.train(corpus, callback=callback)
    assert list(corpus) == [["a", "b"]]


def test_the_callback_and_the_log_get_each_epoch(corpus):
    epochs = []
    model = w2vcli.train(corpus, callback=epochs.append, log=Path("log"), **KEYWORDS | {"iter": 3})
    assert [(epoch.epoch, epoch.loss) for epoch in epochs] == list(enumerate(model.losses, 1))
    logged = map(json.loads, Path("log").read_text().splitlines())
    assert [line | {"validation_loss": None} for line in logged] == list(map(vars, epochs))
    assert len(epochs) == 3 and model.summary["tokens"] == 60_000


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_model_that_cannot_be_written_is_not_lost(corpus):
    with pytest.raises(w2vcli.NotSaved, match="No space") as failure:
        w2vcli.train(corpus, "/dev/full", **KEYWORDS)
    assert (failure.value.model.matrix == w2vcli.train(corpus, **KEYWORDS).matrix).all()
