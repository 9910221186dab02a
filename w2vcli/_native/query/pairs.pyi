from w2vcli._native.train.pieces import PieceReader
from w2vcli.basics.arrays import Doubles

def add_pairs(reader: PieceReader, piece: int, weights: Doubles, counts: Doubles) -> None: ...
