"""Reads JSON Lines, which has an object on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.corpus.tables.clock import LIST
from w2vcli.corpus.tables.part import Part, Wanted, as_cell, as_tokens
from w2vcli.corpus.tables.sheets import Sheet, sheets
from w2vcli.errors import W2VError, warn
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.body import SKIP_FIX, warn_of_skipped
from w2vcli.files.tables.cells import places_of
from w2vcli.files.tables.dialect import whole_lines

Keys = tuple[str, ...]  # The path to a value in nested objects, such as ("user", "id").
FIRST_RECORDS = 100

# SQL that puts quotes around the record's numbers, so that they keep their spelling: DuckDB would
# read 1e5 as 100000.0. A whole number loses its .0, as in any other table.
#
# Each match skips whole strings and other text, and ends with the next number. The text after the
# record's last number would not match, so the search would retry from inside a string, and quote
# the digits there. Appending " 0" makes that text match too, and the final slice removes the 0.
AS_WRITTEN = r"""regexp_replace(
    json || ' 0', '((?:"(?:[^"\\]|\\.)*"|[^"\d-])*)(?:(-?\d+)\.0+\b|(-?\d[\d.eE+-]*))',
    '\1"\2\3"', 'g')[:-5]"""
# Matches an escaped UTF-16 surrogate pair, an escaped backslash, or (in group 1) a lone surrogate,
# which is half of a pair and not a valid character.
HALVES = re.compile(rb"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\|(u[dD][89a-fA-F]\w\w))")


def parts(texts: Iterable[str], name: str, wanted: Wanted) -> Iterator[Part]:
    """Yields a `Part` for each sheet of a JSON Lines file.

    A field of a nested object is named with dots, as in "user.id".

    Args:
        texts: The file's decoded text, in chunks.
        name: The file's name in messages.

    Raises:
        W2VError: A line is not a JSON object, or a wanted field is missing from the first sheet or
            contains a lone surrogate.
    """
    paths: list[Keys] = []
    values: list[str] = []
    known: dict[str, Keys] = {}
    replaced = 0

    def value_at(known: list[Keys], place: int) -> str:
        paths.append(known[place])
        return _value(len(paths))

    runs = whole_lines(texts, name)
    for sheet in sheets(_objects(runs, name) if wanted.reading.skip_bad_rows else runs):
        if not values:
            known = _find(wanted, sheet, name)
            _, first = next(_records(sheet), (0, {}))
            cells = {field: _value_in(first, keys) for field, keys in known.items()}
            wanted.look_at({k: LIST if isinstance(v, list) else str(v) for k, v in cells.items()})
            values = wanted.values(list(known), name, partial(value_at, list(known.values())))
        elif wanted.reads_all and (later := _find(wanted, sheet, name).keys() - known.keys()):
            raise W2VError(
                f"{name}: the field {min(later)!r} is missing from the start of the file, where "
                "the fields are detected; add it to the first record"
            )
        sheet, mended = _mend_halves(sheet, paths, name, wanted.reading.decoding.errors)
        replaced += mended
        pointers = [
            "".join("/" + k.replace("~", "~0").replace("/", "~1") for k in w) for w in paths
        ]
        query = f"""
            SELECT {", ".join(values)} FROM (
                SELECT json, json_extract_string(json, $pointers::VARCHAR[]) AS found
                FROM read_ndjson_objects(
                    $path, compression = 'uncompressed', maximum_object_size = {LONGEST_RECORD})
                WHERE starts_with(json, '{{') OR error('no object'))"""
        find_fault, place = partial(_first_fault, sheet, paths), partial(_line_of, sheet)
        yield Part(
            name,
            query,
            {"pointers": pointers},
            find_fault,
            columns=list(known),
            place=place,
            sheet=sheet.data,
        )
    if replaced:
        warn(f"{name}: replaced {replaced:,} \\u escape(s) that are half of a character")


def _mend_halves(sheet: Sheet, paths: list[Keys], name: str, errors: str) -> tuple[Sheet, int]:
    """Replaces lone surrogates such as \\ud83d, which DuckDB refuses even in a field it skips.

    Returns:
        The sheet with its lone surrogates replaced by U+FFFD, and the number of replacements to
            warn of. A record's replacements are counted only if one of them is in a wanted field.

    Raises:
        W2VError: A wanted field has a lone surrogate, and `errors` is not "replace".
    """
    data, replaced, mended = sheet.data, 0, bytearray()
    for half in _lone_halves(data):
        line = data[data.rfind(b"\n", 0, half.start()) + 1 : data.find(b"\n", half.end())]
        try:
            record = json.loads(line, parse_int=str)
        except (ValueError, RecursionError):
            continue  # DuckDB will refuse this line too, and that error names the line.
        if not all(_is_text(_value_in(record, keys)) for keys in paths):
            replaced += 1
            if errors != "replace":
                number = sheet.first_line + data.count(b"\n", 0, half.start())
                raise W2VError(
                    f"{name}, line {number}: a \\u escape is half of a character (a lone "
                    "surrogate); to replace such escapes, use `errors='replace'`"
                )
        mended = mended or bytearray(data)
        mended[half.start() : half.end()] = rb"\ufffd"
    return sheet._replace(data=bytes(mended) or data), replaced


def _lone_halves(data: bytes) -> Iterator[re.Match[bytes]]:
    """Yields a match for each escaped lone surrogate.

    The regex runs only on lines that contain \\ud or \\uD. NumPy finds those lines without holding
    the GIL, so other threads can run meanwhile.
    """
    codes = np.frombuffer(data, np.uint8)
    escapes = np.flatnonzero(codes[:-2] == ord("\\"))
    stop = 0
    for at in escapes[
        (codes[escapes + 1] == ord("u")) & (codes[escapes + 2] | 32 == ord("d"))
    ].tolist():
        if at >= stop:
            start, stop = data.rfind(b"\n", 0, at) + 1, data.index(b"\n", at)
            yield from (found for found in HALVES.finditer(data, start, stop) if found[1])


def _value(number: int) -> str:
    """Returns SQL for the text of a wanted field, whose `number` is counted from 1.

    The SQL parses the record a second time only for values that look like lists, objects or floats.
    """
    found, pointer = f"found[{number}]", f"$pointers[{number}]"
    return rf"""CASE WHEN regexp_matches({found}, '^([\[{{]|-?\d+[.e]|NaN$)') THEN
        CASE json_type(json, {pointer})
            WHEN 'DOUBLE' THEN nullif(json_extract_string({AS_WRITTEN}, {pointer}), 'NaN')
            WHEN 'OBJECT' THEN error('nested')
            WHEN 'ARRAY' THEN CASE
                WHEN regexp_matches({found}, '^\[[\[{{]') THEN error('nested')
                WHEN regexp_matches({found}, '[\[,]-?\d+[.e]')
                    THEN {as_tokens(f"json_extract({AS_WRITTEN}, {pointer})::VARCHAR[]")}
                ELSE {as_tokens(f"{found}::JSON::VARCHAR[]")} END
            ELSE {as_cell(found)} END
        ELSE {as_cell(found)} END"""


def _find(wanted: Wanted, sheet: Sheet, name: str) -> dict[str, Keys]:
    """Returns the fields that a sheet's records have, as a dict from dotted name to key path.

    Only the first `FIRST_RECORDS` records are read, unless they lack a wanted field or all fields
    are wanted.
    """
    paths: dict[str, Keys] = {}
    for count in (None,) if wanted.reads_all else (FIRST_RECORDS, None):
        try:
            for _, record in islice(_records(sheet), count):
                paths |= {".".join(keys): keys for keys in _paths(record)}
        except W2VError as error:
            raise W2VError(f"{name}, {error}") from None
        if all(places_of(field, [*paths, *wanted.partition]) for field in wanted.fields):
            break
    return paths


def _paths(record: dict[str, Any]) -> Iterator[Keys]:
    for key, value in record.items():
        inner = _paths(value) if isinstance(value, dict) else [()]
        yield from ((key, *keys) for keys in inner)


def _records(sheet: Sheet) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(sheet.lines(), sheet.first_line):
        if line := line.strip():
            if isinstance(record := _parsed(line), str):
                raise W2VError(f"line {number}: {excerpt(line)} {record}; {SKIP_FIX}")
            yield number, record


def _parsed(line: str | bytes) -> dict[str, Any] | str:
    """Returns the line's JSON object, or a string that says what is wrong with the line."""
    try:
        record = json.loads(line, parse_int=str)
    except (ValueError, RecursionError) as error:
        return f"is not JSON ({getattr(error, 'msg', error)}), and each line must be a whole object"
    return record if isinstance(record, dict) else "is not a JSON object"


def _objects(runs: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Empties the lines that are not JSON objects, and warns of them. Line numbers are kept."""
    first, skipped = 1, []
    for run in runs:
        lines = run.split(b"\n")
        for at, line in enumerate(lines):
            if line.strip() and isinstance(_parsed(line), str):
                lines[at] = b""
                skipped.append(first + at)
        first += len(lines) - 1
        yield b"\n".join(lines)
    warn_of_skipped(name, skipped)


def _line_of(sheet: Sheet, record: int) -> str:
    return f"line {next(islice(_records(sheet), record, None))[0]}"


def _first_fault(sheet: Sheet, paths: list[Keys]) -> str | None:
    """Describes the sheet's first bad record, or returns None.

    DuckDB's own line numbers cannot be used, because they skip blank lines.
    """
    try:
        for number, record in _records(sheet):
            for keys in paths:
                value = _value_in(record, keys)
                items = value[:1] if isinstance(value, list) else [value]
                if any(isinstance(item, dict | list) for item in items):
                    return f"line {number}: {'.'.join(keys)!r} is neither text nor a list of tokens"
    except W2VError as error:
        return str(error)
    return None


def _value_in(record: Any, keys: Keys) -> Any:
    for key in keys:
        record = isinstance(record, dict) and record.get(key)
    return record


def _is_text(value: object) -> bool:
    text = json.dumps(value, ensure_ascii=False)
    return text.encode(errors="ignore").decode() == text
