"""Reads a number of circles, and prints "x y radius" for each."""

import sys

# EVOLVE-BLOCK-START


def pack(count: int) -> list[tuple[float, float, float]]:
    """One circle in each cell of a square grid."""
    rows = 1
    while rows * (rows + 1) // 2 < count:
        rows += 1
    side = 1 / (rows + 1)
    cells = [(column, row) for row in range(rows) for column in range(rows - row)]
    return [((column + 0.5) * side, (row + 0.5) * side, side / 2) for column, row in cells[:count]]


# EVOLVE-BLOCK-END

for circle in pack(int(sys.stdin.read())):
    print(*circle)
