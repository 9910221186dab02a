"""Separators, paragraphs, Unicode forms, languages and phrases, wherever the text is cut."""

import random
import re
import unicodedata
from pathlib import Path

import pytest

import w2vcli
from tests.support import KEYWORDS, sentences_of, write, zipf_text
from w2vcli.corpus import cache
from w2vcli.corpus.phrases import connectors as connector_pass
from w2vcli.corpus.phrases import passes as phrases
from w2vcli.files import inputs as reading

BASKETS = "whole milk, yogurt,rolls\nrolls ,whole milk,,\n" * 20


@pytest.fixture(params=[11, 1 << 20])
def any_cuts(request, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", request.param)


def random_text(pieces):
    return "".join(random.Random(1).choices(pieces, k=3000))


def not_empty(lines):
    return [kept for line in lines if (kept := [token for token in line if token])]


@pytest.mark.parametrize("separator", [",", "::", "\t", "，"])
def test_a_separator_alone_ends_tokens(separator, any_cuts):
    text = random_text(["a", "b c", " ", "\xa0", "É", separator, separator, "\n"])
    lines = (map(str.strip, line.split(separator)) for line in text.lower().split("\n"))
    found = sentences_of(write("c.txt", text), separator=separator, lowercase=True)
    assert found == not_empty(lines)


def test_quotes_around_a_whole_token_go():
    write("c.csv", '"whole milk","12"" pizza",5" disk\r\n')
    assert sentences_of("c.csv", separator=",") == [["whole milk", '12" pizza', '5" disk']]


def test_only_a_blank_line_ends_a_paragraph(any_cuts):
    text = random_text(["a", "bc", " ", "\n", "\n", "\t", "d "])
    expected = not_empty(map(str.split, re.split(r"\n\s*\n", text)))
    assert sentences_of(write("c.txt", text.replace("\n", "\r\n")), paragraphs=True) == expected


@pytest.mark.parametrize("form", ["nfc", "nfkc"])
@pytest.mark.parametrize("tokenize", ["whitespace", "words"])
def test_normalising_is_as_if_done_beforehand(form, tokenize, any_cuts):
    text = random_text([*"ae \n™ﬁ²\u0301\u0323\u1100\u1161\u11a8"])
    write("done.txt", unicodedata.normalize(form.upper(), text))
    found = sentences_of(write("c.txt", text), unicode=form, tokenize=tokenize)
    assert found == sentences_of("done.txt", tokenize=tokenize)


def test_turkish_has_two_letters_i(any_cuts):
    words, expected = ["ISPARTA", "İyi", "I\u0307YI"], [["ısparta", "iyi", "iyı"]]
    for corpus in (write("c.txt", " ".join(words)), [words]):
        assert sentences_of(corpus, lowercase=True, language="tr") == expected
    assert sentences_of([words], lowercase=True, language="de") == [["isparta", "iyi", "iyi"]]
    with pytest.raises(w2vcli.SettingsError, match="`language` needs `lowercase`"):
        sentences_of("c.txt", language="tr")


@pytest.mark.parametrize("connectors", [None, ["w1", "w3"]])
@pytest.mark.parametrize("line", [7, 10**9])
def test_phrases_are_joined_as_the_command_joined_them(connectors, line, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 300)
    for module in (connector_pass, cache, phrases):
        monkeypatch.setattr(module, "SPAN_IDS", 500)
    write("c.txt", zipf_text(20_000, 30, line=line))
    options = {"threshold": [0.9, 1], "min_count": 2, "connectors": connectors}
    first, second = w2vcli.phrases("c.txt", "joined.txt", scores="p.tsv", **options)
    assert first.joined > 1000 and second.joined > 100
    tokens = [token for line in sentences_of("c.txt") for token in line]
    assert Path("joined.txt").read_text().replace("_", " ").split() == (tokens)
    assert sentences_of("c.txt", phrases="p.tsv") == sentences_of("joined.txt")


def test_connectors_stand_within_a_phrase_and_never_at_its_edge():
    filler = "".join(f"x{n} of the y{n} of\n" for n in range(200))
    write("c.txt", "the Bank of England\nof the tip of the iceberg\n" * 9 + filler)
    [done] = w2vcli.phrases(
        "c.txt", "out", connectors=write("of.txt", "Of\nthe\n"), lowercase=True, threshold=10
    )
    found = {f"{p.first}_{p.second}": p for p in done.phrases}
    assert found.keys() == {"bank_of_england", "tip_of_the_iceberg"}
    assert found["bank_of_england"].score == pytest.approx((9 - 5) * 1090 / 81)
    assert Path("out").read_text().startswith("the bank_of_england\nof the tip_of_the_iceberg\n")


def test_a_model_reads_queries_and_later_text_as_its_own():
    write("c.txt", "IRMAK Cafe\u0301 in New\nYork.\n\n" * 20)
    options = {"tokenize": "words", "lowercase": True, "language": "tr", "unicode": "nfc"}
    options |= {"paragraphs": True, "phrases": write("p.txt", "new york\n")}
    w2vcli.train("c.txt", "m.w2v", **options, **KEYWORDS)
    Path("p.txt").unlink()
    model = w2vcli.load("m.w2v")
    assert model.words == ["ırmak", "café", "in", "new_york"]
    assert (model[["IRMAK", "Cafe\u0301", "in", "New York"]] == model.matrix).all()
    later = w2vcli.train("c.txt", from_="m.w2v", **KEYWORDS)
    assert later.words == model.words and later.counts.tolist() == [20] * 4
    assert "york" in w2vcli.train("c.txt", from_="m.w2v", paragraphs=False, **KEYWORDS)
    assert w2vcli.info("m.w2v")["format_version"] == 6


def test_tokens_with_spaces_are_kept_where_they_can_be():
    write("b.csv", BASKETS)
    options = KEYWORDS | {"separator": ","}
    with pytest.warns(w2vcli.W2VWarning, match=r"v\.bin .*'whole milk' is 'whole_milk'"):
        model = w2vcli.train("b.csv", ["m.w2v", "v.parquet", "v.bin"], **options)
    for kept in ("m.w2v", "v.parquet"):
        assert w2vcli.load(kept).words == ["whole milk", "rolls", "yogurt"]
    assert w2vcli.load("v.bin").words[0] == "whole_milk"
    assert (w2vcli.load("v.bin")["whole milk"] == model["whole milk"]).all()

    with pytest.warns(w2vcli.W2VWarning, match="whole_milk"):
        w2vcli.build_vocab("b.csv", "vocab.txt", separator=",")
    assert (w2vcli.train("b.csv", vocab="vocab.txt", **options).matrix == model.matrix).all()
    assert w2vcli.train("b.csv", from_="v.bin", **options).words == model.words


@pytest.mark.parametrize("command", [w2vcli.train, w2vcli.build_vocab, w2vcli.phrases])
def test_two_words_never_become_one(command):
    write("b.csv", BASKETS + "whole_milk,rolls\n" * 5)
    with pytest.raises(w2vcli.W2VError, match="'whole milk' and 'whole_milk' would be one"):
        command("b.csv", "out.txt", separator=",")
    assert not Path("out.txt").exists()


def test_a_table_of_phrases_may_have_been_through_a_spreadsheet():
    rows = "note;Pass;joined;count;score;Phrase", ";2.0;1;1;9,5;a_b_c", "x;1.0;1;1;9;a_b"
    write("p.csv", "\r\n".join(rows))
    assert sentences_of([[*"abcab"]], phrases="p.csv") == [["a_b_c", "a_b"]]


def test_emoji_leave_nothing_behind_and_unicodes_word_rules_hold():
    text = 'love ❤️ you love ❤️you 1️⃣ =\u0338 צה״ל צה"ל ג׳ון col·lecció "a" 1·2 a· don\'t 约翰·史\n'
    expected = 'love you love you 1 צה״ל צה"ל ג׳ון col·lecció a 1 2 a don t 约翰 史'
    assert sentences_of(write("c.txt", text), tokenize="words") == [expected.split()]
