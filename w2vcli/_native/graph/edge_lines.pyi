from w2vcli.basics.arrays import Floats

LONGEST_TOKEN: int

class BadLine(Exception): ...

def split_edges(
    text: bytes, weight_field: int, is_cut: bool, is_plain: bool
) -> tuple[bytearray, Floats, int | None]: ...
