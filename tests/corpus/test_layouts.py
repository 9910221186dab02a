"""Tables as people save them: with no header, with loose quotes, or in partitioned folders."""

import csv
import io
import os
import random
import zipfile

import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, sentences_of, w2v_json, write
from w2vcli.corpus.tables import sheets
from w2vcli.files import database
from w2vcli.files import inputs as reading

pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
LOG = {"field": "item", "group_by": "user"}
RATINGS = "196\t242\t3\t881250949\n186\t1\t3\t891717742\n196\t377\t1\t878887116\n"
LETTERS = w2vcli.from_arrays(list("abcd"), [[1, 0], [0, 1], [1, 1], [1, 2]])


@pytest.mark.parametrize("field", ["1", "3", "242", "item"])
def test_a_row_of_data_is_no_header(field):
    message = refusal("build-vocab", write("u.data", RATINGS), "--field", field, "-o", "v")
    assert "no header" in message and "--columns" in message


@pytest.mark.parametrize(
    ("text", "field"),
    [(",0,1\n0,7,8\n", "1"), ("land,2019,2020\nx,7,8\n", "2020"), ("id,1\n7,8\n", "1")],
)
def test_a_header_may_have_numbers(text, field):
    assert sentences_of(write("t.csv", text), field=field) == [["8"]]


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", " ", "::"])
@pytest.mark.parametrize("header", ["", "user\titem\trating\ttime\n"])
def test_columns_name_a_table_with_no_header(delimiter, header):
    log = write("u.data", (header + RATINGS).replace("\t", delimiter))
    options = {"columns": "user,item,rating,time", "order_by": "time"}
    assert sentences_of(log, **options, **LOG) == [["377", "242"], ["1"]]


def test_a_line_may_end_in_its_delimiter():
    log = write("u.data", RATINGS.replace("\n", "\t\n"))
    assert sentences_of(log, columns="user,item,a,b", **LOG) == [["242", "377"], ["1"]]


def test_columns_that_do_not_fit_are_refused():
    with pytest.raises(w2vcli.W2VError, match=r"line 1: .* the 2 cells that `columns` names"):
        sentences_of(write("u.data", RATINGS), columns=["user", "item"], **LOG)
    with pytest.raises(w2vcli.W2VError, match=r"line 4: .* the table has 4"):
        sentences_of(write("u.data", RATINGS + "1\t2\n"), columns="user,item,a,b", **LOG)
    for table in (pd.DataFrame({"item": ["a"]}), write("t.jsonl", '{"item": "a"}')):
        with pytest.raises(w2vcli.W2VError, match="names its own fields"):
            sentences_of(table, columns="item", field="item")


def test_a_model_keeps_its_columns_for_tables_that_can_lack_a_header():
    options = KEYWORDS | {"min_count": 1, "sample": 0}
    model = w2vcli.train(write("u.tsv", RATINGS), columns="user,item,a,b", **LOG, **options)
    for later in ("u.tsv", pd.DataFrame({"item": [242], "user": [196]})):
        assert next(model.prediction_table(later)).id == "196"


def test_groups_may_have_several_fields():
    write("l.csv", "user,session,item\n1,11,a\n11,1,b\n1,2,c\n1,11,d\n")
    flags = "--field", "item", "--group-by", "user", "--group-by", "session"
    LETTERS.save("v.bin")
    assert w2v_json("embed", "v.bin", "l.csv", *flags, "-o", "e.bin")["records"] == 3
    assert w2vcli.load("e.bin").words == ["1/11", "11/1", "1/2"]
    groups = sentences_of("l.csv", field="item", group_by=["user", "session"])
    assert groups == [["a", "d"], ["b"], ["c"]]


def test_a_loose_quote_hides_no_records():
    write("t.tsv", 'id\ttext\n1\t"war began\n2\tthe king\n3\ta 12"\n4\tthe river\n')
    with pytest.warns(w2vcli.W2VWarning, match="line 2: a cell starts with a quote"):
        found = sentences_of("t.tsv", field="text")
    assert found == [['"war', "began"], ["the", "king"], ["a", '12"'], ["the", "river"]]
    write("t.tsv", 'text\n"Great" film\n"a ""b"""\n')
    assert sentences_of("t.tsv", field="text") == [['"Great"', "film"], ["a", '"b"']]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("seed", range(4))
def test_size_never_changes_how_a_table_reads(delimiter, seed, monkeypatch):
    chance, text, expected = random.Random(seed), io.StringIO(), []
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["id", "text", "note"])
    loose = ['5" disk', *['"Great" film'] * (delimiter == "\t")]
    for number in range(150):
        if number > 80 and chance.random() < 0.2:
            cell = chance.choice(loose)
            text.write(f"{number}{delimiter}{cell}{delimiter}x\n")
        else:
            cell = "a" + "".join(chance.choices(["b", " ", '"', ",", "\n", '\n"'], k=12))
            writer.writerow([number, cell, chance.choice(["x", "y\nz"])])
        expected.append(cell.split())
    monkeypatch.setattr(reading, "CHUNK_BYTES", 100 + seed)
    for size in (1 << 24, 400):
        monkeypatch.setattr(sheets, "SHEET_BYTES", size)
        assert (
            sentences_of(write("t.csv", text.getvalue()), field="text", tokenize="whitespace")
            == expected
        )


@pytest.mark.parametrize(
    "text", ["n,text\n1,a\n,\n3,b\n", "n\ttext\n1\ta\n\t\n3\tb\n", "text\na\n\nb"]
)
def test_an_empty_record_keeps_its_row(text):
    with pytest.warns(w2vcli.W2VWarning, match="no known word"):
        embedded = w2vcli.embed(LETTERS, write("t.csv", text), field="text")
    assert (len(embedded), embedded.empty) == (3, [1])


@pytest.mark.parametrize("chunk", [5, 7, 1 << 20])
def test_quotes_keep_a_separator_in_its_token(chunk, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", chunk)
    write("b.csv", 'milk,"nuts, salted",jam\n5" disk,"a ""b"", c" ,"d\ne, "f,g"')
    expected = [["milk", "nuts, salted", "jam"], ['5" disk', 'a "b", c', '"d'], ["e", "f,g"]]
    assert sentences_of("b.csv", separator=",") == expected


def test_baskets_that_are_quoted_whole_are_refused():
    with pytest.raises(w2vcli.W2VError, match="one column"):
        sentences_of(write("b.csv", '"milk,jam"\n"tea,jam"\n'), separator=",")


def test_a_partitioned_folder_is_read_as_pandas_reads_it():
    frame = pd.DataFrame({"user": ["a b", "a b", "c/d"], "day": [10, 9, 9], "item": list("yxz")})
    frame.to_parquet("log", partition_cols=["user", "day"])
    os.makedirs("log/_temporary/0")
    frame.to_parquet("log/_temporary/0/part-0.parquet")
    write("log/_SUCCESS", '{"name": "committer"}')
    write("log/_metadata", b"PAR1\x15")
    assert sentences_of("log", order_by="day", **LOG) == [["x", "y"], ["z"]]
    assert sentences_of("log", field="user", group_by="day") == [["a b"], ["a b", "c/d"]]
    write("log/user=c%2Fd/more.csv", "item\nv\n")
    write("log/user=c%2Fd/more.jsonl", '{"item": "w"}')
    write("log/_copy.csv", "user,item\n1,2\n")
    with pytest.warns(w2vcli.W2VWarning, match=r"left out 1 file.*_copy\.csv"):
        assert sentences_of("log", **LOG)[-1] == ["z", "v", "w"]


def test_a_folder_of_text_leaves_out_only_what_spark_left():
    os.makedirs("text/_temporary")
    for name in ("_intro.txt", "_temporary/part-0", "part-0"):
        write(f"text/{name}", name)
    assert sentences_of("text") == [["_intro.txt"], ["part-0"]]


def test_parts_of_one_size_and_time_are_not_mixed_up():
    for letter in "abc":
        pd.DataFrame({"text": [letter * ord(letter)]}).to_parquet(f"{letter}.parquet")
        os.utime(f"{letter}.parquet", (1e9, 1e9))
    found = sentences_of([f"{letter}.parquet" for letter in "abc"], field="text")
    assert found == [[letter * ord(letter)] for letter in "abc"]


def test_a_row_group_may_be_larger_than_the_memory_of_a_sort(monkeypatch):
    monkeypatch.setattr(database, "MEMORY", 3_000_000)
    texts = [f"{number} " + "word " * 4000 for number in range(400)]
    pd.DataFrame({"user": 1, "item": texts}).to_parquet("t.parquet", use_dictionary=False)
    assert w2vcli.build_vocab("t.parquet", field="item").counts.tolist() == [1_600_000]
    with pytest.raises(w2vcli.W2VError, match="smaller row groups"):
        sentences_of("t.parquet", **LOG)


def test_a_file_is_read_or_named_for_what_it_is():
    frame = pd.DataFrame({"text": ["a b"]})
    frame.to_parquet("x.parquet.gz", compression="gzip")
    assert sentences_of("x.parquet.gz", field="text") == [["a", "b"]]
    frame.to_feather("x.feather")
    with pytest.raises(w2vcli.W2VError, match="Feather"):
        sentences_of("x.feather", field="text")


@pytest.mark.parametrize("folder", ["Bücher", "Bu\u0308cher"])
def test_a_zip_may_have_utf8_names_without_their_flag(folder):
    name, data = f"{folder}/a.txt".encode(), io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("x" * len(name), "a b")
        archive.writestr("other.txt", "c")
    write("b.zip", data.getvalue().replace(b"x" * len(name), name))
    assert sentences_of("b.zip", include="Bücher/*") == [["a", "b"]]
