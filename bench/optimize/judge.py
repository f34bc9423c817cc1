"""A classic evaluator, which both tools can run: judge.py check|time CANDIDATE [SEED]."""

import json
import random
import runpy
import sys
import time


def numbers(seed: int, size: int) -> list[int]:
    chance = random.Random(seed)
    return [chance.randrange(size) for _ in range(size)]


def main() -> int:
    distinct = runpy.run_path(sys.argv[2])["distinct"]
    if sys.argv[1] == "check":
        given = numbers(int(sys.argv[3]), 300)
        return int(distinct(list(given)) != sorted(set(given), key=given.index))

    given = numbers(1, 4000)
    began = time.perf_counter()
    distinct(given)
    print(json.dumps({"score": 1000 * (time.perf_counter() - began)}))
    return 0


sys.exit(main())
