"""The pytest plugin: runs what the gate asks for, to the end, and reports each test.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
import os
from typing import Generator

import pytest

from cih_gate import probes
from cih_gate.for_pytest.recorder import Recorder
from cih_gate.for_pytest.screen import Screen
from cih_gate.repeat import after_first_session
from cih_gate.session import PLAN, read_plan

TO_THE_END = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "usepdb": False,
    "trace": False,
    "looponfail": False,
    "testmon": False,
}
IN_ONE_PROCESS = {"numprocesses": 0, "dist": "no", "tx": []}

probes.extend_to_pytest()

# Pytest itself lives to the end, and searching it for garbage takes a fifth of a short run.
# The project's own modules come later, and are collected as usual.
if hasattr(gc, "freeze"):
    gc.freeze()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator:
    plan = read_plan()
    if plan and plan["repeat"] and not hasattr(config, "workerinput"):
        plan = after_first_session(plan)
    if plan:
        options = {**TO_THE_END, **(IN_ONE_PROCESS if plan["serial"] else {})}
        if plan["untimed"]:
            options["benchmark_disable"] = True
        elif str(getattr(config.option, "benchmark_max_time", "")) == "1.0":
            # pytest-benchmark spends a second on each test. The gate needs only outcomes.
            options["benchmark_max_time"] = "0.02"
        if getattr(config.option, "randomly_seed", None) in ("default", "last"):
            # Runs that are compared must be shuffled alike.
            options["randomly_seed"] = 1
        for name, value in options.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        recorder = Recorder(plan)
        config.pluginmanager.register(recorder, "cih-recorder")
        if plan["trials"]:
            config.pluginmanager.register(Screen(recorder, plan))
    yield
    if plan and plan.get("forked"):
        os._exit(0)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish() -> None:
    """A pytest that a test starts must not report its tests as the suite's."""
    os.environ.pop(PLAN, None)
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name != __name__]
    if any(others):
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
