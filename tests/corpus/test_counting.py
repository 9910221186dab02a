import random
import re
import sys
import unicodedata
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from tests.support import write
from w2vcli._native.text.words import LINE_END, WordTable
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import Source, find_sources, share_of
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.tokenizers import finisher, spacer
from w2vcli.errors import W2VError, W2VWarning
from w2vcli.files import inputs as reading

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
# Among them: neighbours of the white space characters, and lengths around the short-word limit.
PARTS = ["a", "b", "é", "甲", "\u200b", "\u3001", "\xa1", "\x01", "\x7f", "😀", "x" * 7, "y" * 15]


def read_back(sources, threads=1, how=None):
    """The cache as words, with None for a line end; and the counts."""
    with closing(IdCache()) as cache:
        corpus = CountedCorpus(sources, how or ReadingJob(), threads, cache)
        corpus.renumber()
        words = corpus.counts.words_at(np.arange(len(corpus.counts.table)))
        ids = cache.read(0, cache.length).tolist()
    return [None if id == LINE_END else words[id] for id in ids], corpus.counts


def tokens_of(text, **how):
    write("corpus.txt", text)
    return read_back([Source("corpus.txt")], how=ReadingJob(**how))[0]


@pytest.mark.parametrize("seed", range(40))
def test_the_scanner_splits_as_python_does(seed, monkeypatch):
    chance = random.Random(seed)
    text = "".join(chance.choices(PARTS * 6 + SPACES + [" ", "\n", "\r\n"] * 8, k=1500))
    monkeypatch.setattr(reading, "CHUNK_BYTES", chance.choice([1, 2, 3, 7, 64, 1000, 10_000]))
    tokens, counts = read_back([Source(str(write("c.txt", text)))], chance.randint(1, 8))

    lines = [line.split() for line in re.split("[\r\n]", text) if line.split()]
    assert tokens == [token for line in lines for token in [*line, None]]
    vocabulary = counts.vocabulary(1)
    found = list(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))
    assert found == Counter(text.split()).most_common()  # ties by first appearance
    assert vocabulary.lines == len(lines)


def by_python(text, how):
    lines = finisher(how)(spacer(how)(text)).split("\n")
    return [token for line in lines if line.split() for token in [*line.split(), None]]


READINGS = [{"lowercase": True}, {"tokenize": "words"}, {"tokenize": "words", "lowercase": True}]


def test_every_character_is_read_as_pythons_own_methods_read_it():
    """Each in a word, and where it decides whether a sigma is final. Unused codes are sampled."""
    shares = {"Cs": sys.maxunicode, "Cn": 97, "Co": 97}  # surrogates, unassigned, private
    codes = (
        code
        for code in range(14, sys.maxunicode + 1)
        if code % shares.get(unicodedata.category(chr(code)), 1) == 0
    )
    text = " ".join(f"x{character}Σ {character}Σ" for character in map(chr, codes)) + "\n"
    how = ReadingJob(tokenize="words", lowercase=True)
    found = Scanner(how)._letters.rewrite([(text, np.array([[0, len(text)]]))]).tobytes().decode()
    assert found == finisher(how)(spacer(how)(text))


@pytest.mark.parametrize("how", READINGS, ids=str)
@pytest.mark.parametrize("seed", range(15))
def test_characters_that_depend_on_their_neighbours(seed, how, monkeypatch):
    chance, how = random.Random(seed), ReadingJob(**how)
    hard = "ΣΣΣσςİIi\u0307\u0307\u200c\u200d\xad\u200b'.:ʰ\u0345aAЖ1ǅȺẞ😀𐐀_,  \n\x85\u3000"
    hard += 'צה·״׳"\ufe0f\u20e3中'
    text = "".join(chance.choices(hard, k=3000))
    monkeypatch.setattr(reading, "CHUNK_BYTES", chance.choice([1, 7, 64, 1000, 10_000]))
    sources = [Source(str(write("c.txt", text)))]
    assert read_back(sources, chance.randint(1, 4), how)[0] == by_python(text, how)


def test_a_long_run_of_joiners_is_judged_whole():
    run = "\u200d\xad" * 100_000
    text = f"x {run}a\u200d\xad\u200db{run} y"
    assert tokens_of(text, tokenize="words") == ["x", "a\u200d\u200db", "y", None]


def test_the_scanner_takes_any_bytes():
    chance = random.Random(0)
    for _ in range(300):
        data = bytes(chance.choices(b"a \n\t\xc2\xe2\x80\xe3\xff\x85", k=chance.randrange(60)))
        table = WordTable(unicode_spaces=False)
        ids = table.scan(data)
        assert table.text_of(ids[ids != LINE_END]).split() == data.split()
        assert len(WordTable().scan(data)) <= len(data)


def test_tokens_stay_whole_and_distinct():
    words = ["汉" * 40, "." * 120, "." * 130, "007", "7", "z" * 1000]
    assert tokens_of(" ".join(words)) == [*words, None]


@pytest.mark.parametrize("length", [1001, 3_000_000])
def test_an_overlong_token_is_skipped_and_counted(length):
    with pytest.warns(W2VWarning, match="skipped 2 token"):
        assert tokens_of(f"a {'x' * length} b\n{'é' * length}") == ["a", "b", None]


@pytest.mark.parametrize("threads", [1, 2, 3, 16])
def test_one_huge_line_and_three_short_ones(threads):
    write("c.txt", "a b c " * 700_000 + "\nd\nd e\nf")
    counts = CountedCorpus([Source("c.txt")], ReadingJob(), threads).counts
    assert counts.counts_of(list("abcdef")).tolist() == [700_000] * 3 + [2, 1, 1]
    assert counts.lines == 4


def test_the_sentence_mark_ends_a_line():
    assert tokens_of("a </s> b </s>\n") == ["a", None, "b", None]


def test_boms_of_joined_files_are_dropped():
    assert tokens_of("\ufeffa\n\ufeffa\n") == ["a", None, "a", None]


def test_words_keeps_letters_marks_and_digits():
    text = "“Don’t,” said ΟΔΟΣ—twice_2!\nहिन्दी cafe\u0301."
    assert tokens_of(text, tokenize="words", lowercase=True) == [
        *["don", "t", "said", "οδος", "twice", "2", None],
        *["हिन्दी", "cafe\u0301", None],
    ]


def test_chinese_is_segmented_at_any_block_size(monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 5)
    assert tokens_of("我们喜欢北京，也喜欢café。\n", tokenize="chinese") == [
        *["我们", "喜欢", "北京", "也", "喜欢", "café", None]
    ]


def test_joiners_stay_in_a_word_and_soft_hyphens_go():
    text = "می\u200cخوانم Regie\xadrung a\u200bb \u200dc\u200c 👩\u200d👩 d\u200e"
    assert tokens_of(text, tokenize="words") == ["می\u200cخوانم", "Regierung", *"abcd", None]


def test_a_dotted_capital_i_is_lowered_to_i():
    assert tokens_of("İyi I\u0307yi iyi", lowercase=True) == ["iyi"] * 3 + [None]


def test_chinese_words_with_latin_letters_stay_whole():
    assert tokens_of("我买了T恤和iPhone，做B超。Привет世界", tokenize="chinese") == [
        *["我", "买", "了", "T恤", "和", "iPhone", "做", "B超", "Привет", "世界", None]
    ]


def test_a_long_run_without_spaces_is_not_lost_to_a_tokenizer():
    assert tokens_of("ab,cd;" * 400_000, tokenize="words").count("cd") == 400_000
    assert tokens_of("我们喜欢北京。" * 60_000, tokenize="chinese").count("北京") == 60_000


def test_folders_are_sorted_and_skip_hidden_files(tmp_path):
    for name in ("d/b.txt", "d/a/z.txt", "d/.hidden", "d/.git/config"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write(name, "x")
    (tmp_path / "d/a/loop").symlink_to(tmp_path / "d")
    assert [source.path for source in find_sources(["d"])] == ["d/a/z.txt", "d/b.txt"]
    with pytest.raises(W2VError, match="nowhere: no such file"):
        find_sources(["nowhere"])


@pytest.mark.parametrize("ranks", [2, 3, 7])
@pytest.mark.parametrize("files", [1, 2, 40])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " "])
def test_the_shares_of_the_ranks_make_up_the_corpus(ranks, files, line_end):
    for file in range(files):
        write(f"{file:02}.txt", "".join(f"甲{file} {n}{line_end}" for n in range(50 + file)))
    sources = find_sources(["."])
    shares = [read_back(share_of(sources, rank, ranks, ReadingJob()))[0] for rank in range(ranks)]
    assert [token for share in shares for token in share] == read_back(sources)[0]
    assert all(shares)
