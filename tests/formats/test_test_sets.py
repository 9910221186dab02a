import pytest

import w2vcli
from tests.support import write
from w2vcli.config.reading import UTF8
from w2vcli.errors import W2VError, W2VWarning
from w2vcli.formats.testsets import read_dictionary, read_pairs, read_questions, read_words
from w2vcli.formats.vocabulary import read_vocabulary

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


LAYOUTS = {
    "an id column": "id,word1,word2,score|{n},{a},{b},{s}",
    "ids with no header": "{n}\t{a}\t{b}\t{s}",
    "ids that are not numbers": "p{n},{a},{b},{s}",
    "pandas' index": ",a,b,c|{n},{a},{b},{s}",
    "pandas' index and tabs": "\tword1\tword2\tsimilarity|{n}\t{a}\t{b}\t{s}",
    "pandas with no names": ",0,1,2|{n},{a},{b},{s}",
    "R's row names": '"a" "b" "c"|"{n}" "{a}" "{b}" {s}',
    "vecto, score first": ",similarity,word1,word2,relation|{n},{s},{a},{b},none",
    "vecto, a last row of nothing": ",word1,word2,similarity|{n},{a},{b},{s}|4,,,",
    "an index at the end": "word2,word1,similarity,|{a},{b},{s},{n}",
    "the score first": "{s} {a} {b}",
    "Rare Words": "{a}\t{b}\t{s}\t7\t6{ragged}",
    "SimVerb": "{a}\t{b}\tV\t{s}\t{relation}",
    "SimLex": "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)|{a}\t{b}\tN\t{s}\t2.7\t0.4",
    "WordSim, with its judges": "Word 1,Word 2,Human (mean),1,2|{a},{b},{s},9,6.5",
    "WordSim, with relations": "t\t{a}\t{b}\t{s}",
    "a title": "Pairs of the spring study;;\n\nw1;w2;rating|{a};{b};{s}",
    "a count of ratings": "a,b,value,n_ratings,SD(SimLex)|{a},{b},{s},12,0.5",
    "a count before the score": "word1,word2,judges,score,note|{a},{b},12,{s},",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_columns_of_pairs_are_recognised(layout):
    pairs = [("cat", "dog", 9.5), ("cat", "car", 1), ("car", "bus", 8.25), ("dog", "bus", 2)]
    lines = []
    for part in LAYOUTS[layout].split("|"):
        extras = [
            {"n": n, "ragged": "\t5" * n, "relation": ["SYNONYMS", "NONE"][n % 2]} for n in range(4)
        ]
        rows = [part.format(a=a, b=b, s=s, **e) for (a, b, s), e in zip(pairs, extras, strict=True)]
        lines += rows if "{" in part else [part]
    assert read_pairs(saved("\n".join(lines))) == pairs


def test_words_may_be_numbers():
    for text in (
        "7 3 9\n5 3 1\n",
        "score,a,b\n9,7,3\n1,5,3\n",
        "id,item1,item2,score\n1,7,3,9\n2,5,3,1\n",
    ):
        assert read_pairs(saved(text)) == [("7", "3", 9), ("5", "3", 1)]


def test_lemmas_lose_their_part_of_speech():
    vectors = w2vcli.from_arrays(["sun", "shine", "cold"], [[1, 0], [1, 1], [0, 1]])
    assert vectors.score_pairs(saved("sun-n shine-v 50.0\nsun-n cold-j 3.0\n")).answered == 2


def test_questions_as_a_table():
    text = "A title,,\n,type,word1,word2,word3,target\n0,s,a,b ,c,d\n1,t,e,f,g,new york\n2,,,,,\n"
    assert [(section.name, section.questions) for section in read_questions(saved(text))] == [
        ("s", [list("abcd")]),
        ("t", [["e", "f", "g", "new york"]]),
    ]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_questions, ": s\na b c d\na b c\n", "line 3"),
        (read_questions, ": only a section\n", "no questions"),
        (read_pairs, PAIRS + "a\tb\tmuch\n", "line 3"),
        (read_pairs, PAIRS + "a\tb\tnan\n", "line 3"),
        (read_pairs, PAIRS + "Total\t\t9.5\n", "line 3"),
        (read_pairs, "a,b,7,5\n", "line 1"),
        (read_pairs, "a\tb\t7.x\n" + PAIRS, "line 1"),
        (read_pairs, "a\tb\tn/a\n" + PAIRS, "line 1"),
        (read_pairs, "7\t3\t9\t2\n5\t3\t1\t8\n", r"two words among the columns 1 \('7'\), 2"),
        (read_pairs, "cat dog fox 1\nsun sea sky 2\n", "two words among the columns"),
        (read_pairs, "cat dog 1 9\nsun sea 7 2\n", r"score among the columns 3 \('1'\), 4"),
        (read_pairs, "a,b,score\ncat,dog,7\nsun,sea,7,5\n", "line 3"),
        (read_pairs, "a,b,score\ncat,dog,n/a\nsun,sea,7\nsun,sky,1\n", "line 2"),
        (read_pairs, "word1,word2,score\n,dog,1\n,sea,7\n", "found 2 column"),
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


def test_a_dictionary_may_have_scores():
    write("d.txt", "cat\tKatze\t0.93\ndog\tHund\t1\n")
    assert read_dictionary("d.txt", UTF8) == [("cat", "Katze"), ("dog", "Hund")]
    with pytest.raises(W2VError, match="line 2"):
        read_dictionary(str(write("d.txt", "cat Katze\nnew york Neuyork\n")), UTF8)
