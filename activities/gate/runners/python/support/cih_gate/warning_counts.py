"""Counts the suite's warnings, and reports the most frequent."""

from __future__ import annotations

import os
from collections import Counter
from typing import Callable
from warnings import WarningMessage

import pytest

from cih_gate import imports

MOST_COUNTED = 5000
MOST_REPORTED = 100
LONGEST_MESSAGE = 300


def _place(filename: str, line: int) -> tuple[str, int]:
    is_own = imports.is_inside(filename, imports.TREE) and "site-packages" not in filename
    return (os.path.relpath(filename, imports.TREE), line) if is_own else ("", 0)


class WarningCounts:
    def __init__(self, report: Callable[..., None], normalize: Callable[[str], str]) -> None:
        self.report = report
        self.normalize = normalize
        self.counts: Counter[tuple[str, int, str]] = Counter()

    def pytest_warning_recorded(self, warning_message: WarningMessage) -> None:
        name = getattr(warning_message.category, "__name__", "Warning")
        text = self.normalize(str(warning_message.message).strip().partition("\n")[0])
        place = _place(str(warning_message.filename), warning_message.lineno)
        key = (*place, f"{name}: {text}"[:LONGEST_MESSAGE])
        if key in self.counts or len(self.counts) < MOST_COUNTED:
            self.counts[key] += 1

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Each xdist worker passes its warnings on to the controller.
        if not hasattr(session.config, "workerinput"):
            for (path, line, message), count in self.counts.most_common(MOST_REPORTED):
                self.report("warned", path=path, line=line, message=message, count=count)
