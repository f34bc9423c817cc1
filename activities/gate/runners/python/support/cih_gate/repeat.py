"""Runs the tests twice for one start of Python: first in a fork, and then here."""

from __future__ import annotations

import json
import os
import threading


def after_first_session(plan: dict) -> dict:
    """Returns the plan of this process's session. In the parent, it waits for the fork's to end."""
    # A fork would lack the threads that a conftest.py has started.
    if threading.active_count() > 1:
        return plan
    pid = os.fork()
    if pid == 0:
        return {**plan, "forked": True}
    if os.waitpid(pid, 0)[1] != 0 or not (entries := _read_log(plan)):
        # The gate blames the test that was running, and starts again on the rest.
        os._exit(1)

    if plan["repeat"] == "all":
        return plan
    tests = [entry["test"] for entry in entries if entry["event"] == "ended"]
    failed = {test["id"] for test in tests if test["status"] == "failed"}
    return {**plan, "done": [*plan["done"], *{test["id"] for test in tests} - failed]}


def _read_log(plan: dict) -> list[dict]:
    """Empty if the fork's session did not get to its end."""
    with open(plan["log"], encoding="utf-8") as file:
        entries = [json.loads(line) for line in file if not line.startswith('{"event": "ran"')]
    began, ended = (sum(entry["event"] == name for entry in entries) for name in ("began", "ended"))
    return entries if began == ended and any(e["event"] == "finished" for e in entries) else []
