"""Reads JSON Lines, which has an object on each line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from w2vcli.corpus.tables.part import Part, Sheet, as_text, as_tokens, place_of, places_of, sheets
from w2vcli.errors import W2VError
from w2vcli.files.reading import excerpt
from w2vcli.limits import LONGEST_RECORD

Keys = tuple[str, ...]  # These keys lead to a value through nested objects.
FIRST_RECORDS = 100

# This puts quotes around the record's numbers, because DuckDB would read 1e5 as 100000.0. The
# pattern must end in a number, so a 0 is appended and then cut off again.
AS_WRITTEN = r"""regexp_replace(
    json || ' 0', '((?:"(?:[^"\\]|\\.)*"|[^"\d-])*)(-?\d[\d.eE+-]*)', '\1"\2"', 'g')[:-5]"""


def parts(texts: Iterable[str], name: str, fields: Sequence[str]) -> Iterator[Part]:
    paths: list[Keys] = []
    for sheet in sheets(texts, name):
        paths = paths or _find(fields, sheet, name)
        pointers = [
            "".join("/" + k.replace("~", "~0").replace("/", "~1") for k in w) for w in paths
        ]
        query = f"""
            SELECT {", ".join(map(_value, range(1, len(paths) + 1)))} FROM (
                SELECT json, json_extract_string(json, $pointers) AS found
                FROM read_ndjson_objects(
                    $path, compression = 'uncompressed', maximum_object_size = {LONGEST_RECORD})
                WHERE starts_with(json, '{{') OR error('no object'))"""
        parameters = {"path": sheet.path, "pointers": pointers}
        yield Part(name, query, dict(parameters), partial(_first_fault, sheet, paths))


def _value(number: int) -> str:
    """Returns SQL for a field's text. Only lists and floats need a second look at the record."""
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
            ELSE {as_text(found)} END
        ELSE {as_text(found)} END"""


def _find(fields: Sequence[str], sheet: Sheet, name: str) -> list[Keys]:
    """Returns the keys of each field. It reads on if the first records lack one of the fields."""
    paths: dict[str, Keys] = {}
    for count in (FIRST_RECORDS, None):
        try:
            for _, record in islice(_records(sheet), count):
                paths |= {".".join(keys): keys for keys in _paths(record)}
        except W2VError as error:
            raise W2VError(f"{name}, {error}") from None
        if all(places_of(field, list(paths)) for field in fields):
            break
    return [list(paths.values())[place_of(field, list(paths), name)] for field in fields]


def _paths(record: dict[str, Any]) -> Iterator[Keys]:
    for key, value in record.items():
        inner = _paths(value) if isinstance(value, dict) else [()]
        yield from ((key, *keys) for keys in inner)


def _records(sheet: Sheet) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(sheet.lines(), sheet.first_line):
        if line := line.strip():
            try:
                record = json.loads(line, parse_int=str)
            except (ValueError, RecursionError) as error:
                raise W2VError(
                    f"line {number}: {excerpt(line)} is not JSON ({getattr(error, 'msg', error)}); "
                    "each line must be a whole object"
                ) from None
            if not isinstance(record, dict):
                raise W2VError(f"line {number}: {excerpt(line)} is not a JSON object")
            yield number, record


def _first_fault(sheet: Sheet, paths: list[Keys]) -> str | None:
    """Finds the first bad record. DuckDB's line numbers skip blank lines."""
    try:
        for number, record in _records(sheet):
            if not _is_text(json.dumps(record, ensure_ascii=False)):
                return f"line {number}: a \\u escape is half of a character"
            for keys in paths:
                value: Any = record
                for key in keys:
                    value = isinstance(value, dict) and value.get(key)
                items = value[:1] if isinstance(value, list) else [value]
                if any(isinstance(item, dict | list) for item in items):
                    return f"line {number}: {'.'.join(keys)!r} is neither text nor a list of tokens"
    except W2VError as error:
        return str(error)
    return None


def _is_text(text: str) -> bool:
    return text.encode(errors="ignore").decode() == text
