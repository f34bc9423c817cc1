"""Counts the suite's warnings, and reports the most frequent."""

from __future__ import annotations

import os
from collections import Counter
from warnings import WarningMessage

from cih_gate import imports
from cih_gate.session import Session

MOST_COUNTED = 5000
MOST_REPORTED = 100
LONGEST_MESSAGE = 300


def _place(filename: str, line: int) -> tuple[str, int]:
    is_own = imports.is_inside(filename, imports.TREE) and "site-packages" not in filename
    return (os.path.relpath(filename, imports.TREE), line) if is_own else ("", 0)


class WarningCounts:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.counts: Counter[tuple[str, int, str]] = Counter()

    def add(self, warning_message: WarningMessage) -> None:
        name = getattr(warning_message.category, "__name__", "Warning")
        text = self.session.normalize(str(warning_message.message).strip().partition("\n")[0])
        place = _place(str(warning_message.filename), warning_message.lineno)
        key = (*place, f"{name}: {text}"[:LONGEST_MESSAGE])
        if key in self.counts or len(self.counts) < MOST_COUNTED:
            self.counts[key] += 1

    def report(self) -> None:
        for (path, line, message), count in self.counts.most_common(MOST_REPORTED):
            self.session.report("warned", path=path, line=line, message=message, count=count)
