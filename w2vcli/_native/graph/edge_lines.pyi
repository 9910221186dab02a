from enum import IntEnum
from typing import final

from w2vcli.basics.arrays import Floats, Ints

LONGEST_TOKEN: int

class Marked(IntEnum):
    COMMENT = 0
    EDGE = 1
    DOUBTFUL = 2

class BadLine(Exception): ...

@final
class Splitter:
    def __init__(
        self,
        delimiter: bytes,
        has_quotes: bool = False,
        spans_lines: bool = False,
        marks: bytes = b"",
        marked: Marked = ...,
    ) -> None: ...
    def rows(self, text: bytes) -> list[tuple[int, list[bytes]]]: ...
    def edges(
        self,
        text: bytes,
        fields: int,
        source: int,
        target: int,
        weight: int,
        has_decimal_commas: bool = False,
    ) -> tuple[bytearray, Floats]: ...
    def lists(self, text: bytes) -> tuple[bytearray, Ints]: ...
