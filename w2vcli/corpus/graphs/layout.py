"""Infers from the first lines of a text file of edges how to split the file into fields.

The layout is decided once for a file, and every later line must fit that layout.
"""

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

# NetworkX writes an edge's attributes as a dict at the end of the line: a b {'weight': 4}
ATTRIBUTES = re.compile(rb"([ \t,;|])\{(.*)\}[ \t]*$", re.MULTILINE)
WEIGHT = re.compile(rb"""(?:^|, )['"]weight['"]: *(?:np\.\w+\()?([^,)]*)""")
NESTED = re.compile(rb"\{[^{}]*\}")
# Lines that are printed Python tuples or lists, such as (1, 2).
PRINTED = re.compile(r"(?:\[?[(\[].*[)\]],?[ \t]*\n)+")
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
# An adjacency list with weights, such as "1 2:0.5 3:0.7".
WEIGHED_NEIGHBOR = re.compile(r"^\d+:?[ \t]+\d+:\d", re.MULTILINE)
LIST_PUNCTUATION = b"\t,;:[]{}"
MOST_FIELDS = 1000  # A larger number in `ends` is a column's name, such as a year.

Rewrite = Callable[[bytes], bytes]


@dataclass
class Layout:
    """How to split the lines of one edge list."""

    splitter: Splitter
    table: Dialect
    columns: Columns | None  # This is None for an adjacency list, and for a file without edges.
    declared: Declared

    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether the sampled weights use a decimal comma.

        A weight such as 0,5 is proof. A weight such as 1,000 is not, because its comma may be a
        thousands separator.
        """
        if not self.columns or self.columns.weight < 0:
            return False
        cells = self.table.cells(self.columns.weight)
        return any("," in cell and not THOUSANDS.fullmatch(cell) for cell in cells)


def laid_out(
    texts: Iterable[str], name: str, options: EdgeOptions, reading: Reading
) -> tuple[Layout, Iterator[bytes]]:
    """Infers the layout of a text file of edges.

    Args:
        texts: The file's decoded text, in chunks.
        name: The file's name, for messages.
        options: The settings `ends`, `weight` and `adjacency`.
        reading: The options `header`, `separator` and `skip_bad_rows`.

    Returns:
        The layout, and chunks of whole lines that start at the first edge.

    Raises:
        W2VError: The format is not supported, a sampled line does not fit the other lines, or the
            columns are ambiguous.
    """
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
        raise W2VError(
            f"{name} has edges in brackets, such as {first}; write them without brackets"
        )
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
        raise W2VError(
            "`skip_bad_rows` cannot be used with `adjacency`, because the rows of an adjacency "
            "list differ in length"
        )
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
    """Prepares to replace NetworkX's attributes, such as {'weight': 4}, with the bare weight.

    In a weighted list, an edge without a weight gets 1, as in NetworkX.

    Returns:
        A pair (rewrite, is_weighted). `rewrite` is the function that rewrites lines, or None if the
        sample has no attributes.
    """
    if not (found := list(ATTRIBUTES.finditer(sample))):
        return None, False
    if len(found) < (lines := sample.count(b"\n")):
        if 4 * len(found) < lines or not any(one[2][:1] in b"'" for one in found):
            return None, False  # The braces are part of some node names.
        raise W2VError(
            f"{name} is NetworkX's multiline adjacency list; save the graph with "
            "networkx.write_edgelist instead"
        )

    def weight_in(attributes: bytes) -> bytes | None:
        while NESTED.search(attributes):
            attributes = NESTED.sub(b"", attributes)
        return given[1] if weight != "none" and (given := WEIGHT.search(attributes)) else None

    def replaced(one: re.Match[bytes]) -> bytes:
        if (given := weight_in(one[2])) and not is_weighted:
            raise W2VError(
                f"{name} has weights on later edges, but none on its first edges; give every edge "
                "a weight"
            )
        return one[1] + (given or b"1") if is_weighted else b""

    is_weighted = any(weight_in(one[2]) for one in found)
    return lambda run: ATTRIBUTES.sub(replaced, run), is_weighted


def _with_one_delimiter(sample: str, name: str, hints: Hints) -> tuple[Rewrite | None, Hints]:
    """Prepares to rewrite an adjacency list, such as `1: [2, 3]`, to use a single delimiter.

    A colon, brackets or a tab may separate a node from its neighbours.

    Returns:
        A pair (rewrite, hints). `rewrite` is the function that rewrites lines, or None if none is
        needed. The hints include the chosen delimiter, if there is one.
    """
    if WEIGHED_NEIGHBOR.search(sample):
        raise W2VError(
            f"{name} is an adjacency list with weights, which is not supported; write one edge and "
            "its weight on each line"
        )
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
    """Decides whether a line that starts with # or % is a comment or an edge.

    Such a line can be an edge because a node's name may be a hashtag, as in "#python #numpy".
    """
    firsts = [row.cells[0] for row in table.rows if not row.cells[0].startswith(MARKS)]
    if are_numbers(firsts):
        return Marked.COMMENT
    are_names = any(re.match(r"[#%]\w", cell) for row in table.rows for cell in row.cells[1:])
    return Marked.EDGE if are_names or options.has_explicit_ends or not firsts else Marked.DOUBTFUL


def _is_comment(row: Row, declared: Declared, marked: Marked) -> bool:
    has_mark = row.cells[0].startswith(tuple(declared.marks))
    return has_mark and (marked != Marked.EDGE or row.cells[0][1:2] in ("", " "))


def _with_fitting_rows(table: Dialect, head: str, skips_bad_rows: bool) -> Dialect:
    """Raises W2VError for a sampled row of the wrong width, or drops it with `skips_bad_rows`.

    This runs before the columns are chosen, so that the error names the bad line and not a column.
    """
    for row in table.rows:
        if not (row.fits(table.width) or skips_bad_rows):
            line = excerpt(head.split("\n", row.line)[row.line - 1])
            raise W2VError(f"{table.name}, line {row.line}: {line} {misfit(table.width)}")
    return replace(table, rows=[row for row in table.rows if row.fits(table.width)])


def misfit(width: int) -> str:
    """Returns the part of an error message that says that a line does not have `width` fields."""
    return (
        f"does not have {width} fields, unlike the other lines; {SKIP_FIX}. If a line is a node "
        "and its neighbours, use `adjacency`. Names with spaces need quotes, tabs or a `separator`"
    )
