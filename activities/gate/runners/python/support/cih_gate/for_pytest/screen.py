"""Runs the tests of each mutant in its fork."""

from __future__ import annotations

import os
import signal

import pytest

from cih_gate import probes
from cih_gate.for_pytest.recorder import Recorder, id_of
from cih_gate.screen import fork_trials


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
        trial = fork_trials(self.recorder)
        if trial:
            passed = False
            try:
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
