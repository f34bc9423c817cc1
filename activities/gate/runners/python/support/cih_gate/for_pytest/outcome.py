"""Folds the reports on a test's set-up, body, subtests and teardown into one outcome."""

from __future__ import annotations

import re
from typing import Callable

import pytest

from cih_gate import probes
from cih_gate.session import LONGEST_MESSAGE

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def describe(report: pytest.TestReport | pytest.CollectReport) -> str:
    """A one-line summary, then the end of the traceback."""
    text = COLOUR.sub("", report.longreprtext[-4 * LONGEST_MESSAGE :]).strip()
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    lines = COLOUR.sub("", crash[:1000]).splitlines() or errors[::-1] or text.splitlines()[::-1]
    return f"{lines[0][:300] if lines else 'failed'}\n{text[-LONGEST_MESSAGE:]}"


def skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    return report.longrepr[2][:300] if isinstance(report.longrepr, tuple) else "expected to fail"


def _is_assertion(error: BaseException) -> bool:
    if isinstance(error, pytest.fail.Exception):
        return not str(error).startswith("Timeout")
    if isinstance(error, AssertionError):
        return not probes.is_from_mutated_file(error.__traceback__)
    failures = getattr(error, "failures", None) or [error]
    return type(failures[0]).__name__ == "DocTestFailure"


class Outcome:
    def __init__(self) -> None:
        self.failure: str | None = None
        self.skipped = False
        self.skip_reason = ""
        self.body_passed = False
        self.assertion = False
        self.seconds = 0.0
        self.raised: str | None = None

    def add_call(self, call: pytest.CallInfo) -> None:
        if call.when == "call":
            self.raised = call.excinfo.typename if call.excinfo else None
            self.assertion |= bool(call.excinfo) and _is_assertion(call.excinfo.value)

    def add_report(self, report: pytest.TestReport) -> None:
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.failure = self.failure or describe(report)
        if is_subtest:
            self.raised = None
            return
        self.seconds += getattr(report, "duration", 0)
        self.skipped |= report.skipped
        if report.skipped:
            self.skip_reason = skip_reason(report)
        self.body_passed |= report.passed and report.when == "call"

    def fields(self, normalize: Callable[[str], str]) -> dict:
        failure = self.failure
        if self.body_passed and self.raised and not failure:
            failure = f"it raised {self.raised}, though a hook reported a pass"

        seconds = round(self.seconds, 3)
        if failure:
            fields = {"message": normalize(failure), "assertion": self.assertion}
            return {"status": "failed", "seconds": seconds, **fields}
        if self.body_passed and not self.skipped:
            return {"status": "passed", "seconds": seconds}
        return {"status": "skipped", "seconds": seconds, "message": normalize(self.skip_reason)}
