from w2vcli.basics.arrays import Floats, Ints

def improve_answers(
    cosines: Floats,
    questions: Ints,
    candidates: Ints,
    barred: Ints,
    best_scores: Floats,
    best: Ints,
    multiply: bool,
) -> None: ...
