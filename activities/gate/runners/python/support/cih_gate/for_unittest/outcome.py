"""Folds what a result hears of a test, its subtests and its fixtures into one outcome."""

from __future__ import annotations

import functools
import time
import traceback
import unittest
from typing import Callable

from cih_gate import probes
from cih_gate.for_unittest.patch import around
from cih_gate.session import LONGEST_MESSAGE

# Bound now, out of the reach of tests that freeze the time.
_clock = functools.partial(time.perf_counter)
HEARD = "startTest stopTest addSuccess addError addFailure addSubTest addSkip".split()
HEARD += ["addExpectedFailure", "addUnexpectedSuccess"]


def describe(error: tuple) -> str:
    """A one-line summary, then the end of the traceback."""
    lines = traceback.format_exception(*error)
    text = "".join(line for line in lines if "/cih_gate/" not in line and "/unittest/" not in line)
    summary = traceback.format_exception_only(*error[:2])
    first = summary[-1 if issubclass(error[0], SyntaxError) else 0].strip().partition("\n")[0]
    return f"{first[:300]}\n{text.strip()[-LONGEST_MESSAGE:]}"


def _is_assertion(error: tuple) -> bool:
    kind, value, trace = error
    if not issubclass(kind, AssertionError) or probes.is_from_mutated_file(trace):
        return False
    # A doctest reports any exception as a failed assertion.
    return "\nException raised:\n" not in str(value)


class Listener:
    """The fixtures that run before a test, and those that run after it, count as part of it."""

    def __init__(self, result: unittest.TestResult, report: Callable, normalize: Callable) -> None:
        self.report = report
        self.normalize = normalize
        self.current: dict | None = None
        self.previous: dict | None = None
        self.ended: list[dict] = []
        self.began = 0.0
        # How the last set-up of a class or module ended, for the tests that it kept from running.
        self.blocked = {"status": "skipped", "message": "it did not run"}
        for name in HEARD:
            if hasattr(result, name):
                around(result, name, functools.partial(self.hear, getattr(self, name)))

    def hear(self, note: Callable, original: Callable, *args: object, **named: object) -> object:
        if self.current:
            note(*args, *named.values())
        return original(*args, **named)

    def begin(self, place: dict) -> None:
        self.end()
        self.current, self.began = dict(place), _clock()
        self.report("began", **place)

    def end(self) -> None:
        if self.current:
            known = self.current if "status" in self.current else {**self.current, **self.blocked}
            self.previous, self.current = (
                {**known, "seconds": round(_clock() - self.began, 3)},
                None,
            )
            self.ended.append(self.previous)
            self.report("ended", test=self.previous)

    def settle(self, test: object, status: str, message: str, assertion: bool = False) -> None:
        fields = {"status": status, "message": self.normalize(message), "assertion": assertion}
        fixture = test.description if type(test).__name__ == "_ErrorHolder" else ""
        if fixture.startswith("setUp"):
            self.blocked = fields
        elif (
            fixture.startswith("tearDownModule") and self.previous and "status" not in self.current
        ):
            # It runs when the next module's first test has begun.
            self.report("amended", test={**self.previous, **fields})
        elif self.current.get("status") != "failed":
            self.current.update(fields)
        else:
            self.current["assertion"] |= assertion

    def startTest(self, test: object) -> None:
        self.blocked = {"status": "skipped", "message": "it did not run"}
        probes.attribute_to(self.current["id"])

    def stopTest(self, test: object) -> None:
        probes.attribute_to("")
        if self.current.pop("has_passing_subtest", False):
            self.addSuccess(test)

    def addSuccess(self, test: object) -> None:
        self.current.setdefault("status", "passed")

    def addError(self, test: object, error: tuple) -> None:
        self.settle(test, "failed", describe(error))

    def addFailure(self, test: object, error: tuple) -> None:
        self.settle(test, "failed", describe(error), _is_assertion(error))

    def addSubTest(self, test: object, subtest: object, error: tuple | None) -> None:
        if error:
            self.addFailure(test, error)
        else:
            # unittest reports no success for a test if one of its subtests is skipped.
            self.current["has_passing_subtest"] = True

    def addSkip(self, test: object, reason: str) -> None:
        if type(test).__name__ == "_SubTest":
            self.blocked = {"status": "skipped", "message": str(reason)[:300]}
        else:
            self.settle(test, "skipped", str(reason)[:300])

    def addExpectedFailure(self, test: object, error: tuple) -> None:
        self.settle(test, "skipped", "expected to fail")

    def addUnexpectedSuccess(self, test: object) -> None:
        self.settle(test, "failed", "it passes, and is marked as an expected failure")
