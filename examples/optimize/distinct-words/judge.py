"""Makes the inputs and checks the outputs. It never loads the candidate."""

import random
import sys

MEASURED_LENGTH = 8000


def write_input(seed: str, stage: str) -> None:
    length = MEASURED_LENGTH if stage == "benchmark" else int(seed)
    chance = random.Random(int(seed))
    words = ["".join(chance.choices("abcdefgh", k=chance.randint(1, 12))) for _ in range(length)]
    print(*words)


def check(given: str, answered: str) -> None:
    with open(given) as words, open(answered) as count:
        if count.read().strip() != str(len(set(words.read().split()))):
            sys.exit("the count differs")


if __name__ == "__main__":
    {"input": write_input, "check": check}[sys.argv[1]](*sys.argv[2:])
