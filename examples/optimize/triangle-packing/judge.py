"""Checks a packing and scores it. It never loads the candidate."""

import itertools
import json
import math
import sys

CIRCLES = 23
AREA = 0.5

Circle = tuple[float, ...]


class InvalidPacking(Exception):
    """Its message goes to the coder."""


def read_circles(path: str, count: int) -> list[Circle]:
    try:
        with open(path) as lines:
            circles = [tuple(map(float, line.split())) for line in lines if line.strip()]
    except ValueError:
        raise InvalidPacking("The output has something other than numbers.") from None
    if len(circles) != count:
        raise InvalidPacking("The output must have exactly one line for each circle.")
    for circle in circles:
        if len(circle) != 3 or not all(map(math.isfinite, circle)) or circle[2] <= 0:
            raise InvalidPacking("Each line must be x, y and a radius above zero.")
    return circles


def gaps(circles: list[Circle]) -> list[tuple[float, int, str]]:
    """How far each circle is from each side and each other circle, and the name of that."""
    found = []
    for at, (x, y, radius) in enumerate(circles):
        sides = {"left": x, "bottom": y, "long": (1 - x - y) / math.sqrt(2)}
        found += [(apart - radius, at, f"the {name} side") for name, apart in sides.items()]
    for (at, a), (other, b) in itertools.permutations(enumerate(circles), 2):
        found.append((math.dist(a[:2], b[:2]) - a[2] - b[2], at, f"circle {other}"))
    return found


def judge(circles: list[Circle], tolerance: float) -> dict[str, object]:
    found = gaps(circles)
    gap, at, other = min(found)
    if gap < -tolerance:
        raise InvalidPacking(f"Circle {at}, counting from 0, crosses {other} by {-gap:.3g}.")

    radii = [radius for _, _, radius in circles]
    contacts = [at for gap, at, _ in found if gap < 1e-6]
    loose = [at for at in range(len(circles)) if contacts.count(at) < 3]
    hint = f"Circles with fewer than three contacts, which have room to grow: {loose}."
    return {
        "score": math.fsum(radii),
        "metrics": {
            "covered": math.pi * math.fsum(radius**2 for radius in radii) / AREA,
            "smallest_radius": min(radii),
            "loose_circles": len(loose),
        },
        "feedback": hint if loose else "",
    }


def check(given: str, answered: str, tolerance: str) -> None:
    with open(given) as file:
        count = int(file.read())
    try:
        print(json.dumps(judge(read_circles(answered, count), float(tolerance))))
    except InvalidPacking as fault:
        print(json.dumps({"feedback": str(fault)}))
        sys.exit(1)


if __name__ == "__main__":
    if sys.argv[1] == "input":
        print(CIRCLES)
    else:
        check(*sys.argv[2:])
