"""Decides the layout of a text file of edges once, from its start. Every line must then fit it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from w2vcli._native.graph.edge_lines import Marked, Splitter
from w2vcli.corpus.graphs.columns import (
    NUMBER,
    Columns,
    EdgeOptions,
    Sample,
    choose_columns,
    is_end_name,
    is_header,
)
from w2vcli.corpus.sources.files import GAP
from w2vcli.corpus.tables.header import TITLE_LINES, Header
from w2vcli.corpus.tables.part import places_of
from w2vcli.corpus.tables.quoting import is_unquoted, whole_records
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import decode_word, encode_word

SAMPLE_BYTES = 1 << 13
SPACES = " "  # This stands for any run of spaces and tabs.
SEPARATORS = ("\t", ";", ",", "|", "::")
MARKS = "#%"
COMMENTS = re.compile(r"(?:(?:[ \t]*(?:[#%](?:[ #%].*)?)?|sep=.)\n)*")
MATRIX_MARKET = re.compile(r"%+MatrixMarket (.*)\n(?:[ \t]*(?:%.*)?\n)*\s*(\d+)\s+(\d+).*\n", re.I)
DIMACS = re.compile(r"(?:(?:c(?: .*)?)?\n)*p [a-z]+ +\d+ +\d+ *\n")
TWO_SIDES = re.compile(r"^%\s*bip\b", re.MULTILINE)
ATTRIBUTES = re.compile(r"(?:.*[^\s{][ \t,;]\{.*\}[ \t]*\n)+")  # NetworkX writes these.
PRINTED = re.compile(r"(?:\[?[(\[].*[)\]],?[ \t]*\n)+")
DECIMAL_COMMA = re.compile(r"^(\S+[ \t]+\S+[ \t]+(?:\S+ +)*\d+),(?=\d)", re.MULTILINE)
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
WEIGHED_NEIGHBOR = re.compile(r"^\d+:?[ \t]+\d+:\d", re.MULTILINE)
LIST_PUNCTUATION = b"\t,;:[]{}"

Rows = list[tuple[int, list[str]]]  # Each has its offset in the text.


@dataclass
class Layout:
    """How to split the lines of one list."""

    splitter: Splitter
    sample: Sample
    columns: Columns | None  # An adjacency list has none.
    has_two_sides: bool = False  # The list says that it is bipartite.
    first_line: int = 0  # In a file of text, the first edge is on this line.

    @property
    def is_text(self) -> bool:
        return self.first_line > 0

    @cached_property
    def has_decimal_commas(self) -> bool:
        if not self.columns or self.columns.weight < 0:
            return False
        cells = self.sample.cells(self.columns.weight)
        return any("," in cell and not THOUSANDS.fullmatch(cell) for cell in cells)


def laid_out(
    runs: Iterator[bytes], name: str, options: EdgeOptions, separator: str | None
) -> tuple[Layout | None, Iterable[bytes]]:
    """Takes runs of whole lines. Returns their layout, and the runs from the first edge on."""
    preamble, head, rest = _start(runs)
    banner = MATRIX_MARKET.match(preamble)
    if banner and "coordinate" not in banner[1].lower():
        raise W2VError(f"{name} is a dense matrix; save it in Matrix Market's coordinate format")
    if not head:
        return None, ()
    if PRINTED.fullmatch(head):
        first = excerpt(head.partition("\n")[0])
        raise W2VError(f"{name} has printed pairs, such as {first}; write them without brackets")
    rewrite, separator, has_values = _plain(head, name, options, separator)
    body = rewrite(encode_word(head))
    marks = MARKS + "c" * bool(DIMACS.match(preamble))
    rows = _rows(body, separator)
    header, rows = _without_header(rows, preamble, separator, options, name)
    marked = _marked(rows, options)
    kept = [cells for _, cells in rows if not _is_comment(cells, marks, marked)]
    width = _width(header, kept)
    sample = Sample(name, header, [cells for cells in kept if any(cells[1:2] + cells[:1])], width)
    if not rows:
        return None, ()
    columns = None
    if not options.settings.adjacency:
        _refuse_ragged(sample, rows, body, preamble.count("\n") + 1)
        has_values = has_values or bool(banner and "pattern" not in banner[1].lower())
        columns = choose_columns(sample, options, has_values)

    first_line = (encode_word(preamble) + body[: rows[0][0]]).count(b"\n") + 1
    texts: Iterable[bytes] = chain([body[rows[0][0] :]], map(rewrite, rest))
    if header and (above := body[: rows[0][0]].strip(b"\n").rpartition(b"\n")[2]):
        texts = map(partial(_without_line, above + b"\n"), texts)  # cat repeats each file's header.
    table = Header(first_line - 2, [""] * width, separator, 1)
    spans_lines = separator not in (SPACES, GAP) and not is_unquoted(body, table)
    splitter = Splitter(separator.encode(), True, spans_lines, marks.encode(), marked)
    has_two_sides = bool(TWO_SIDES.search(preamble) or (banner and banner[2] != banner[3]))
    layout = Layout(splitter, sample, columns, has_two_sides, first_line)
    return layout, whole_records(texts, table, name) if spans_lines else texts


def _without_line(line: bytes, run: bytes) -> bytes:
    return (b"\n" + run).replace(b"\n" + line, b"\n\n")[1:] if line in run else run


def _start(runs: Iterator[bytes]) -> tuple[str, str, Iterator[bytes]]:
    """Returns the comments at the top, a sample of the lines after them, and all other runs."""
    text, top = "", 0
    for run in runs:
        text += decode_word(run)
        top = next(filter(None, [COMMENTS.match(text, top)])).end()
        if len(text) - top > SAMPLE_BYTES and text.count("\n", top) > TITLE_LINES:
            break
    if known := MATRIX_MARKET.match(text) or DIMACS.match(text):
        top = known.end()
    rows = sum(map(len, text[top:].split("\n", TITLE_LINES)[:-1])) + TITLE_LINES
    cut = text.find("\n", top + max(SAMPLE_BYTES, rows)) + 1 or len(text)
    return text[:top], text[top:cut], chain([encode_word(text[cut:])], runs)


def _plain(
    head: str, name: str, options: EdgeOptions, separator: str | None
) -> tuple[Callable[[bytes], bytes], str, bool]:
    """Returns a rewriting after which one byte separates all fields, and that separator.

    It also says whether the rewriting leaves a weight in the third field.
    """
    steps: list[Callable[[bytes], bytes]] = []
    lines = [line for line in head.splitlines(True) if line.strip()]
    text = "".join([line for line in lines if line.lstrip()[0] not in MARKS] or lines)
    has_values = False
    if ATTRIBUTES.fullmatch(text):
        step, has_values = _without_attributes(text, name, options.settings.weight)
        steps.append(step)
        text = decode_word(step(encode_word(text)))
    if options.settings.adjacency and WEIGHED_NEIGHBOR.search(text):
        raise W2VError(f"{name} has weights after its neighbours; write an edge on each line")
    if not separator and options.settings.adjacency and (one := _list_separator(text)):
        others = LIST_PUNCTUATION if one == SPACES else b"\t"
        table = bytes.maketrans(others, one.encode() * len(others))
        steps.append(lambda run: run.translate(table))
        separator = one
    separator = separator or _separator(text, options.ends)
    if len(long := encode_word(separator)) > 1:
        steps.append(lambda run: run.replace(long, GAP.encode()))
        separator = GAP

    def rewrite(run: bytes) -> bytes:
        for step in steps:
            run = step(run)
        return run

    return rewrite, separator, has_values


def _without_attributes(
    text: str, name: str, weight: str | None
) -> tuple[Callable[[bytes], bytes], bool]:
    """Puts the weight in place of NetworkX's {'weight': 4}. As there, a missing one is 1."""
    value = re.compile(rb"""['"]weight['"]: *(?:np\.\w+\()?([^,)}]*)""")
    is_weighted = weight != "none" and bool(value.search(encode_word(text)))

    def replaced(found: re.Match[bytes]) -> bytes:
        given = value.search(found[0])
        if given and not is_weighted and weight != "none":
            raise W2VError(f"{name} has weights only far from its start; give every edge one")
        return found[1] + (given[1] if given else b"1") if is_weighted else b""

    return lambda run: re.sub(rb"([ \t,;])\{.*\}", replaced, run), is_weighted


def _list_separator(text: str) -> str | None:
    """Returns what divides the neighbours, if something else follows the node of each list."""
    lines = text.splitlines()
    if re.fullmatch(r"[\d\s.,;:\[\]{}-]+", "".join(lines[1:] or lines)):
        return SPACES
    nodes, tabs, lists = zip(*(line.partition("\t") for line in lines), strict=True)
    if not any(tabs) or "\t" in (listed := "".join(lists)):
        return None
    return "," if "," in listed else SPACES if " " not in "".join(nodes) else None


def _separator(text: str, ends: list[str]) -> str:
    """Returns the separator that most lines have. White space is the last resort."""
    sample = encode_word(DECIMAL_COMMA.sub(r"\1.", text))
    present = [one for one in SEPARATORS if one in text]
    split = {one: [c for _, c in _rows(sample, one)] for one in (*present, SPACES)}
    for one, rows in split.items():
        if ends and not ends[0].isdecimal() and any(_has(ends, r) for r in rows[:TITLE_LINES]):
            return one

    def fit(one: str) -> float:
        widths = Counter(len(row) for row in split[one] if any(row[1:]))
        return max(widths.values(), default=0) / len(split[one] or [()])

    def is_plain(one: str) -> bool:
        return all(NUMBER.fullmatch(cell) for row in split[one][1:] for cell in row[2:])

    def divides(one: str) -> bool:
        has_most = 2 * sum(any(row[1:]) for row in split[one]) >= len(split[one]) and fit(one) > 0
        # Ids such as sp|P04637|P53 hold these.
        is_in_names = one in ("|", "::") and not is_plain(one) and fit(SPACES) == 1
        return has_most and not (is_in_names and is_plain(SPACES))

    best = max(filter(divides, present), key=fit, default=SPACES)
    are_numbers = all(NUMBER.fullmatch(cell) for row in split[SPACES][1:] for cell in row)
    is_aligned = best == "\t" and fit(SPACES) == 1 and (are_numbers or " " not in text)
    has_gaps = "\t\t" in text or (are_numbers and " " in text)
    return SPACES if is_aligned and has_gaps else best


def _rows(text: bytes, separator: str) -> Rows:
    if len(separator) > 1:
        text, separator = text.replace(separator.encode(), GAP.encode()), GAP
    rows = Splitter(separator.encode(), True, separator in ",;").rows(text)
    return [(offset, list(map(decode_word, cells))) for offset, cells in rows]


def _has(ends: list[str], cells: list[str]) -> bool:
    return all(places_of(end, cells) for end in ends)


def _without_header(
    rows: Rows, preamble: str, separator: str, options: EdgeOptions, name: str
) -> tuple[list[str] | None, Rows]:
    """Returns any header, which may be a comment or stand below a title, and the rows after it."""
    last = encode_word(preamble.rstrip().rpartition("\n")[2].lstrip(f"{MARKS} \t") + "\n")
    commented = [cells for one in (separator, SPACES) for _, cells in _rows(last, one)]
    tops = [[cells[0].lstrip(MARKS), *cells[1:]] for _, cells in rows[:TITLE_LINES]]
    ends = options.ends
    if ends and not all(end.isdecimal() and 0 < int(end) <= len(tops[0]) for end in ends):
        for at, cells in enumerate(tops[: 1 if ends[0].isdecimal() else None]):
            if _has(ends, cells):
                return cells, rows[at + 1 :]
        if found := [cells for cells in commented if _has(ends, cells)]:
            return found[0], rows
    elif options.insists and separator != SPACES and tops[0][:3] == ["0", "1", "2"]:
        raise W2VError(f"{name} may start with an edge or a header; name its columns by words")

    unmarked = [cells for _, cells in rows if cells[0][:1] not in tuple(MARKS)]
    width, start = _width(None, unmarked or [cells for _, cells in rows]), 0
    while start + 1 < len(tops) and tops[start] != rows[start][1] and len(tops[start]) != width:
        start += 1
    below = [cells for _, cells in rows[start + 1 :]]
    if is_header(tops[start], [cells for cells in below if cells[0][:1] != "#"] or below):
        return tops[start], rows[start + 1 :]
    named = (c for c in commented if len(c) == width and all(map(is_end_name, c[:2])))
    return next(named, None), rows[start:]


def _marked(rows: Rows, options: EdgeOptions) -> Marked:
    """Decides whether names in this list may start with # or %, as hashtags do."""
    firsts = [cells[0] for _, cells in rows if cells[0][:1] not in tuple(MARKS)]
    if firsts and all(map(NUMBER.fullmatch, firsts)):
        return Marked.COMMENT
    seconds = (cell for _, cells in rows for cell in cells[1:])
    are_names = any(re.match(r"[#%]\w", cell) for cell in seconds)
    return Marked.EDGE if are_names or options.insists or not firsts else Marked.DOUBTFUL


def _is_comment(cells: list[str], marks: str, marked: Marked) -> bool:
    has_mark = cells[0][:1] in tuple(marks)
    return has_mark and (marked != Marked.EDGE or cells[0][1:2] in ("", " "))


def _width(header: list[str] | None, rows: list[list[str]]) -> int:
    """Returns the number of fields, without any that are empty at the end of every row."""
    rows = [header] if header else rows
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else 2
    filled = (at + 1 for row in rows for at, cell in enumerate(row) if cell)
    return max(min(usual, max(filled, default=0)), 2)


def _refuse_ragged(sample: Sample, rows: Rows, text: bytes, line: int) -> None:
    """Names a line of the sample that does not fit, before the columns are blamed for it."""
    kept = set(map(id, sample.rows))
    for offset, cells in rows:
        if id(cells) in kept and (len(cells) < sample.width or any(cells[sample.width :])):
            shown = text[offset:].partition(b"\n")[0].replace(b"\0", b" ")
            place = f"{sample.name}, line {line + text.count(10, 0, offset)}"
            raise W2VError(f"{place}: {excerpt(decode_word(shown))} {misfit(sample.width)}")


def misfit(width: int) -> str:
    return (
        f"does not have {width} fields, as the other lines do; if a line is a node and its "
        "neighbours, use `adjacency`. Names with spaces need quotes, tabs or a `separator`"
    )
