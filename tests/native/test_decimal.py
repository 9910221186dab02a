import numpy as np
import pytest

from w2vcli._native.text.rows import read_text, write_text


def floats():
    random = np.random.default_rng(0)
    any_bits = random.integers(2**32, size=20_000, dtype=np.uint32).view(np.float32)
    usual = random.normal(size=40_000) * 10.0 ** random.integers(-9, 6, 40_000)
    edges = [0, 1, -1, 0.1, 1e-9, 99999.99, 1e5, 0.5e-6, 2.5e-6, -1e-7, 3.4028235e38, 1e-45]
    return np.concatenate([any_bits[np.isfinite(any_bits)], usual, edges]).astype(np.float32)


def test_text_reads_back_to_the_same_bits():
    values = floats()
    [line] = write_text(values[None], ord(" "), False)
    ours = np.empty_like(values)
    assert read_text(b"word " + line, ours) == b"word"
    assert ours.tobytes() == values.tobytes() == np.float32(line.split()).tobytes()


def test_short_numbers_stay_short():
    assert write_text(np.float32([[0.1, -2, 0, 0.00125]]), ord(" "), False) == [
        b"0.1 -2.0 0.0 0.00125"
    ]


def test_fixed_decimals_are_those_of_printf():
    values = floats()
    [line] = write_text(values[None], ord(" "), True)
    assert line.split() == [b"%f" % value for value in values.tolist()]


@pytest.mark.parametrize("text", ["1e-3", "+2", ".5", "5.", "-1E+2", "0." + "1" * 30, "007"])
def test_numbers_are_read_as_python_reads_them(text):
    row = np.empty(1, np.float32)
    assert read_text(b"w " + text.encode(), row) == b"w"
    assert row[0] == np.float32(float(text))


@pytest.mark.parametrize("text", ["-", ".", "1.2.3", "1,5", "0x10", "1e", "--1", "1" * 500])
def test_other_text_is_no_number(text):
    assert read_text(b"w " + text.encode(), np.empty(1, np.float32)) is None
