"""One function decides a table's dialect, so every use of a table gets the same cells."""

import os

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, sentences_of, w2v, walks_of, write
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.features import read_features
from w2vcli.corpus.sources.files import Source
from w2vcli.files import inputs
from w2vcli.formats.testsets import read_pairs

pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
WORDS = ["cat", "dog", "猫", "sun", "sea", "sky", "fox"]
ROWS = [(WORDS[n], WORDS[(n + 1 + n // 4) % 7], n + 0.5) for n in range(7)]
NAMES = ("word1", "word2", "score")
LOG = {"field": "item", "group_by": "user"}
DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "bar": "|", "colons": "::"}
DELIMITERS |= {"space": " ", "spaces": "   "}
TOPS = {
    "a header": "{}\n",
    "no header": "",
    "a marked header": "#{}\n",
    "comments": "# made by hand\n\n{}\n",
    "a title": "Spring\n\n{}\n",
    "a BOM": "\ufeff{}\n",
}
CELLS = {"plain": "{}", "quoted": '"{}"'}


def table(delimiter, top, cell="{}"):
    header, *lines = (delimiter.join(map(cell.format, row)) for row in [NAMES, *ROWS])
    return write("table", top.format(header) + "\r\n".join(lines))


def features_in(path, **options):
    found = read_features([Source(str(path))], ReadingJob(**options), ReadingJob(), 1)
    return found.tokens


CROSSED = [(d, t, "plain") for d in DELIMITERS for t in TOPS]
CROSSED += [(d, t, "quoted") for d in DELIMITERS for t in ("a header", "no header")]


@pytest.mark.parametrize(("delimiter", "top", "cell"), CROSSED)
def test_all_five_uses_find_the_same_cells(delimiter, top, cell):
    path = table(DELIMITERS[delimiter], TOPS[top], CELLS[cell])
    columns = {"columns": NAMES} if top == "no header" else {}
    found = sentences_of(path, field=NAMES, tokenize="whitespace", **columns)
    assert found == [list(map(str, row)) for row in ROWS]
    assert walks_of(path, weight=3) == walks_of(ROWS, weight=3)
    assert features_in(path) == WORDS
    assert read_pairs(str(path)) == ROWS
    with pytest.raises(w2vcli.W2VError, match=r"looks like .*`field`"):
        sentences_of(path)


def test_a_header_without_evidence_is_refused_until_the_user_says():
    rows = "cat,pet\nfox,wild\n"
    with pytest.raises(w2vcli.W2VError, match=r"'词, 类'.*`header`.*`header=False`"):
        features_in(write("f.csv", "词,类\n" + rows))
    assert features_in("f.csv", header=True) == ["cat", "fox"]
    assert features_in(write("f.csv", rows), header=False) == ["cat", "fox"]
    assert sentences_of("f.csv", field="2", header=False) == [["pet"], ["wild"]]
    write("c.txt", "cat fox dog\n" * 9)
    command = "train", "c.txt", "--features", "f.csv", "-o", "m.w2v"
    assert "--no-header" in refusal(*command)
    assert "2 token(s) have features" in w2v(*command, "--no-header").err


def test_the_header_options_are_never_ignored():
    write("c.txt", "cat fox dog\n" * 9)
    for flag in ("--header", "--no-header", "--skip-bad-rows"):
        assert "for a table" in refusal("build-vocab", "c.txt", flag, "-o", "v.txt", status=2)
    with pytest.raises(w2vcli.W2VError, match="names its own fields"):
        sentences_of(write("t.jsonl", '{"text": "a"}'), field="text", header=True)


@pytest.mark.parametrize("fields", [LOG, LOG | {"columns": "user,item"}])
def test_the_header_of_savetxt_is_no_row(fields):
    np.savetxt("l.csv", [[1, 7], [1, 8]], "%d", ",", header="user,item")
    assert sentences_of("l.csv", **fields) == [["7", "8"]]


def test_columns_rename_a_header_that_the_table_shows():
    write("l.csv", "userId,movieId\n1,7\n1,8\nuserId,movieId\n2,7\n")
    assert sentences_of("l.csv", columns="user,item", **LOG) == [["7", "8"], ["7"]]


@pytest.mark.parametrize("chunk", [7, 1 << 20])
@pytest.mark.parametrize("bad", ["3,4,5", '3,"4', '3,"4"5', "3", "© 2024"])
def test_bad_rows_are_refused_or_skipped_and_counted(bad, chunk, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_BYTES", chunk)
    good = "1,2\n" * 500 + '2,"3"\n'
    write("t.csv", f"user,item\n{good}{bad}\n{good}{bad}")
    write("clean.csv", f"user,item\n{good}{good}")
    readers = [lambda path, **how: sentences_of(path, **LOG, **how)]
    if bad != '3,"4"5':  # In a list of edges, a malformed quote is read literally.
        readers.append(lambda path, **how: walks_of(path, bipartite=True, reading=how))
    for read in readers:
        if bad != '3,"4' or read is readers[0]:
            with pytest.raises(w2vcli.W2VError, match=r"line 503: .*`skip_bad_rows`"):
                read("t.csv")
        with pytest.warns(w2vcli.W2VWarning, match=r"skipped 2 bad row.* line 503"):
            assert read("t.csv", skip_bad_rows=True) == read("clean.csv")


def test_skipping_keeps_cells_with_line_breaks_and_serves_json_lines(monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_BYTES", 5)
    write("t.csv", "n,text\n" + '1,"a\nb, ""c"""\n' * 300 + "# Copyright\n")
    write("t.jsonl", '{"text": "a b, \\"c\\""}\n' * 300 + '{"text": "cut')
    for path in ("t.csv", "t.jsonl"):
        monkeypatch.setattr(inputs, "CHUNK_BYTES", 5 if path == "t.csv" else 99)
        with pytest.raises(w2vcli.W2VError, match="`skip_bad_rows`"):
            sentences_of(path, field="text", tokenize="whitespace")
        with pytest.warns(w2vcli.W2VWarning, match="skipped 1 bad row"):
            found = sentences_of(path, field="text", tokenize="whitespace", skip_bad_rows=True)
        assert found == [["a", "b,", '"c"']] * 300


def test_a_long_first_cell_and_a_wide_header_are_read():
    write("t.csv", f'"{"word " * 40_000}",a\nb,c\n')
    assert len(sentences_of("t.csv", columns="text,label", field="text")[0]) == 40_000
    names = [f"a_long_name_{n}" for n in range(3703)]
    write("t.csv", ",".join(names) + "\n" + ("x," * 3702 + "last\n") * 3)
    assert sentences_of("t.csv", field=names[-1]) == [["last"]] * 3


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("{n}\tsport\t The team won.\n", "`field`.*`columns`"),
        ("Mark 1:{n}\tThe team won.\n", "`field`.*`columns`"),
        ("whole milk|rye bread|jam\ntea|no {n}\n", "`separator`"),
        ("whole milk\trye bread\tjam\ntea\tno {n}\n", "`separator`"),
    ],
)
def test_a_table_or_a_list_is_not_read_as_text(line, fix):
    with pytest.raises(w2vcli.W2VError, match=fix):
        sentences_of(write("c.txt", "".join(line.format(n=n) for n in range(30))))


@pytest.mark.parametrize(
    "lines",
    ["the|DT cat|NN sat|VB\nit|PR ran|VB\n", "\tthe cat sat on the mat\n\tit ran far away\n"],
)
def test_tagged_and_indented_text_is_no_table(lines):
    assert sentences_of(write("c.txt", lines * 20)) == [*map(str.split, lines.splitlines())] * 20


@pytest.mark.parametrize("rows", [9, 3000])
def test_a_table_among_books_is_refused_with_the_way_to_leave_it_out(rows):
    os.mkdir("books")
    write("books/a.txt", "the cat sat on the mat\nit ran\n" * 4000)
    write("books/metadata.csv", "id,title\n" + "".join(f"{n},A book\n" for n in range(rows)))
    if rows > 9:
        with pytest.raises(w2vcli.W2VError, match=r"metadata\.csv looks like.*`include`"):
            w2vcli.build_vocab("books")
    assert "cat" in w2vcli.build_vocab("books", include="*.txt").words


def test_an_id_is_the_same_with_a_bom_and_the_sentence_mark_is_no_item():
    assert sentences_of(write("l.csv", "user,item\n1,\ufeffa\n1,a\n"), **LOG) == [["a", "a"]]
    with pytest.raises(w2vcli.W2VError, match="an item is named </s>"):
        w2vcli.train(write("l.csv", "user,item\n1,a\n1,</s>\n1,b\n"), **LOG, **KEYWORDS)


def test_a_delimiter_within_quotes_is_not_the_tables():
    write("f.csv", "item,note\n" + "".join(f'{n},"a; b"\n' for n in range(9)))
    assert features_in("f.csv") == list("012345678")


def test_with_columns_only_strong_evidence_drops_the_first_row():
    write("t.csv", "hello world,x\nroom 101,neg\nroute 66,pos\n")
    assert sentences_of("t.csv", columns="text,label", field="text")[0] == ["hello", "world"]
