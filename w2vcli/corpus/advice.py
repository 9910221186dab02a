"""Warns of a corpus that would train, but not as its owner intends, such as raw prose or CSV.

A sign must hold for much of a sample, so that text which is ready gets no warning.
"""

import re
from collections.abc import Iterable, Iterator

from w2vcli.corpus.sources import Tokens
from w2vcli.corpus.tokenizers import looks_unsegmented
from w2vcli.errors import warn
from w2vcli.reading import Reading

SAMPLE = 20_000  # characters
SPACING = 4  # Each sample comes from this many times as far into the corpus as the last.
FEWEST_SIGNS = 5
SPACE_IT = "put spaces between its words first, with a segmenter such as"

NAME_THE_FIELD = "name the field to read with `field`, and in a log of events `group_by` too"
FOR_EDGES = "to train on walks through its graph, use `graph`"

EDGE = re.compile(r"[^\s,]+(?:[ \t]+|, ?)[^\s,]+(?:[ \t,]+[-+.\deE]+| \{.*\})?[ \t]*")
HEADER = re.compile(r'"?[A-Za-z_ ]{0,30}"?([,;\t])(?:"?[A-Za-z_][A-Za-z_ ]{0,30}"?(?:\1|$))+')
BETWEEN_CELLS = re.compile(r"(?<=[^\s\d])[,;]\S|\d[,;][^\s\d]|^\d+[,;][\d,;.]+$", re.MULTILINE)
JSON_LINE = re.compile(r'^[ \t]*(\{\s*"[^"\n]*"\s*:|\[\s*")', re.MULTILINE)
# This is how Python prints a list, tuple, set or array of strings or of several numbers.
PRINTED_LIST = re.compile(
    r"""^"?[\[({](?:['"].*['"],?| *\d+(?:\.\d*)?(?:,? +\d+(?:\.\d*)?)*)?[\])}]"?$""", re.MULTILINE
)
QUOTED_LINE = re.compile(r'^"([^"\n]*)"$', re.MULTILINE)
HTML_TAG = re.compile(
    r"</(a|b|i|p|em|li|td|div|span|h\d|title|body|html|strong)>|<br ?/?>", re.IGNORECASE
)
ATTACHED_PUNCTUATION = re.compile(r"[^\W\d_]{2}[,.;:!?”“\"»«]+(?!\S)")
PHRASE = re.compile(r"[^\W_]_[^\W_]")
KANA = re.compile("[\u3041-\u30ff]")
JAPANESE = "[\u3001\u3002\u3041-\u30ff\u3400-\u9fff]+"
THAI_AND_KIN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"  # Lao, Burmese, Khmer


class Inspector:
    """Samples a corpus at growing intervals, and warns at most once."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._done = reading.original or not reading.advise
        self._seen = self._due = 0  # characters

    def watch(self, texts: Iterable[str | Tokens], name: str) -> Iterator[str | Tokens]:
        for text in texts:
            if isinstance(text, str) and not self._done and self._seen >= self._due:
                self._due = SPACING * self._seen
                if found := advice(text[:SAMPLE], self._reading):
                    self._done = True
                    warn(f"{name} looks like {found}")
            self._seen += len(text)
            yield text


def advice(sample: str, reading: Reading) -> str | None:
    """Returns what the text looks like and what to do about it, or None if it looks ready."""

    def often(sign: re.Pattern[str], among: float) -> bool:
        return len(sign.findall(sample)) >= max(among, FEWEST_SIGNS)

    tokens = len(sample.split())
    keeps_punctuation = reading.tokenize == "whitespace"
    if not reading.field and len(JSON_LINE.findall(sample)) > sample.strip().count("\n") * 0.8:
        return f"JSON Lines; {NAME_THE_FIELD}"
    lines = sample.strip().count("\n") + 1
    if len(PRINTED_LIST.findall(sample)) > 0.8 * lines - 1 and PRINTED_LIST.search(sample):
        return (
            "lists that were saved as text, with their brackets and quotes; save the table as "
            "Parquet or JSON Lines, which keep lists, or join each list with a `separator`"
        )
    has_edges = not (reading.field or reading.by_record) and _is_edge_list(sample)
    if not (reading.field or reading.separator) and _is_delimited(sample):
        edges = f". If each is an edge, {FOR_EDGES}" if has_edges else ""
        return f"CSV or TSV; {NAME_THE_FIELD}. If each line lists tokens, use `separator`{edges}"
    if reading.separator and not has_edges:
        return _advice_on_separated(sample, reading.separator, lines)
    if often(HTML_TAG, tokens / 100):
        return "HTML; take its text out first, as with: pandoc -t plain"
    if 10 * len(KANA.findall(sample)) > len(sample):
        if _is_unspaced(JAPANESE, sample, 8):
            return f"Japanese with no spaces; {SPACE_IT} MeCab"
    elif reading.tokenize != "chinese" and looks_unsegmented(sample):
        return "Chinese with no spaces between its words; use `tokenize='chinese'`"
    if _is_unspaced(THAI_AND_KIN, sample, 12):
        return f"Thai, or a script like it, with no spaces; {SPACE_IT} PyThaiNLP or ICU"
    if has_edges:
        return f"a list of edges; {FOR_EDGES}"
    if keeps_punctuation and often(ATTACHED_PUNCTUATION, tokens / 20):
        return "raw prose, with punctuation on its words; use `tokenize='words'`"
    if not keeps_punctuation and often(PHRASE, tokens / 100):
        return "it has phrases joined by _, which `tokenize` splits; use `tokenize='whitespace'`"
    return None


def two_spellings(as_float: str) -> str:
    return (
        f"both {as_float[:-2]!r} and {as_float!r}, which are two tokens; pandas writes ids as "
        "floats if one is missing, so save them with the dtype Int64"
    )


def _advice_on_separated(sample: str, separator: str, lines: int) -> str | None:
    whole_lines = [line for line in QUOTED_LINE.findall(sample) if separator in line]
    if not separator.isspace() and 2 * len(whole_lines) > lines:
        return "a table of one column, whose quotes make each line one token; name it with `field`"
    tokens = {token.strip() for token in sample.replace("\n", separator).split(separator)}
    floats = (token for token in sorted(tokens) if re.fullmatch(r"-?\d+\.0", token))
    return next((f"it has {two_spellings(one)}" for one in floats if one[:-2] in tokens), None)


def _is_edge_list(sample: str) -> bool:
    """Returns whether all lines but the first and the comments have two names, or a number too."""
    lines = [line for line in sample.split("\n")[1:-1] if line.strip()[:1] not in "#%"]
    return len(lines) >= FEWEST_SIGNS and all(EDGE.fullmatch(line) for line in lines)


def _is_delimited(sample: str) -> bool:
    """Returns whether most lines have as many cells as a header, or cells without spaces."""
    first, *lines = sample.strip().split("\n")
    if len(lines) < FEWEST_SIGNS:
        return False
    if (header := HEADER.fullmatch(first)) and re.search(r"[\d ]", "".join(lines)):
        cells = first.count(header[1])
        return sum(line.count(header[1]) >= cells for line in lines) > 0.8 * len(lines)
    return len(BETWEEN_CELLS.findall(sample)) > max(len(lines) / 2, len(sample.split()) / 4)


def _is_unspaced(script: str, sample: str, longest_word: int) -> bool:
    """Returns whether much of the sample is in this script, in runs longer than words."""
    runs = list(map(len, re.findall(script, sample)))
    in_long_runs = sum(run for run in runs if run >= longest_word)
    return 4 * sum(runs) > len(sample) and 2 * in_long_runs > sum(runs)
