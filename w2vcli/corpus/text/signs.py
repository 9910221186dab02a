"""Heuristics that detect what kind of text an excerpt of a corpus is.

`SIGNS` lists the kinds of text that are refused, such as CSV or HTML. A heuristic must match much
of the sample, so that properly preprocessed text does not trigger it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from w2vcli.corpus.text.tokenizers import BY_LETTERS
from w2vcli.files.tables.cells import SPACES, Hints, are_numbers
from w2vcli.files.tables.dialect import dialect_of

FEWEST_MARKS = 3
FEWEST_LINES = 5
# Lines such as "whole milk|brown bread" are lists of item names only if the names have fewer than
# this many words on average.
LONGEST_NAME = 4
LONGEST_PARAGRAPH = 40  # The limit on the mean number of lines in a hard-wrapped paragraph.

JSON_LINE = re.compile(r"""[ \t]*\[?\s*(\{\s*'[^'\n]*'|\{?\s*"[^"\n]*"): ?\S""")
# Python prints a list, tuple, set or array like this.
PRINTED_LIST = re.compile(
    r""""?[\[({](['"].*['"],?| *\d+(\.\d*)?(,? +\d+(\.\d*)?|,\d+)*)?[\])}]"?$"""
)
QUOTED_LIST = re.compile(r'"[^"]*[,;|][^"]*"$')
TAG = re.compile(r"""</(?!s>)\w+>|<br ?/?>|<\w+ [\w:-]+=["']""", re.IGNORECASE)
MARKUP_START = re.compile(r"\s*(<(!doctype|html\b|head\b|\?xml)|\{\\rtf)", re.IGNORECASE)
TAGGED_TOKEN = re.compile(r"\d[\d.-]*\t.*\t_(\t|$)|\S+([ \t]\S+){0,3}[ \t](O|[BI]-[A-Z_-]+)$")
SEQUENCE = re.compile(r"[A-Z*-]{30,}$|[ACGTUNacgtun]{30,}$")
SUBTITLE_TIME = re.compile(r"[\d:,.]+ --> \d")
EDGE = re.compile(r'[^\s,]+([ \t]+|, ?)[^\s,]+([ \t,]+[-+.\deE"]+| \{.*\})?[ \t]*$')
WORDS = re.compile(r"[^\W\d]\W? | [^\W\d]")
INNER_STOP = re.compile(r"[.!?।۔؟][\"”»]? +\S")
NUMBER_COMMA = re.compile(r"[^,]*\d,\d+\]? [^,]*[^\W\d]")
# These patterns are not compiled here, because that is slow and most corpora never need them.
KANA = "[\u3041-\u30ff]"
JAPANESE = "[\u3001\u3002\u3041-\u30ff\u3400-\u9fff]+"
CHINESE = "[\u3001\u3002\uff0c\u3400-\u9fff]+"
THAI_AND_KIN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"  # Also Lao, Burmese, Khmer.
# In these scripts, words may be separated by punctuation only, with no spaces.
TIBETAN_AND_ETHIOPIC = "[\u0f00-\u0fff\u1200-\u137f]+"
# ATTACHED_MARK matches punctuation at the end of a word. A full stop after a short word may belong
# to an abbreviation, which preprocessed text keeps, so it counts only where a sentence seems to
# end.
_MARKS = ',;:!?"”“»«…،؛؟।۔።։，。'
ATTACHED_MARK = re.compile(
    rf"[.{_MARKS}](?:(?<=[^\s\0-@\[-`{{-~{_MARKS}][{_MARKS}])|(?<=[^\W\d_]{{6}}\.)"
    rf"|(?<=[a-z]{{2}}\.)(?=\n| [A-Z][a-z]* [a-z])(?<![A-Z]..)(?<![A-Z]...))[.{_MARKS})]*(?!\S)"
)
DETACHED_MARK = re.compile(r" [,.،।，。](?!\S)")


class Sample:
    """One or more concatenated excerpts of a corpus, and the name of the first excerpt's file."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.tokens = text.split()
        self.lines = [line for line in text.split("\n") if line.strip()]

    def often(self, mark: re.Pattern[str], per_token: float) -> bool:
        """Returns whether the pattern has at least `per_token` matches for each token.

        At least `FEWEST_MARKS` matches are required, however short the sample is.
        """
        return len(mark.findall(self.text)) >= max(per_token * len(self.tokens), FEWEST_MARKS)

    def share_in(self, kind_of_line: re.Pattern[str]) -> float:
        """Returns the fraction of the characters that are in lines that match the pattern."""
        return sum(len(line) + 1 for line in self.lines if kind_of_line.match(line)) / len(
            self.text
        )


def is_raw_prose(sample: Sample) -> bool:
    """Returns whether the text is untokenized prose.

    Such text has punctuation attached to its words, or HTML tags, or is Tibetan or Ethiopic with
    punctuation in place of spaces.
    """
    return (
        _has_punctuated_words(sample)
        or sample.often(TAG, 0.01)
        or _is_unspaced(TIBETAN_AND_ETHIOPIC, 20, sample)
    )


def _has_punctuated_words(sample: Sample) -> bool:
    """Returns whether punctuation is often attached to words, and at least as often as detached.

    In a corpus of item ids, a name such as Yahoo! may have punctuation too. So ! and ? count only
    once for each distinct word. If all the punctuation is on one distinct word, the result is True
    only if a mark other than ! or ?, such as a full stop, follows that word at the end of a line.
    """
    text, uses, words, exclaimed, ends_a_line = sample.text, 0, set(), set(), False
    for mark in ATTACHED_MARK.finditer(text):
        words.add(word := text[max(mark.start() - 20, 0) : mark.start()].split()[-1])
        if mark[0] in ("!", "?"):
            exclaimed.add(word)
        else:
            uses += 1
            ends_a_line = ends_a_line or text.startswith("\n", mark.end())
    fewest = max(len(DETACHED_MARK.findall(text)), 0.01 * len(sample.tokens), FEWEST_MARKS)
    return uses + len(exclaimed) >= fewest and (len(words) > 1 or ends_a_line)


def is_hard_wrapped(sample: Sample) -> bool:
    """Returns whether the text is wrapped at a fixed width.

    In wrapped text, most lines end because the next word would not have fitted.
    """
    lines = list(map(str.rstrip, sample.text.split("\n")))
    breaks = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2 * FEWEST_LINES:
        return False
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 49 // 50]
    full = sum(len(line) + 1 + len(word) > 0.9 * width for line, word in breaks)
    if not 30 <= width <= 200 or full < 0.6 * len(breaks):
        return False
    # Random walks and sessions also give lines of similar length, but those lines consist of
    # numeric ids or have a fixed number of tokens.
    usual_length = max(Counter(len(line.split()) for line, _ in breaks).values())
    digits = sum(map(sample.text.count, "0123456789"))
    if usual_length >= 0.6 * len(breaks) or digits >= 0.1 * len(sample.text):
        return False
    # One sentence on each line can give lines of similar length too. Wrapped text differs in that
    # it has blank lines between paragraphs, or sentences that end in the middle of lines.
    ends = sum(line[-1] in ".!?" for line, _ in breaks)
    has_paragraphs = LONGEST_PARAGRAPH * lines[:-1].count("") >= len(breaks)
    return 2 * ends < len(breaks) and (
        has_paragraphs or len(INNER_STOP.findall(sample.text)) > ends
    )


def _mean(values: Iterable[int]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)


def _is_table(sample: Sample) -> bool:
    """Returns whether the text is CSV, TSV or a similar table.

    Most rows must have the same number of cells. The table must also have a header, or columns that
    look like separate fields, such as a column of numbers next to a column of text.
    """
    table = dialect_of(sample.text, sample.name, Hints())
    columns = [cells for place in range(table.width) if (cells := table.cells(place))]
    if len(columns) < 2 or len(table.rows) + bool(table.header) < 2 or table.fit < 0.8:
        return False
    has_text = [_mean(bool(WORDS.search(cell)) for cell in column) > 0.5 for column in columns]
    if table.delimiter == SPACES and not (any if table.header else all)(map(are_numbers, columns)):
        return False  # The spaces separate words, not columns.
    if table.delimiter in (",", ";"):
        rests = (line.partition(table.delimiter)[2] for line in sample.lines)
        if _mean(rest.startswith(" ") for rest in rests) > 0.5:
            return False  # These commas belong to prose.
        if not table.header and sample.share_in(NUMBER_COMMA) > 0.8:
            return False  # These commas belong to a number among words, as in 10:00:00,123 INFO.
    lengths = [_mean(map(len, column)) for column in columns]
    kinds = set(zip(has_text, map(are_numbers, columns), strict=True))
    are_unlike = len(kinds) > 1 or max(lengths) > 4 * min(lengths)
    are_fields = (are_unlike and not all(has_text)) or (table.delimiter == "\t" and any(has_text))
    return bool(table.header) or (are_fields and len(table.rows) >= FEWEST_LINES)


def _has_bars_between_tokens(sample: Sample) -> bool:
    """Returns whether most lines list short names, some with spaces, separated by | or by tabs."""
    split = (re.split(r"[|\t]", line.strip()) for line in sample.lines)
    # A line that starts with | is a row of a Markdown table, and is not counted.
    lines = [cells for cells in split if cells[0] and cells[1:]]
    if 2 * len(lines) <= len(sample.lines) or len(lines) < FEWEST_LINES:
        return False
    words = [len(cell.split()) for cells in lines for cell in cells]
    # In tagged text such as "the|DT cat|NN", every token has the same number of bars.
    [(bars, tokens)] = Counter(token.count("|") for token in sample.tokens).most_common(1)
    is_tagged = bars and tokens > 0.97 * len(sample.tokens) and _mean(words) > 1.2
    return max(words) > 1 and _mean(words) < LONGEST_NAME and not is_tagged


def _is_edge_list(sample: Sample) -> bool:
    lines = [line for line in sample.lines[1:-1] if line.lstrip()[0] not in "#%"]
    # A corpus of two-word sentences repeats the same few lines many times. An edge list does not.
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
    """Returns whether much of the sample is in this script, and is written without spaces.

    A run of `longest_word` or more characters of the script is taken to be several words.
    """
    runs = [] if sample.text.isascii() else list(map(len, re.findall(script, sample.text)))
    in_long_runs = sum(run for run in runs if run >= longest_word)
    return 4 * sum(runs) > len(sample.text) and 2 * in_long_runs > sum(runs)


def _is_unspaced_japanese(sample: Sample) -> bool:
    is_unspaced = _is_unspaced(JAPANESE, 8, sample)
    return is_unspaced and 10 * len(re.findall(KANA, sample.text)) > len(sample.text)


@dataclass(frozen=True)
class Sign:
    """A kind of text that would give meaningless tokens, and the test that detects it.

    The entries of `spoiled_by` and `suits` name *ways of splitting* text into tokens. Each entry is
    a value of `tokenize`, or "separator" for the option `separator`. The user can normally override
    the check by choosing a way of splitting explicitly.

    Attributes:
        kind: What the text is called in the error message, after "looks like".
        fix: The error message's advice on how to read such text.
        shows: Returns whether a sample is text of this kind.
        spoiled_by: The ways of splitting that do not override the check, because they would still
            give meaningless tokens.
        suits: The ways of splitting that read the text correctly, and so are never refused.
        of_files: Whether only whole files are checked, and not the text in a table's `field`.
    """

    kind: str
    fix: str
    shows: Callable[[Sample], bool]
    spoiled_by: tuple[str, ...] = ()
    suits: tuple[str, ...] = ()
    of_files: bool = False


_TOKENIZING = ("prose", *BY_LETTERS)
_NAME_THE_FIELD = "name the field to read with `field`, and for an event log give `group_by` too"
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
        'a table of one column, with quoted lines such as "a,b,c" that would each be one token',
        "name the column with `field`",
        lambda start: start.share_in(QUOTED_LIST) > 0.5,
        spoiled_by=("separator",),
        suits=("whitespace", *_TOKENIZING),
        of_files=True,
    ),
    Sign(
        "WikiExtractor's output, with <doc> lines",
        "use `tokenize='prose'`, which drops those lines",
        lambda start: '\n<doc id="' in f"\n{start.text}",
        spoiled_by=BY_LETTERS,
        suits=("prose",),
    ),
    Sign(
        "HTML or other markup",
        "extract its text first, for example with: pandoc -t plain",
        lambda start: bool(MARKUP_START.match(start.text)),
    ),
    Sign(
        "subtitles, with their times",
        "drop the times and numbers first, for example with: grep -Ev -e '-->|^[0-9]+\\s*$'",
        lambda start: start.share_in(SUBTITLE_TIME) > 0.1,
        spoiled_by=_TOKENIZING,
    ),
    Sign(
        "CoNLL, with a token and its tags on each line",
        "write each sentence's words on one line",
        lambda start: start.share_in(TAGGED_TOKEN) > 0.5,
        spoiled_by=_TOKENIZING,
        of_files=True,
    ),
    Sign(
        "FASTA or other unspaced sequences",
        "write each sequence on one line, as k-mers with spaces between them",
        lambda start: start.share_in(SEQUENCE) > 0.25,
        spoiled_by=_TOKENIZING,
        of_files=True,
    ),
    Sign(
        "CSV or TSV",
        f"{_TABLE_OR_EDGES}; if it has no header, name its `columns` too; if it lists tokens, use "
        "`separator`",
        _is_table,
        of_files=True,
    ),
    Sign(
        "Japanese with no spaces",
        f"{_SEGMENT} MeCab",
        _is_unspaced_japanese,
        spoiled_by=_TOKENIZING,
    ),
    Sign(
        "Chinese with no spaces between its words",
        "use `tokenize='chinese'`",
        partial(_is_unspaced, CHINESE, 8),
        spoiled_by=("prose", "words"),
        suits=("chinese",),
    ),
    Sign(
        "Thai, or a script like it, with no spaces",
        f"{_SEGMENT} PyThaiNLP or ICU",
        partial(_is_unspaced, THAI_AND_KIN, 12),
        spoiled_by=_TOKENIZING,
    ),
    EDGES,
    Sign(
        "lists of names with | or tabs between them",
        "give that character as the `separator`",
        _has_bars_between_tokens,
    ),
    Sign(
        "CSV, or lists of tokens with commas or semicolons between them",
        f"for lists, use `separator`; for a table, {_NAME_THE_FIELD}",
        _has_commas_between_tokens,
    ),
)
