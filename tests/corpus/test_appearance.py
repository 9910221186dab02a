"""Warnings about a corpus that is not ready, and silence about one that is."""

import warnings

import pytest

import w2vcli
from tests.support import KEYWORDS, planted_text, write

PROSE = "“Was it a whale?” he asked, and the whale, being old, said nothing of the sea.\n"
NOT_READY = [
    ("ฉันชอบกินข้าวผัดมากที่สุด วันนี้อากาศดีมากเลยครับ\n", "whitespace", "Thai.*segmenter"),
    ("私は毎朝コーヒーを飲みます。今日は天気がいいですね。\n", "chinese", "Japanese.*MeCab"),
    ("我们今天下午一起去北京大学图书馆看书。\n", "words", "tokenize='chinese'"),
    (PROSE, "whitespace", "raw prose.*tokenize='words'"),
    ('{"id": 1, "text": "the cat sat, and the dog ran."}\n', "words", "JSON Lines.*`field`"),
    ("user,item\n" + "17,230\n" * 9, "whitespace", "CSV.*`group_by`"),
    ("id\ttext\n" + "1\tthe cat sat\n" * 9, "whitespace", "CSV or TSV.*`field`"),
    ("whole milk,yogurt,rolls\n", "whitespace", "CSV.*`separator`"),
    ("<div><p>The cat sat, and the <b>dog</b> ran.</p></div>\n", "whitespace", "HTML"),
    ("he flew from new_york to the coast\n", "words", "phrases.*tokenize='whitespace'"),
]
READY = [
    ("n17\tn4\tn230\n", "whitespace"),
    ("ฉัน ชอบ กิน ข้าวผัด มาก ที่สุด\n", "whitespace"),
    ("私 は 毎朝 コーヒー を 飲み ます 。\n", "whitespace"),
    ("我们 今天 下午 一起 去 北京大学 图书馆 看书 。\n", "whitespace"),
    (PROSE, "words"),
    ("“ was it a whale ? ” he asked , and <unk> of the u.s. said 1,000.5 </s>\n", "whitespace"),
    ("he flew from new_york to B00_17 sku:12; { }\n", "whitespace"),
]


def warnings_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize(("line", "tokenize", "cure"), NOT_READY, ids=[r[2] for r in NOT_READY])
def test_one_warning_names_the_cure(line, tokenize, cure):
    files = [write(f"{part}.txt", line * 20) for part in range(3)]
    with pytest.warns(w2vcli.W2VWarning, match=f"0.txt looks like .*{cure}") as caught:
        w2vcli.phrases(files, "out", threshold=[200, 100], tokenize=tokenize)
    assert len(caught) == 1


@pytest.mark.parametrize(("line", "tokenize"), READY, ids=range(len(READY)))
def test_text_that_is_ready_gets_none(line, tokenize):
    write("c.txt", line * 500)
    assert warnings_of(lambda: w2vcli.build_vocab("c.txt", tokenize=tokenize)) == []


@pytest.mark.parametrize("cut", [{}, {"max_vocab": 30}])
def test_a_corpus_own_vocabulary_raises_no_alarm(cut):
    write("c.txt", planted_text(300) + " ".join(f"rare{n}" for n in range(2000)))
    w2vcli.build_vocab("c.txt", "vocab.txt", **cut)

    def work():
        w2vcli.diagnose(w2vcli.train("c.txt", vocab="vocab.txt", **KEYWORDS), "c.txt")

    assert warnings_of(work) == []
    write("c.txt", planted_text(300).replace("r", "R"))
    assert "was it made from other text" in warnings_of(work)[0]
