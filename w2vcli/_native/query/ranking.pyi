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
    enough: Floats | None = None,
) -> None: ...
def fading_means(
    starts: Ints, stops: Ints, members: Ids, source: Floats, decay: float, means: Doubles
) -> None: ...
def count_near(
    starts: Ints, places: Ids, text: Ids, is_held_out: Bytes, weights: Floats, words: int, most: int
) -> tuple[Ints, Ids, Floats]: ...
def add_neighbors(
    starts: Ints,
    stops: Ints,
    members: Ids,
    decay: float,
    firsts: Ints,
    neighbors: Ids,
    values: Floats,
    scores: Floats,
) -> None: ...
def add_own_items(
    starts: Ints, stops: Ints, members: Ids, decay: float, unit: float, gain: float, scores: Floats
) -> None: ...
def mix(first: Floats, second: Floats, share: float, biases: Floats, out: Floats) -> None: ...
