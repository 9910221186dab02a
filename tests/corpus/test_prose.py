"""`tokenize="prose"`: its tokens, and that the reader and the model2vec export agree on them."""
# ruff: noqa: E501

import random
import unicodedata

import numpy as np
import pytest
from tokenizers import Tokenizer

import w2vcli
from tests.support import sentences_of, write
from w2vcli.config.reading import Reading
from w2vcli.corpus.text import passages
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.files import inputs
from w2vcli.formats import model2vec
from w2vcli.model.vectors import Vectors

FAMILY = "👨\u200d👩\u200d👧"
WHOLE = [
    "won't o'clock aujourd'hui O'Brien rock'n'roll c'mon it's Let's İstanbul'da м'ясо",
    "well-known из-за max_pods E11.9 3.14 1,000 AC/DC AT&T at&t x86_64-linux std::vector",
    "C++ C# C++11 C/C++ A+ .NET #rust @ann sku:12 ORD#123 10:00:00,123 lodash@4.17 Lehrer*innen",
    "__label__slow-cooking __init__ __FILE__ <unk> <PAD> <s>",
    f"{FAMILY} 🇩🇪 👍🏽 🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    'col·lecció צה"ל צה״ל ג׳ון می\u200cروم हिन्दी عَرَبِيٌ ١٢٫٥ 北京大学',
]
CUT = {
    "I won't go, sorry.": "I won't go sorry",
    "I won’t go, sorry.": "I won't go sorry",
    "the king's horse, the KING’S men and the kings' 'own'": "the king horse the KING men and the kings own",
    "l'homme, L’État, jusqu'à, qu'aujourd'hui, dell'arte": "homme État à aujourd'hui arte",
    "C++, C#, #rust, @ann. C#'s #a#b ## Title": "C++ C# #rust @ann C# #a #b Title",
    "wait--what... yes—no,maybe wait...what (so).Next 1914–1918": "wait what yes no maybe wait what so Next 1914 1918",
    f"Monday😍😍 {FAMILY}{FAMILY} 🇩🇪🇫🇷 ❤️you ©": f"Monday 😍 😍 {FAMILY} {FAMILY} 🇩🇪 🇫🇷 ❤ you",
    "see https://example.org/a?b=1 or ann@example.org": "see or",
    "(www.example.org/a_(b)) <ftp://example.org> git+ssh://example.org mailto:a.b+c@example.co.uk": "",
    "see:https://example.org wowhttp://t.co/x pic.example.com/abc, 请看https://例.cn/路": "see wow 请看",
    "**bold** _slanted_ [a link](https://example.org) <b>tag</b> &amp;": "bold slanted a link tag",
    '_two words_ __Note__ `code` ~~no~~ ![alt](a/b.png "title") |a|b|': "two words Note code no alt title a b",
    'r<sup>2</sup> <a href="x y" id=z>here</a><br /><!-- a note --> 1 < 2 > 0': "r 2 here 1 2 0",
    "AT&amp;T won&#39;t caf&eacute; Gr&uuml;&szlig;e a&nbsp;b &quot;c&quot; max\\_pods": "AT&T won't café Grüße a b c max_pods",
    "speciﬁc e\u0301 e\u0302\u0323 \u1112\u1161\u11ab soft\u00adhyphen non\u2011stop": "specific é ệ 한 softhyphen non-stop",
    "\x1b[1;32mgreen\x1b[0m light": "green light",
    "« Où est-il ? » dit-elle…": "Où est-il dit-elle",
    "„Geht’s?“, fragte die E-Mail-Absenderin – z.B.": "Geht fragte die E-Mail-Absenderin z.B",
    "«Кто-то пришёл», — сказал он.": "Кто-то пришёл сказал он",
    "\u200fمرحبـــا، كيف حالك؟": "مرحبا كيف حالك",
    "यह \u095bरूरी है। वह नया है॥": "यह ज\u093cरूरी है वह नया है",
    "བོད་སྐད་ཡིག་ཡིན།": "བོད སྐད ཡིག ཡིན",
    "\u0301a \u200cb\u200c a\tb\u00a0c\u200bd": "a b a b c d",
}
PARTS = (
    "a The s S l L qu all it he e homme é É I İ ΟΔΟΣ Σ σ ж 猫 צ ל क ् ़ ि \u0958 ে া 1 23 ٣ ½ ﬁ "
    "http https www com org :// mailto b br sup unk x=y amp; nbsp; #39; eacute; lt; \\_ "
    "' ' ’ ` \" , . . .. - -- — _ __ / : :: + ++ # @ & = * | \\ < > </ <! ( ) ]( [ ! ? … · "
    "\u0301 \u0307 \u0323 \u200c \u200d \u00ad \ufe0f \u0640 😍 👍 🏽 🇩 \u1112 \u1161 \u11ab"
)
PIECES = [*PARTS.split(), *" " * 25, "\t", "\u00a0", "plain words of ASCII that fill two vectors"]


def tokens(text, **options):
    return Scanner(Reading(tokenize="prose", **options)).tokens(text)


def exported(**options):
    """Splits a text as the model2vec export does, with another regular expression engine."""
    matrix = np.ones((1, 1), np.float32)
    vectors = Vectors(["a"], matrix, reading=Reading(tokenize="prose", **options))
    normalizer = Tokenizer.from_str(next(model2vec.tokenizer(vectors)).decode()).normalizer
    return lambda text: [t for t in normalizer.normalize_str(text).split() if t != "</s>"]


@pytest.mark.parametrize("text", WHOLE, ids=range(len(WHOLE)))
def test_the_inside_of_a_token_is_left_alone(text):
    for shape in ("{}", "{},", "({})", "“{}”.", "*{}*!"):
        marked = " ".join(map(shape.format, text.split()))
        assert tokens(marked) == exported()(marked) == text.split()


@pytest.mark.parametrize("text", CUT, ids=range(len(CUT)))
def test_punctuation_addresses_and_markup_are_dropped(text):
    assert tokens(text) == exported()(text) == CUT[text].split()
    assert tokens(unicodedata.normalize("NFD", text), unicode="nfc") == CUT[text].split()


@pytest.mark.parametrize("options", [{}, {"lowercase": True}, {"unicode": "nfkc"}], ids=str)
def test_the_reader_and_the_export_agree(options):
    chance, theirs = random.Random(0), exported(**options)
    ours = Scanner(Reading(tokenize="prose", **options))
    for _ in range(4000):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 14)))
        assert ours.tokens(text) == theirs(text), ascii(text)


@pytest.mark.parametrize("line_end", ["\n", " "], ids=["lines", "one line"])
@pytest.mark.parametrize("chunk", [5, 64, 1000])
def test_the_tokens_do_not_depend_on_where_the_text_is_cut(chunk, line_end, monkeypatch):
    text = line_end.join([*CUT, *WHOLE] * 3)
    monkeypatch.setattr(inputs, "CHUNK_BYTES", chunk)
    expected = list(filter(None, map(tokens, text.split("\n"))))
    assert sentences_of(write("c.txt", text), 3, tokenize="prose", paragraphs=False) == expected


def test_text_with_no_white_space_is_read_in_bounded_passages(monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_BYTES", 400)
    monkeypatch.setattr(passages, "LONGEST_RUN", 1000)
    assert sentences_of(write("c.txt", "abc," * 5000), tokenize="prose") == [["abc"] * 5000]


def test_a_sentence_mark_ends_a_sentence_and_an_overlong_token_is_skipped():
    with pytest.warns(w2vcli.W2VWarning, match="skipped 1 token"):
        found = sentences_of(write("c.txt", f"a, b.</s>c {'x' * 1001}, d"), tokenize="prose")
    assert found == [["a", "b"], ["c", "d"]]


def test_more_clusters_than_the_reader_remembers():
    letters = [chr(code) for code in range(0x4E00, 0x4E00 + 20_000)]
    text = " ".join(f"{letter}\u0301 e\u0301" for letter in letters) + " a" + "\u0301" * 20
    assert tokens(text) == unicodedata.normalize("NFC", text).split()
