"""Tries many mutants in one pytest: the tests are collected once, and each mutant gets a fork."""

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
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # Tests that cannot run in a fork would seem to notice every mutant.
        status, seconds = self.in_fork("", session.items, 0)
        if status != 0:
            return
        items = {id_of(item): item for item in session.items}
        for number, trial in enumerate(self.plan["trials"]):
            chosen = [items[id] for id in trial["ids"] if id in items]
            status, _ = self.in_fork(trial["mutant"], chosen, 1 + 3 * seconds)
            self.report("screened", trial=number, noticed=status != 0)

    def in_fork(self, mutant: str, items: list[pytest.Item], cpu_limit: float) -> tuple[int, float]:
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
            probes.activate(mutant)
            passed = self.run(items)
        finally:
            os._exit(0 if passed else 1)

    def run(self, items: list[pytest.Item]) -> bool:
        """Stops at the first failed assertion."""
        ended: list[dict] = []
        self.recorder.report = lambda event, test=None, **_: test and ended.append(test)
        for item, following in zip(items, [*items[1:], None]):
            item.config.option.tbstyle = "native"
            signal.alarm(self.plan["hangSeconds"])
            self.report("screening")
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if ended[-1].get("assertion"):
                self.report("caught", id=ended[-1]["id"])
                item.session._setupstate.teardown_exact(None)
                return False
        return all(test["status"] == "passed" for test in ended)
