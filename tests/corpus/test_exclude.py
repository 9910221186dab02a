"""`exclude` drops tokens from a corpus, and keeps words out of answers."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    as_text,
    planted_text,
    refusal,
    sentences_of,
    sessions,
    w2v,
    w2v_json,
    write,
)

HISTORIES = [[item.removeprefix("i") + "1" for item in session] for session in sessions(400)]


def padded(pad="0", at_start=False):
    filled = ([history, [pad] * (8 - len(history))] for history in HISTORIES)
    return [b + a if at_start else a + b for a, b in filled]


def test_excluded_tokens_train_as_if_the_corpus_never_had_them():
    text = planted_text(500)
    write("stop.txt", "\ufeff# stop words\r\nr0_1\r\n\r\nT2_0\r\nabsent\r\n")
    cleaned = text.replace("r0_1 ", "").replace("t2_0 ", "").replace(" t2_0", "")
    options = "--lowercase", "-o", "-"
    for command in (["build-vocab"], ["train", *QUICK]):
        expected = w2v(*command, write("cleaned.txt", cleaned), *options).out
        assert (
            w2v(*command, write("c.txt", text), "--exclude", "stop.txt", *options).out == expected
        )


def test_a_model_remembers_its_excluded_tokens():
    w2vcli.train(write("c.txt", planted_text(500)), "m.w2v", exclude=["r0_1"], **KEYWORDS)
    assert w2vcli.info("m.w2v")["settings"]["exclude"] == 1
    assert "r0_1" not in w2vcli.train("c.txt", from_="m.w2v", **KEYWORDS)
    assert "r0_1" in w2vcli.train("c.txt", from_="m.w2v", exclude="/dev/null", **KEYWORDS)


def test_a_vocabulary_file_loses_the_excluded_tokens():
    w2vcli.build_vocab(write("c.txt", planted_text(500)), "vocab.txt")
    assert "r0_1" not in w2vcli.train("c.txt", vocab="vocab.txt", exclude=["r0_1"], **KEYWORDS)


def test_a_phrase_may_hold_a_stop_word_and_a_hashtag_is_no_comment():
    options = {"phrases": write("p.txt", "bank of england\n"), "tokenize": "prose"}
    write("c.txt", "the bank of england, of course #ad\n"), write("stop.txt", "of\nthe\n#ad\n")
    assert sentences_of("c.txt", exclude="stop.txt", **options) == [["bank_of_england", "course"]]


def test_an_id_is_excluded_in_both_its_spellings():
    log = pd.DataFrame({"user": [1, 1, 1, 1], "item": ["7", "0", "0.0", "9"]})
    assert sentences_of(log, field="item", group_by="user", exclude=[0]) == [["7", "9"]]


@pytest.mark.parametrize("pad", ["0", "<pad>", "-1"])
@pytest.mark.parametrize("at_start", [False, True])
def test_padding_is_refused_until_it_is_excluded(pad, at_start):
    write("c.txt", as_text(padded(pad, at_start))), write("pad.txt", pad)
    options = "--preset", "items", "--hold-out-last", "--threads", 1, "--iter", 1, "-o", "m.w2v"
    assert f"{pad!r} looks like padding" in (message := refusal("train", "c.txt", *options))
    assert "--exclude" in message
    w2v("train", write("plain.txt", as_text(HISTORIES)), *options)
    expected = w2v_json("evaluate", "m.w2v", "plain.txt", "--keep-seen")
    w2v("train", "c.txt", "--exclude", "pad.txt", *options)
    assert w2v_json("evaluate", "m.w2v", "c.txt", "--keep-seen") == expected
    model = w2vcli.load("m.w2v")
    assert model.predict(["11", pad, pad]) == model.predict(["11"])


def test_a_padded_array_is_refused_too_and_the_check_can_be_overridden():
    array = np.array(padded(), int)
    with pytest.raises(w2vcli.W2VError, match="padding"):
        w2vcli.train(array, **KEYWORDS)
    assert "0" in w2vcli.train(array, exclude="/dev/null", **KEYWORDS)


def test_an_item_that_is_bought_again_and_again_is_no_padding():
    histories = [["milk", *history, "milk", "milk"] for history in HISTORIES]
    assert "milk" in w2vcli.train(histories, **KEYWORDS)


@pytest.mark.parametrize("command", ["neighbors", "predict"])
def test_an_excluded_word_is_never_an_answer(model, command):
    def answers(*arguments, **options):
        found = w2v_json(command, model, *arguments, **options)
        return [[result["word"] for result in one["results"]] for one in found]

    for query, stdin in ((["w0_0"], ""), ([], "w0_0\n"), (["--all"], "")):
        usual = answers(*query, "-n", 12, stdin=stdin)
        barred = usual[0][:2]
        write("barred.txt", "\n".join([*barred, "absent"]))
        expected = [[word for word in words if word not in barred][:10] for words in usual]
        assert answers(*query, "--exclude", "barred.txt", stdin=stdin) == expected


def test_a_blend_excludes_items_that_only_the_corpus_has():
    model = w2vcli.train(HISTORIES, **KEYWORDS)
    corpus = [["11", "new"]] * 50 + [["11"]]

    def answers(**options):
        *_, (_, _, results) = model.prediction_table(corpus, blend=0.9, **options)
        return [item for item, _ in results]

    assert answers()[0] == answers(exclude=["21"])[0] == "new"
    assert "new" not in answers(exclude=["new"])
