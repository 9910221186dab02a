from w2vcli.basics.arrays import Ids

class PieceReader:
    def __init__(
        self,
        descriptor: int,
        length: int,
        piece_length: int,
        window: int,
        keep: Ids,
        margin: int | None = None,
    ) -> None: ...
