"""Threads that read ranges and files side by side must give what one reader of the whole gives."""

import gzip
import json
import random
import threading
import time
import warnings
from contextlib import closing

import pytest

import w2vcli
from tests.support import write
from w2vcli.basics.parallel import chained_map, ordered_map
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus import scanning, streams
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import Source, share_of
from w2vcli.corpus.tables import sheets
from w2vcli.files import inputs

GAPS = [" "] * 12 + ["\n", "\n", "\r\n", "\n\n", "\r\n\r\n", "\r", "\t", ",", " \n ", "\xa0", ". "]
ODD = ["É", "e\u0301", "ΟΔΟΣ", "😀", "</s>", '"a, b"', "<a b>", "\ufeffbom", "7", "7.0", "x" * 1100]
READINGS = [
    {},
    {"tokenize": "words", "lowercase": True},
    {"tokenize": "prose"},
    {"unicode": "nfkc"},
    {"paragraphs": True},
    {"paragraphs": True, "keep_blank_lines": True},
    {"separator": ","},
    {"separator": ",", "paragraphs": True},
    {"original": True},
    {"keep_blank_lines": True},
    {"by_file": True},
]


def messy_text(chance):
    gaps = GAPS if chance.random() < 0.7 else [" "]
    words = [f"w{number}" for number in range(200)] + ODD * 2
    pieces = [chance.choice(words) + chance.choice(gaps) for _ in range(chance.choice([0, 5, 900]))]
    return "".join(pieces)[: chance.choice([None, -1])]


def counted(sources, reading, threads):
    with closing(IdCache()) as cache, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        corpus = CountedCorpus(sources, reading, threads, cache)
        digest, table = corpus.renumber(), corpus.counts.table
        words = corpus.counts.words_at(table.counts().argsort(kind="stable"))
        ids, said = cache.read(0, cache.length).tolist(), [str(one.message) for one in caught]
        counts = table.counts().tolist(), corpus.counts.lines
        return words, counts, ids, digest, said, list(dict.fromkeys(corpus.file_names))


@pytest.mark.parametrize("options", READINGS, ids=str)
def test_streams_give_the_ids_counts_and_ties_of_one_reader(options, monkeypatch):
    chance, reading = random.Random(str(options)), ReadingJob(**options)
    were_divided = 0
    for _ in range(25):
        sources = []
        for number in range(chance.choice([1, 1, 4])):
            data = messy_text(chance).encode()
            path = write(f"{number}.txt", gzip.compress(data) if chance.random() < 0.3 else data)
            sources.append(Source(str(path)))
        whole = counted(sources, reading, 1)
        with monkeypatch.context() as patch:
            patch.setattr(streams, "STREAM_BYTES", chance.choice([30, 400]))
            patch.setattr(scanning, "HELD_IDS", chance.choice([0, 20, 1000]))
            patch.setattr(inputs, "CHUNK_BYTES", chance.choice([64, 1000]))
            were_divided += len(streams.streams_of(sources, reading)) > 1
            assert counted(sources, reading, chance.choice([1, 2, 5])) == whole
    assert were_divided >= 5


def test_a_ranks_share_is_divided_like_a_file(monkeypatch):
    path = write("c.txt", "".join(f"w{n} w{n % 7} w{n % 3}\n" for n in range(900)))
    shares = [share_of([Source(str(path))], rank, 3, ReadingJob()) for rank in range(3)]
    wholes = [counted(share, ReadingJob(), 1) for share in shares]
    monkeypatch.setattr(streams, "STREAM_BYTES", 100)
    assert [counted(share, ReadingJob(), 3) for share in shares] == wholes


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_bad_byte_is_named_by_its_line_in_the_whole_file(threads, monkeypatch):
    monkeypatch.setattr(streams, "STREAM_BYTES", 100)
    write("c.txt", b"a b\n" * 30_000 + b"\xff\n" + b"a b\n" * 40 + b"\xfe\n")
    with pytest.raises(w2vcli.W2VError, match=r"c.txt, line 30001 \(byte 120000\): not utf-8"):
        CountedCorpus([Source("c.txt")], ReadingJob(), threads)


@pytest.mark.parametrize("threads", [1, 4])
def test_sheets_keep_their_order_and_the_first_bad_record_is_named(threads, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_BYTES", 500)
    monkeypatch.setattr(inputs, "CHUNK_BYTES", 200)
    lines = [json.dumps({"text": f"w{number}" if number % 50 else ""}) for number in range(600)]
    write("c.jsonl", "\n".join(lines))
    with pytest.warns(w2vcli.W2VWarning, match="skipped 12 record"):
        found = w2vcli.build_vocab("c.jsonl", field="text", min_count=1, threads=threads)
    assert found.words == [f"w{number}" for number in range(600) if number % 50]
    # The calling thread meets the second fault before another thread has parsed the first.
    lines[300], lines[340] = '{"text": ', r'{"text": "\ud83d"}'
    write("c.jsonl", "\n".join(lines))
    with pytest.raises(w2vcli.W2VError, match="line 301: "):
        w2vcli.build_vocab("c.jsonl", field="text", threads=threads)


def test_files_are_read_at_the_same_time(monkeypatch):
    """Neither file can be read to its end until the other one has been opened."""
    monkeypatch.setattr(streams, "STREAM_BYTES", 1)
    both, read = threading.Barrier(2, timeout=60), Source.read

    def meeting(source, decoding):
        both.wait()
        return read(source, decoding)

    monkeypatch.setattr(Source, "read", meeting)
    sources = [Source(str(write(f"{w}.gz", gzip.compress(w.encode())))) for w in ("ab", "cd")]
    assert counted(sources, ReadingJob(), 2)[0] == ["ab", "cd"]


def test_endless_work_stops_when_its_results_are_no_longer_wanted():
    running = set()

    def endless(item):
        running.add(item)
        try:
            while True:
                yield item
                time.sleep(0.001)
        finally:
            running.remove(item)

    with closing(chained_map(endless, range(100), 3)) as results:
        assert next(results) == 0
    assert not running


def test_a_failure_of_the_items_comes_after_the_results_before_it():
    def items():
        yield from range(20)
        raise KeyError

    results = []
    with pytest.raises(KeyError):
        results.extend(ordered_map(abs, items(), 4))
    assert results == list(range(20))
