from w2vcli.basics.arrays import Floats, Ids, Ints

def add_rows(starts: Ints, members: Ids, source: Floats, sums: Floats) -> None: ...
def add_weighted_rows(
    starts: Ints, members: Ids, weights: Floats, source: Floats, sums: Floats
) -> None: ...
def row_products(matrix: Floats, firsts: Ids, seconds: Ids) -> Floats: ...
def capped_sums(
    starts: Ints, members: Ids, changes: Floats, weights: Floats, sums: Floats, size: int
) -> None: ...
def compose(
    starts: Ints,
    members: Ids,
    sums: Floats,
    changes: Floats,
    own: Floats,
    shares: Floats,
    rows: Ints,
    matrix: Floats,
    base: Floats,
    unit: float,
) -> None: ...
def sort_by_member(starts: Ints, members: Ids) -> tuple[Ids, Ids]: ...
