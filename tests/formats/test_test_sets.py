import pytest

from tests.support import write
from w2vcli.errors import W2VError, W2VWarning
from w2vcli.formats.testsets import read_pairs, read_questions, read_words
from w2vcli.formats.vocabulary import read_vocabulary
from w2vcli.settings import UTF8

AS_SAVED = {
    "clean": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\t\n"),
    "no last line end": lambda text: text[:-1],
}
WITH_COMMENTS = AS_SAVED | {"comments": lambda text: f"# a, b; c 1\n{text}#\n"}
PAIRS = "cat\tdog\t7.5\n1990\t猫\t2\n"


def saved(text):
    return str(write("set.txt", text))


@pytest.mark.parametrize("form", WITH_COMMENTS)
def test_questions_pairs_and_word_lists_as_people_save_them(form):
    change = WITH_COMMENTS[form]
    sections = read_questions(saved(change("a b c d\n: two words\ne\tf  g\xa0h\n")))
    assert [(section.name, section.questions) for section in sections] == [
        ("questions", [list("abcd")]),
        ("two words", [list("efgh")]),
    ]
    assert read_pairs(saved(change(PAIRS))) == [("cat", "dog", 7.5), ("1990", "猫", 2)]
    assert read_words(saved(change("new york\n#tag\n")), UTF8, {"#tag"}) == ["new york", "#tag"]


@pytest.mark.parametrize(
    "text",
    [
        *(PAIRS.replace("\t", separator) for separator in (" ", "   ", ",", ", ", ";", "\t\t")),
        "Word 1\tWord 2\tHuman (mean)\n" + PAIRS,
        "Word 1 Word 2 Human (mean)\n" + PAIRS.replace("\t", " "),
        '"a","b","score"\n"cat","dog","7.5"\n"1990","猫",2\n,,\n',
        "sep=;\ncat;dog;7,5;\n1990;猫;2;\n",
        "w1\tw2\tPOS\tscore\tconc\ncat\tdog\tN\t7.5\t1\n1990\t猫\tN\t2\t9\n",
    ],
)
def test_pairs_with_headers_and_other_separators(text):
    assert read_pairs(saved(text)) == [("cat", "dog", 7.5), ("1990", "猫", 2)]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_questions, ": s\na b c d\na b c\n", "line 3"),
        (read_questions, ": only a section\n", "no questions"),
        (read_pairs, PAIRS + "a\tb\tmuch\n", "line 3"),
        (read_pairs, PAIRS + "a\tb\tnan\n", "line 3"),
        (read_pairs, "a,b,7,5\n", "line 1"),
        (read_pairs, "a\tb\t7.x\n" + PAIRS, "line 1"),
        (read_pairs, "a\tb\tn/a\n" + PAIRS, "line 1"),
        (read_pairs, "# nothing\n", "no pairs"),
        (read_vocabulary, "a 1\nb\n", "line 2"),
        (read_vocabulary, "a -1\n", "line 1"),
        (read_vocabulary, "</s> 4\n", "no words"),
    ],
)
def test_what_cannot_be_read_is_named(reader, text, message):
    with pytest.raises(W2VError, match=message):
        reader(saved(text))


@pytest.mark.parametrize("form", AS_SAVED)
def test_vocabularies_as_people_save_them(form):
    text = "</s> 3\n# 1\n甲\u3000乙\t2000000000\nbig  5000000000\n"
    vocabulary = read_vocabulary(saved(AS_SAVED[form](text)))
    assert (vocabulary.words, vocabulary.lines) == (["big", "甲\u3000乙", "#"], 3)
    assert vocabulary.counts.tolist() == [5 * 10**9, 2 * 10**9, 1]


def test_the_first_of_a_duplicate_word_wins():
    with pytest.warns(W2VWarning, match="duplicate"):
        assert read_vocabulary(saved("a 5\nb 3\na 9\n")).counts.tolist() == [5, 3]
