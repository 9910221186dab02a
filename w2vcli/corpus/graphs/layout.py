"""Decides how a text file of edges is split, once, from its start. Every line must then fit."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from w2vcli._native.graph.edge_lines import Marked, Splitter
from w2vcli.config.reading import Reading
from w2vcli.corpus.graphs.columns import Columns, EdgeOptions, choose_columns, is_end_name
from w2vcli.corpus.graphs.declared import Declared, declared_in
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.body import SKIP_FIX, body_of
from w2vcli.files.tables.cells import MARKS, SPACES, Hints, Row, are_numbers, as_byte
from w2vcli.files.tables.dialect import Dialect, dialect_of, read_head, sample_of
from w2vcli.model.vocabulary import decode_word, encode_word

ATTRIBUTES = re.compile(rb"([ \t,;|])\{(.*)\}[ \t]*$", re.MULTILINE)  # NetworkX writes these.
WEIGHT = re.compile(rb"""(?:^|, )['"]weight['"]: *(?:np\.\w+\()?([^,)]*)""")
NESTED = re.compile(rb"\{[^{}]*\}")
PRINTED = re.compile(r"(?:\[?[(\[].*[)\]],?[ \t]*\n)+")
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
WEIGHED_NEIGHBOR = re.compile(r"^\d+:?[ \t]+\d+:\d", re.MULTILINE)
LIST_PUNCTUATION = b"\t,;:[]{}"
MOST_FIELDS = 1000  # A larger number in `ends` is a column's name, such as a year.

Rewrite = Callable[[bytes], bytes]


@dataclass
class Layout:
    """How to split the lines of one list."""

    splitter: Splitter
    table: Dialect
    columns: Columns | None  # An adjacency list has none.
    declared: Declared

    @cached_property
    def has_decimal_commas(self) -> bool:
        if not self.columns or self.columns.weight < 0:
            return False
        cells = self.table.cells(self.columns.weight)
        return any("," in cell and not THOUSANDS.fullmatch(cell) for cell in cells)


def laid_out(
    texts: Iterable[str], name: str, options: EdgeOptions, reading: Reading
) -> tuple[Layout, Iterator[bytes]]:
    """Returns the layout of a text, and its runs of whole lines from the first edge on."""
    head, rest = read_head(texts, name)
    declared, is_adjacency = declared_in(head, name), options.settings.adjacency
    are_places = all(end.isdecimal() and 0 < int(end) < MOST_FIELDS for end in options.ends)
    hints = Hints(() if are_places else options.ends, (), reading.header, reading.separator, 2)
    if declared.length:
        head = "\n" * head.count("\n", 0, declared.length) + head[declared.length :]
        hints = replace(hints, header=bool(reading.header))
    lines = [line for line in sample_of(head).splitlines(True) if line.strip()]
    sample = "".join([line for line in lines if not line.lstrip().startswith(MARKS)] or lines)
    if PRINTED.fullmatch(sample):
        first = excerpt(sample.partition("\n")[0])
        raise W2VError(f"{name} has printed pairs, such as {first}; write them without brackets")
    rewrite, has_values = _without_attributes(encode_word(sample), name, options.settings.weight)
    if is_adjacency and not rewrite and not hints.delimiter:
        rewrite, hints = _with_one_delimiter(sample, name, hints)
    if rewrite:
        head, rest = decode_word(rewrite(encode_word(head))), map(rewrite, rest)

    table = dialect_of(head, name, hints)
    marked = _marked(table, options)
    table = replace(table, rows=[r for r in table.rows if not _is_comment(r, declared, marked)])
    if len(table.comment) == table.width and all(map(is_end_name, table.comment[:2])):
        table = replace(table, header=table.comment, is_doubtful=False)
    if reading.skip_bad_rows and is_adjacency:
        raise W2VError("`skip_bad_rows` needs rows of one length, which `adjacency` does not have")
    columns = None
    if table.rows and not is_adjacency:
        table = _with_fitting_rows(table, head, reading.skip_bad_rows)
        columns = choose_columns(table, options, has_values or declared.has_values)
    runs, is_quoted = body_of(head, rest, table, reading.skip_bad_rows, declared.marks)
    spans_lines = is_quoted and table.delimiter != SPACES
    how = as_byte(table.delimiter).encode(), True, spans_lines, declared.marks.encode(), marked
    return Layout(Splitter(*how), table, columns, declared), runs if table.rows else iter(())


def _without_attributes(
    sample: bytes, name: str, weight: str | None
) -> tuple[Rewrite | None, bool]:
    """Puts the weight in place of NetworkX's {'weight': 4}. As there, a missing one is 1."""
    if not (found := list(ATTRIBUTES.finditer(sample))):
        return None, False
    if len(found) < (lines := sample.count(b"\n")):
        if 4 * len(found) < lines or not any(one[2][:1] in b"'" for one in found):
            return None, False  # Some names have braces.
        raise W2VError(f"{name} is NetworkX's multiline adjacency list; use its write_edgelist")

    def weight_in(attributes: bytes) -> bytes | None:
        while NESTED.search(attributes):
            attributes = NESTED.sub(b"", attributes)
        return given[1] if weight != "none" and (given := WEIGHT.search(attributes)) else None

    def replaced(one: re.Match[bytes]) -> bytes:
        if (given := weight_in(one[2])) and not is_weighted:
            raise W2VError(f"{name} has weights only far from its start; give every edge one")
        return one[1] + (given or b"1") if is_weighted else b""

    is_weighted = any(weight_in(one[2]) for one in found)
    return lambda run: ATTRIBUTES.sub(replaced, run), is_weighted


def _with_one_delimiter(sample: str, name: str, hints: Hints) -> tuple[Rewrite | None, Hints]:
    """In an adjacency list, a colon, brackets or a tab may divide a node from its neighbours."""
    if WEIGHED_NEIGHBOR.search(sample):
        raise W2VError(f"{name} has weights after its neighbours; write an edge on each line")
    lines = sample.splitlines() or [""]
    nodes, tabs, lists = zip(*(line.partition("\t") for line in lines), strict=True)
    listed = "".join(lists)
    has_one_tab = any(tabs) and "\t" not in listed
    if re.fullmatch(r"[\d\s.,;:\[\]{}-]+", "".join(lines[1:] or lines)):
        delimiter = SPACES
    elif has_one_tab and "," in listed:
        delimiter = ","
    elif has_one_tab and " " not in "".join(nodes):
        delimiter = SPACES
    else:
        return None, hints
    others = LIST_PUNCTUATION if delimiter == SPACES else b"\t"
    table = bytes.maketrans(others, delimiter.encode() * len(others))
    return lambda run: run.translate(table), replace(hints, delimiter=delimiter)


def _marked(table: Dialect, options: EdgeOptions) -> Marked:
    """Decides whether names in this list may start with # or %, as hashtags do."""
    firsts = [row.cells[0] for row in table.rows if not row.cells[0].startswith(MARKS)]
    if are_numbers(firsts):
        return Marked.COMMENT
    are_names = any(re.match(r"[#%]\w", cell) for row in table.rows for cell in row.cells[1:])
    return Marked.EDGE if are_names or options.insists or not firsts else Marked.DOUBTFUL


def _is_comment(row: Row, declared: Declared, marked: Marked) -> bool:
    has_mark = row.cells[0].startswith(tuple(declared.marks))
    return has_mark and (marked != Marked.EDGE or row.cells[0][1:2] in ("", " "))


def _with_fitting_rows(table: Dialect, head: str, skips_bad_rows: bool) -> Dialect:
    """Names a line of the sample that does not fit, before the columns are blamed for it."""
    for row in table.rows:
        if not (row.fits(table.width) or skips_bad_rows):
            line = excerpt(head.split("\n", row.line)[row.line - 1])
            raise W2VError(f"{table.name}, line {row.line}: {line} {misfit(table.width)}")
    return replace(table, rows=[row for row in table.rows if row.fits(table.width)])


def misfit(width: int) -> str:
    return (
        f"does not have {width} fields, as the other lines do; {SKIP_FIX}. If a line is a node and "
        "its neighbours, use `adjacency`. Names with spaces need quotes, tabs or a `separator`"
    )
