"""Tries many mutants in one pytest: each gets a fork, made after the tests are collected.

A mutant of code that runs at import needs its fork before that, which costs more.
"""

from __future__ import annotations

import os
import resource
import signal
from contextlib import suppress

import pytest

from cih_gate import probes
from cih_gate.recorder import Recorder, id_of


class Screen:
    def __init__(self, recorder: Recorder, plan: dict) -> None:
        self.recorder = recorder
        self.report = recorder.report
        self.plan = plan

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        if self.plan["beforeImport"] and not probes.has_compiled_any():
            self.try_all(session)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if not self.plan["beforeImport"]:
            self.try_all(session)

    def try_all(self, session: pytest.Session) -> None:
        # Tests that cannot run in a fork would seem to notice every mutant.
        status, seconds = self.in_fork(session, {"mutant": "", "ids": self.plan["ids"]}, 0)
        if status != 0:
            return
        for number, trial in enumerate(self.plan["trials"]):
            status, _ = self.in_fork(session, trial, 1 + 3 * seconds)
            self.report("screened", trial=number, noticed=status != 0)

    def in_fork(self, session: pytest.Session, trial: dict, cpu_limit: float) -> tuple[int, float]:
        """The wait status, which is 0 if every test passed, and the CPU seconds."""
        pid = os.fork()
        if pid:
            _, status, usage = os.wait4(pid, 0)
            return status, usage.ru_utime + usage.ru_stime

        passed = False
        try:
            # A mutant often loops for ever, and may allocate as it does.
            signal.setitimer(signal.ITIMER_PROF, cpu_limit)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (self.plan["mostBytes"],) * 2)
            probes.activate(trial["mutant"])
            passed = self.run(session, trial["ids"])
        finally:
            os._exit(0 if passed else 1)

    def run(self, session: pytest.Session, ids: list[str]) -> bool:
        """Stops at the first failed assertion."""
        ended: list[dict] = []
        self.recorder.report = lambda event, test=None, **_: test and ended.append(test)
        session.config.option.tbstyle = "native"
        if self.plan["beforeImport"]:
            session.perform_collect()
        by_id = {id_of(item): item for item in session.items}
        items = [by_id[id] for id in ids if id in by_id]

        for item, following in zip(items, [*items[1:], None]):
            signal.alarm(self.plan["hangSeconds"])
            self.report("screening")
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if ended[-1].get("assertion"):
                self.report("caught", id=ended[-1]["id"])
                session._setupstate.teardown_exact(None)
                return False
        return len(items) == len(ids) and all(test["status"] == "passed" for test in ended)
