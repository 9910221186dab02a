from w2vcli._native.pieces import PieceReader
from w2vcli.arrays import Doubles

def add_pairs(reader: PieceReader, piece: int, weights: Doubles, counts: Doubles) -> None: ...
