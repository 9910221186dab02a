from w2vcli.basics.arrays import Floats, Ids, Ints

def append_to_lists(
    owners: Ids, members: Ids, weights: Floats, ends: Ints, all_members: Ids, all_weights: Floats
) -> None: ...
def merge_repeats(starts: Ints, members: Ids, weights: Floats, bounds: Ids) -> None: ...
def add_neighbor_rows(
    starts: Ints,
    members: Ids,
    bounds: Ids,
    both_ways: bool,
    source_rows: Ids,
    source: Floats,
    sum_rows: Ids,
    sums: Floats,
    totals: Floats,
) -> None: ...
def spread(starts: Ints, members: Ids, weights: Floats, before: Floats, after: Floats) -> None: ...
