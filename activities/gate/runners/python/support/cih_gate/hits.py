"""Reports each probe that runs, and the test that ran it."""

from __future__ import annotations

import builtins
import os
import sys
from collections import Counter
from typing import Callable

CURRENT_TEST = "CIH_PYTHON_TEST"
TESTS_PER_LINE = 25


class Hits:
    def __init__(self, report: Callable[..., None]) -> None:
        self.report = report
        self.test = os.environ.get(CURRENT_TEST, "")
        self.test_file = ""
        self.counts: Counter[str] = Counter()
        # A probe that is in the current set stays silent.
        self.outside_tests: set[str] = set()
        self.in_tests: set[str] = set()
        self.seen = builtins.__cih_seen__ = self.in_tests if self.test else self.outside_tests
        builtins.__cih_hit__ = self.hit

    def hit(self, probe: str) -> bool:
        self.seen.add(probe)
        self.counts[probe] += self.seen is self.in_tests
        when, line, part, file = probe.split(":", 3)
        by_test = when == "call" or sys._getframe(1).f_globals.get("__name__") == "__main__"
        place = {"file": file, "line": int(line), "part": int(part) if part else None}
        try:
            self.report("ran", **place, test=self.test if by_test else "")
        except (OSError, RecursionError):
            # The test has used up its descriptors or its stack, which must not fail it here.
            self.seen.discard(probe)
        return True

    def attribute_to(self, test: str) -> None:
        """A probe reports its first few tests, and after those its first in each file."""
        self.test = os.environ[CURRENT_TEST] = test
        self.seen = builtins.__cih_seen__ = self.in_tests if test else self.outside_tests
        if not test:
            return
        file = test.partition("::")[0]
        if file != self.test_file:
            self.test_file = file
            self.seen.clear()
        self.seen -= {probe for probe in self.seen if self.counts[probe] < TESTS_PER_LINE}
