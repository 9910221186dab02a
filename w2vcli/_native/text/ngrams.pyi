from w2vcli.basics.arrays import Ids, Ints

def hash_ngrams(
    words: list[bytes], shortest: int, longest: int, edges_only: bool = False
) -> tuple[Ints, Ids]: ...
