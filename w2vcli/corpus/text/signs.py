"""The signs by which the start of a corpus shows what kind of text it is.

A sign must hold for much of the sample, so that prepared text never shows one.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from w2vcli.files.cells import csv_rows

FEWEST_MARKS = 3
FEWEST_LINES = 5

JSON_LINE = re.compile(r"""[ \t]*\[?\s*(\{\s*'[^'\n]*'|\{?\s*"[^"\n]*"): ?\S""")
# Python prints a list, tuple, set or array like this.
PRINTED_LIST = re.compile(
    r""""?[\[({](['"].*['"],?| *\d+(\.\d*)?(,? +\d+(\.\d*)?|,\d+)*)?[\])}]"?$"""
)
QUOTED_LIST = re.compile(r'"[^"]*[,;|][^"]*"$')
TAG = re.compile(
    r"""<(/(a|b|i|p|em|li|td|div|span|h\d|title|body|html|strong)>|br ?/?>|\w+ [\w:-]+=["']"""
    r"|(?<=\S<)/(?!s>)\w+>)",
    re.IGNORECASE,
)
MARKUP_START = re.compile(r"\n(<(!doctype|html\b|\?xml)|\{\\rtf)", re.IGNORECASE)
TAGGED_TOKEN = re.compile(r"\d[\d.-]*\t.*\t_(\t|$)|\S+([ \t]\S+){0,3}[ \t](O|[BI]-[A-Z_-]+)$")
SEQUENCE = re.compile(r"[A-Z*-]{30,}$|[ACGTUNacgtun]{30,}$")
SUBTITLE_TIME = re.compile(r"[\d:,.]+ --> \d")
EDGE = re.compile(r"[^\s,]+([ \t]+|, ?)[^\s,]+([ \t,]+[-+.\deE]+| \{.*\})?[ \t]*$")
COLUMN_NAME = re.compile(r"([^\W\d]|[ .-]){0,30}")
WORDS = re.compile(r"[^\W\d]\W? | [^\W\d]")
PHRASE = re.compile(r"_(?<=[^\W\d_]_)[^\W\d_]")
# These are slow to compile, and most corpora never need them.
KANA = "[\u3041-\u30ff]"
JAPANESE = "[\u3001\u3002\u3041-\u30ff\u3400-\u9fff]+"
CHINESE = "[\u3001\u3002\uff0c\u3400-\u9fff]+"
THAI_AND_KIN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"  # Lao, Burmese, Khmer
# A full stop after a short word may be an abbreviation's, which prepared text keeps.
_MARKS = ',;:!?"”“»«…،؛؟।۔።։，。'
ATTACHED_MARK = re.compile(
    rf"[.{_MARKS}](?:(?<=[^\s\0-@\[-`{{-~{_MARKS}][{_MARKS}])|(?<=[^\W\d_]{{6}}\.)"
    rf"|(?<=[a-z]{{2}}\.)(?=\n| [A-Z][a-z]* [a-z])(?<![A-Z]..)(?<![A-Z]...))[.{_MARKS})]*(?!\S)"
)
DETACHED_MARK = re.compile(r" [,.،।，。](?!\S)")


class Sample:
    """The start of a corpus."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = text.split()
        self.lines = [line for line in text.split("\n") if line.strip()]

    def often(self, mark: re.Pattern[str], per_token: float) -> bool:
        return len(mark.findall(self.text)) >= max(per_token * len(self.tokens), FEWEST_MARKS)

    def share_in(self, kind_of_line: re.Pattern[str]) -> float:
        """Returns the share of the characters that are in lines of this kind."""
        return sum(len(line) + 1 for line in self.lines if kind_of_line.match(line)) / len(
            self.text
        )


def is_raw_prose(sample: Sample) -> bool:
    """Returns whether punctuation sticks to the words, more often than it stands apart."""
    apart = len(DETACHED_MARK.findall(sample.text)) / len(sample.tokens)
    return sample.often(ATTACHED_MARK, max(apart, 0.01))


def is_hard_wrapped(sample: Sample) -> bool:
    """Returns whether most lines end because the next word would not have fitted."""
    lines = map(str.rstrip, sample.text.split("\n"))
    breaks = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2 * FEWEST_LINES:
        return False
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 49 // 50]
    full = sum(len(line) + 1 + len(word) > 0.9 * width for line, word in breaks)
    if not 30 <= width <= 200 or full < 0.6 * len(breaks):
        return False
    # Walks and sessions also make even lines, but of ids, or with a fixed number of tokens.
    usual_length = max(Counter(len(line.split()) for line, _ in breaks).values())
    digits = sum(map(sample.text.count, "0123456789"))
    return usual_length < 0.6 * len(breaks) and digits < 0.1 * len(sample.text)


def _mean(values: Iterable[int]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)


def _is_table(sample: Sample) -> bool:
    """Returns whether most rows have as many cells, under a header or in unlike columns."""
    # Spaces divide the cells only in a table of numbers.
    delimiters = ",;\t|" if re.search(r"[^\d\s.-]", sample.text) else "\t "
    for delimiter in filter(sample.text.__contains__, delimiters):
        rows = list(csv_rows(sample.lines, delimiter, strips=False))
        [(width, count)] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
        if width < 2 or count < max(0.8 * (len(rows) - 1), 2):
            continue
        header, *body = (row for row in rows if len(row) == width)
        columns = list(zip(*body, strict=True))
        if any(_mean(cell[:1] == " " for cell in column) > 0.5 for column in columns[1:]):
            continue  # These commas belong to prose.
        has_text = [_mean(bool(WORDS.search(cell)) for cell in column) > 0.5 for column in columns]
        lengths = [_mean(map(len, column)) for column in columns if any(column)]
        has_header = all(map(COLUMN_NAME.fullmatch, header)) and any(
            re.search(r"[\d ]", cell) for cell in body[0]
        )
        are_unlike = len(set(has_text)) > 1 or max(lengths, default=0) > 4 * min(lengths, default=0)
        if has_header or (are_unlike and not all(has_text) and len(body) >= FEWEST_LINES):
            return True
    return False


def _is_edge_list(sample: Sample) -> bool:
    lines = [line for line in sample.lines[1:-1] if line.lstrip()[0] not in "#%"]
    # In a corpus of pairs, unlike a list of edges, the same few lines come again and again.
    are_pairs = len(lines) > max(10 * len(set(lines)), 2000)
    return len(lines) >= FEWEST_LINES and not are_pairs and all(map(EDGE.match, lines))


def _has_commas_between_tokens(sample: Sample) -> bool:
    """Returns whether commas or semicolons are far more frequent than in any prose."""
    is_spaced = len(sample.tokens) > 2 * len(sample.lines)
    comma = r"[,;](?<=\S.)" + (r"(?!(?<=\d.)\d)" if is_spaced else "")
    commas = len(re.findall(comma, sample.text))
    stops = len(re.findall(r"[.!?](?!\S)", sample.text))
    return commas > max(0.3 * len(sample.tokens), 10 * stops, FEWEST_LINES)


def _is_unspaced(script: str, longest_word: int, sample: Sample) -> bool:
    """Returns whether much of the sample is in this script, in runs longer than words."""
    runs = [] if sample.text.isascii() else list(map(len, re.findall(script, sample.text)))
    in_long_runs = sum(run for run in runs if run >= longest_word)
    return 4 * sum(runs) > len(sample.text) and 2 * in_long_runs > sum(runs)


def _is_unspaced_japanese(sample: Sample) -> bool:
    is_unspaced = _is_unspaced(JAPANESE, 8, sample)
    return is_unspaced and 10 * len(re.findall(KANA, sample.text)) > len(sample.text)


def _has_phrases_alone(sample: Sample) -> bool:
    """Returns whether phrases are joined by _, and there is no other punctuation to drop."""
    return sample.often(PHRASE, 0.01) and not re.search(r"[^\w\s]", sample.text)


@dataclass(frozen=True)
class Sign:
    """A kind of text that would train as rubbish.

    A way of splitting is `separator`, or a value of `tokenize`. Giving one insists on the text,
    unless the rubbish comes from that way.
    """

    kind: str
    cure: str
    shows: Callable[[Sample], bool]
    spoiled_by: tuple[str, ...] = ()
    suits: tuple[str, ...] = ()  # These ways of splitting read it well.
    of_files: bool = False  # It is not looked for in a table's field.


_BY_LETTERS = ("words", "chinese")
_NAME_THE_FIELD = "name the field to read with `field`, and in a log of events `group_by` too"
_TABLE_OR_EDGES = f"{_NAME_THE_FIELD}. If each line is an edge, use `graph`"
_SEGMENT = "put spaces between its words first, with a segmenter such as"
EDGES = Sign("a list of edges, or a table", _TABLE_OR_EDGES, _is_edge_list, of_files=True)
SIGNS = (
    Sign(
        "JSON Lines", _NAME_THE_FIELD, lambda start: start.share_in(JSON_LINE) > 0.5, of_files=True
    ),
    Sign(
        "lists that were saved as text, with their brackets and quotes",
        "save the table as Parquet or JSON Lines, which keep lists, or join each list with a "
        "`separator`",
        lambda start: start.share_in(PRINTED_LIST) > 0.7,
        spoiled_by=("separator",),
    ),
    Sign(
        "a table of one column, whose quotes would make each line one token",
        "name the column with `field`",
        lambda start: start.share_in(QUOTED_LIST) > 0.5,
        spoiled_by=("separator",),
        suits=("whitespace", *_BY_LETTERS),
        of_files=True,
    ),
    Sign(
        "WikiExtractor's output, with <doc> lines",
        "extract as JSON and use `field='text'`, or drop those lines with: grep -Ev '^</?doc'",
        lambda start: '\n<doc id="' in f"\n{start.text}",
        spoiled_by=_BY_LETTERS,
    ),
    Sign(
        "HTML or other markup",
        "take its text out first, as with: pandoc -t plain",
        lambda start: (
            start.often(TAG, 0.01)
            or bool(MARKUP_START.search(f"\n{start.text}"))
            or start.share_in(SUBTITLE_TIME) > 0.1
        ),
    ),
    Sign(
        "CoNLL, with a token and its tags on each line",
        "write each sentence's words on one line",
        lambda start: start.share_in(TAGGED_TOKEN) > 0.5,
        spoiled_by=_BY_LETTERS,
        of_files=True,
    ),
    Sign(
        "FASTA or other unspaced sequences",
        "write each sequence on one line, as k-mers with spaces between them",
        lambda start: start.share_in(SEQUENCE) > 0.25,
        spoiled_by=_BY_LETTERS,
        of_files=True,
    ),
    Sign(
        "CSV or TSV",
        f"{_TABLE_OR_EDGES}; if it lists tokens, use `separator`",
        _is_table,
        of_files=True,
    ),
    Sign(
        "Japanese with no spaces",
        f"{_SEGMENT} MeCab",
        _is_unspaced_japanese,
        spoiled_by=_BY_LETTERS,
    ),
    Sign(
        "Chinese with no spaces between its words",
        "use `tokenize='chinese'`",
        partial(_is_unspaced, CHINESE, 8),
        spoiled_by=("words",),
        suits=("chinese",),
    ),
    Sign(
        "Thai, or a script like it, with no spaces",
        f"{_SEGMENT} PyThaiNLP or ICU",
        partial(_is_unspaced, THAI_AND_KIN, 12),
        spoiled_by=_BY_LETTERS,
    ),
    EDGES,
    Sign(
        "CSV, or lists of tokens with commas or semicolons between them",
        f"for lists, use `separator`; for a table, {_NAME_THE_FIELD}",
        _has_commas_between_tokens,
    ),
    Sign(
        "prepared text with phrases joined by _, which `tokenize` would split",
        "use `tokenize='whitespace'`",
        _has_phrases_alone,
        spoiled_by=_BY_LETTERS,
        suits=("whitespace", "separator"),
    ),
)
