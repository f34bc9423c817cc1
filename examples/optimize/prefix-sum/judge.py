"""Makes the inputs and checks the outputs. It never loads the candidate."""

import itertools
import sys

MEASURED_LENGTH = 5000


def write_input(seed: str, stage: str) -> None:
    import random

    length = MEASURED_LENGTH if stage == "benchmark" else int(seed)
    print(*random.Random(int(seed)).choices(range(-1000, 1001), k=length))


def check(given: str, answered: str) -> None:
    with open(given) as numbers, open(answered) as totals:
        expected = itertools.accumulate(map(int, numbers.read().split()))
        if totals.read().split() != [str(total) for total in expected]:
            sys.exit("the totals differ")


if __name__ == "__main__":
    {"input": write_input, "check": check}[sys.argv[1]](*sys.argv[2:])
