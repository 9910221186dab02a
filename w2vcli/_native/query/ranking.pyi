from w2vcli.basics.arrays import Bytes, Doubles, Floats, Ids, Ints

def keep_best(
    scores: Floats,
    first: int,
    starts: Ints,
    stops: Ints,
    barred: Ids,
    allowed: Bytes,
    best_scores: Floats,
    best: Ids,
) -> None: ...
def fading_means(
    starts: Ints, stops: Ints, members: Ids, source: Floats, decay: float, means: Doubles
) -> None: ...
def count_near(
    starts: Ints,
    places: Ids,
    text: Ids,
    line_end: int,
    before: Floats,
    after: Floats,
    words: int,
    shares: Floats,
    neighbors: Ids,
) -> None: ...
def add_neighbors(
    starts: Ints,
    stops: Ints,
    members: Ids,
    decay: float,
    neighbors: Ids,
    shares: Floats,
    scores: Floats,
) -> None: ...
