"""Tables of numbers as text, in as few characters as their rounding allows."""

import numpy as np

from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.runtime.kernels import kernel

_ZERO, _POINT, _MINUS, _SPACE, _NEWLINE = b"0.- \n"
# The 19 digits of a 64-bit number, its sign, its point and the blank after it.
_LONGEST = 22


def decimal_lines(rows: Floats, decimals: tuple[int, ...], heading: bytes = b"", numbers: Ints | None = None) -> bytes:
    """Return a line for each row, with each column rounded to its `decimals`: 0.50 as .5, and 2.0 as 2.

    A row whose entry in `numbers` is not 0 comes after the heading and a line's end with that number between them.
    """
    steps = np.rint(rows * 10.0 ** np.array(decimals)).astype(np.int64, order="C")
    numbers = np.zeros(len(rows), np.int64) if numbers is None else np.array(numbers, np.int64)
    text = np.empty(steps.size * _LONGEST + np.count_nonzero(numbers) * (len(heading) + _LONGEST), np.uint8)
    return text[: _write_lines(text, steps, np.array(decimals), np.frombuffer(heading, np.uint8), numbers)].tobytes()


@kernel
def _write_lines(text: Array, steps: Ints, decimals: Ints, heading: Array, numbers: Ints) -> int:
    end = 0
    for row in range(len(steps)):
        if numbers[row]:
            for letter in heading:
                text[end] = letter
                end += 1
            end = _write_number(text, end, numbers[row], 0)
            text[end - 1] = _NEWLINE
        for column in range(len(decimals)):
            end = _write_number(text, end, steps[row, column], decimals[column])
        text[end - 1] = _NEWLINE
    return end


@kernel
def _write_number(text: Array, start: int, steps: int, decimals: int) -> int:
    """Writes it and a blank, and returns where the next begins."""
    if steps < 0:
        text[start] = _MINUS
        start, steps = start + 1, -steps
    while decimals and steps % 10 == 0:
        steps, decimals = steps // 10, decimals - 1
    digits, rest = 1, steps // 10
    while rest or digits < decimals:
        digits, rest = digits + 1, rest // 10
    stop = start + digits + (decimals > 0)
    for place in range(stop - 1, start - 1, -1):
        if decimals and place == stop - 1 - decimals:
            text[place] = _POINT
        else:
            text[place], steps = _ZERO + steps % 10, steps // 10
    text[stop] = _SPACE
    return stop + 1
