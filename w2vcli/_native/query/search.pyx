"""The inner loop of scoring analogy questions."""

from libc.stdint cimport int64_t

cdef enum:
    STRIP = 64


cdef inline float score(float a, float b, float c, bint multiply) noexcept nogil:
    if multiply:  # 3CosMul, on cosines shifted to 0..1
        return (1 + b) * (1 + c) / (<float>2 * (1 + a) + <float>4e-6)
    return b - a + c


def improve_answers(const float[:, ::1] cosines, const int64_t[:, ::1] questions,
                    const int64_t[::1] candidates, const int64_t[:, ::1] barred,
                    float[::1] best_scores, int64_t[::1] best, bint multiply):
    """Updates each question's best answer so far with a batch of candidates.

    Args:
        cosines: A row for each word that the questions use, and a column for each candidate.
        questions: For each question, the rows of its words A, B and C in `cosines`.
        candidates: The word id of each column.
        barred: For each question, three word ids that must not be its answer.
        best_scores, best: Each question's best score and word id so far, updated in place.
        multiply: Score by 3CosMul instead of 3CosAdd.
    """
    cdef Py_ssize_t question, strip, start, stop, column, columns = cosines.shape[1]
    cdef const float *a
    cdef const float *b
    cdef const float *c
    cdef float bar, value
    cdef int beaten
    cdef int64_t candidate
    with nogil:
        for question in range(questions.shape[0]):
            a = &cosines[questions[question, 0], 0]
            b = &cosines[questions[question, 1], 0]
            c = &cosines[questions[question, 2], 0]
            bar = best_scores[question]
            for strip in range((columns + STRIP - 1) // STRIP):
                start, stop = strip * STRIP, min((strip + 1) * STRIP, columns)
                # A search for the maximum does not vectorise, but this test does.
                beaten = 0
                for column in range(start, stop):
                    beaten |= -(score(a[column], b[column], c[column], multiply) > bar)
                if not beaten:
                    continue
                for column in range(start, stop):
                    value = score(a[column], b[column], c[column], multiply)
                    candidate = candidates[column]
                    if (value > bar and candidate != barred[question, 0]
                            and candidate != barred[question, 1]
                            and candidate != barred[question, 2]):
                        bar, best[question] = value, candidate
            best_scores[question] = bar
