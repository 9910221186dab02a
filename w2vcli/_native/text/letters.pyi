from collections.abc import Callable, Sequence
from enum import IntFlag

from w2vcli.basics.arrays import Bytes, Ints

class Trait(IntFlag):
    GAP = 1
    CASED = 2
    CASE_IGNORABLE = 4
    LETTER_I = 8
    JOINER = 16
    DOT = 32
    SIGMA = 64
    MARK = 128
    BRIDGE = 256
    LETTER = 512
    HEBREW_BRIDGE = 1024
    HEBREW = 2048
    COMBINING = 4096

class Letters:
    def __new__(cls, describe: Callable[[str], tuple[bytes, int]]) -> Letters: ...
    def rewrite(self, parts: Sequence[tuple[str, Ints]]) -> Bytes: ...
