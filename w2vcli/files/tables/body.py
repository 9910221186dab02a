"""Normalises the body of a table whose dialect is known, for DuckDB or the edge parser."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.errors import warn
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.cells import SPACES, UNUSED, as_byte, split_rows
from w2vcli.files.tables.dialect import Dialect
from w2vcli.files.tables.quoting import is_unquoted, whole_records
from w2vcli.model.vocabulary import decode_word, encode_word

SKIP_FIX = "to leave such rows out, use `skip_bad_rows`"


def body_of(
    head: str, rest: Iterable[bytes], dialect: Dialect, skips_bad_rows: bool, marks: str = ""
) -> tuple[Iterator[bytes], bool]:
    """Returns a table's records without the header, and with a one-byte delimiter.

    A repeated header or a skipped row is replaced by an empty line, so that the line numbers in
    error messages stay right.

    Args:
        head: The table's first lines, from `read_head`.
        rest: The remaining runs of lines, from `read_head`.
        dialect: The table's dialect.
        skips_bad_rows: Whether to leave out, with a warning, each row that has the wrong number of
            cells or a broken quote.
        marks: The characters that start a comment. A comment is never a bad row.

    Returns:
        Runs of whole records, and whether the parser should treat quotes as CSV quoting.
    """
    *above, first = encode_word(head).split(b"\n", dialect.start)
    runs: Iterator[bytes] = chain([first], rest)
    if dialect.header and dialect.width > 1 and above[-1].strip():
        # Files that were joined with cat repeat the header.
        runs = map(partial(_without_line, above[-1] + b"\n"), runs)
    if (byte := as_byte(dialect.delimiter)) != dialect.delimiter:
        runs = (run.replace(encode_word(dialect.delimiter), byte.encode()) for run in runs)
    is_quoted = not is_unquoted(first, dialect)
    if skips_bad_rows:
        runs = _without_bad_rows(runs, dialect, is_quoted, marks)
    return whole_records(runs, dialect) if is_quoted and byte != SPACES else runs, is_quoted


def first_fault(text: str, line: int, dialect: Dialect, is_quoted: bool) -> str | None:
    """Returns an error message for the first bad row in `text`, or None if all rows are good.

    `text` is a part of what `body_of` returned, and `line` is the number of its first line.
    """
    data = encode_word(text)
    good = _patterns(dialect, is_quoted, "")[0].match(data)
    if not good or good.end() == len(data):
        return None
    bad = decode_word(data[good.end() :].partition(b"\n")[0])
    cells = sum(len(row.cells) for row in split_rows(bad + "\n", as_byte(dialect.delimiter)))
    fault = f"has {cells} field(s), but the table has {dialect.width}"
    if is_quoted and '"' in bad and (cells == dialect.width or bad.count('"') % 2):
        fault = "has a quote that is not closed, or is not doubled within a field"
    number = line + good[0].count(b"\n")
    return f"line {number}: {excerpt(bad.strip())} {fault}; {SKIP_FIX}"


def _without_line(line: bytes, run: bytes) -> bytes:
    """Replaces each occurrence of `line` in the run with an empty line."""
    return (b"\n" + run).replace(b"\n" + line, b"\n\n")[1:] if line in run else run


def _without_bad_rows(
    runs: Iterable[bytes], dialect: Dialect, is_quoted: bool, marks: str
) -> Iterator[bytes]:
    """Replaces each bad row with an empty line, and warns of those rows at the end."""
    records, unfinished = _patterns(dialect, is_quoted, marks)
    line, rest, skipped = dialect.start + 1, b"", []
    for run in chain(filter(None, runs), [b""]):
        text, at, kept = rest + run, 0, []
        while good := records.match(text, at):
            kept.append(good[0])
            line, at = line + good[0].count(b"\n"), good.end()
            may_end_later = run and len(text) - at <= LONGEST_RECORD
            if at == len(text) or (may_end_later and unfinished.match(text, at)):
                break
            kept.append(b"\n")
            skipped.append(line)
            line, at = line + 1, text.index(b"\n", at) + 1
        yield b"".join(kept)
        rest = text[at:]
    warn_of_skipped(dialect.name, skipped)


def _patterns(
    dialect: Dialect, is_quoted: bool, marks: str
) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """Returns two regular expressions for the text of a table.

    The first expression matches any number of good records. The second matches the start of a
    record when the text ends inside a quoted cell, which the next run may close.
    """
    byte = as_byte(dialect.delimiter)
    gap, stop = (r"[ \t]+", r" \t") if byte == SPACES else (re.escape(byte), re.escape(byte))
    opened = r'"[^"]*(?:""[^"]*)*' if is_quoted else "(?!)"
    if byte == SPACES:
        cell = rf'(?:"[^"\n]*"|[^{stop}\n]+)'
    else:
        # In a table with tabs or with one column, an unquoted cell may start with a literal quote.
        is_loose = not is_quoted or byte in ("\t", UNUSED)
        plain = rf"[^{stop}\n]*" if is_loose else rf'(?! ?")[^{stop}\n]*'
        # The look-ahead keeps a cell from matching in two ways, which would take exponential time.
        quoted = rf' ?{opened}" *(?=[{stop}\n])'
        cell = rf"(?:{quoted}|(?!{quoted}){plain})"
    indent = r"[ \t]*" if byte == SPACES else ""
    record = rf"{indent}{cell}(?:{gap}{cell}){{{dialect.width - 1}}}[{stop}]*"
    comment = f"|[{re.escape(marks)}].*" if marks else ""
    records = rf"(?:(?:{record}|[ \t]*{comment})\n)*"
    unfinished = "(?!)" if byte == SPACES else rf"(?:{cell}{gap})* ?{opened}\Z"
    return re.compile(records.encode()), re.compile(unfinished.encode())


def warn_of_skipped(name: str, lines: list[int]) -> None:
    """Warns that the table `name` had bad rows at these line numbers, if there are any."""
    if lines:
        warn(f"{name}: skipped {len(lines):,} bad row(s), of which the first is line {lines[0]}")
