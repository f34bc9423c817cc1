"""The hooks that select tests and report how each one ends."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Generator
from warnings import WarningMessage

import pytest

from cih_gate import probes
from cih_gate.for_pytest.outcome import Outcome, describe, skip_reason
from cih_gate.session import Session
from cih_gate.warning_counts import WarningCounts

TEST_ID = pytest.StashKey()


class Recorder(Session):
    def __init__(self, plan: dict) -> None:
        super().__init__(plan)
        self.outcome = Outcome()
        self.failed = False
        self.warnings = WarningCounts(self)

    def pytest_sessionstart(self) -> None:
        self.report("started", probed=probes.are_installed())

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        file = self.locate(collection_path)[0]
        if file in self.plan["unloadable"]:
            return True
        if self.files is None or collection_path.name == "__init__.py":
            return None
        return True if file not in self.files and collection_path.is_file() else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator:
        file = self.locate(collector.path)[0]
        is_file = isinstance(collector, pytest.File)
        if is_file:
            self.report("loading", file=file, pid=os.getpid())
        result = yield
        if result.excinfo:
            return
        if is_file:
            self.report("loaded", file=file, pid=os.getpid(), holds_tests=_holds_tests(collector))
        report = result.get_result()
        if report.failed:
            self.failed = True
            self.report("unloadable", file=file, message=self.normalize(describe(report)))
        elif report.skipped:
            self.report("skipped", file=file, message=self.normalize(skip_reason(report)))

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        # Taken now, since xdist adds to the ids of grouped tests later.
        item.stash[TEST_ID] = self.id_in(item.path, item.nodeid.partition("::")[2])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator:
        yield
        done = set(self.plan["done"])
        wanted = [item for item in items if self.wants(self.locate(item.path)[0], id_of(item))]
        items[:] = [item for item in wanted if id_of(item) not in done]
        self.report("planned", ids=[id_of(item) for item in items])
        for path in {item.path for item in items if isinstance(item, pytest.Function)}:
            self.report("loaded", file=self.locate(path)[0], pid=os.getpid(), holds_tests=True)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator:
        test = {"id": id_of(item), "file": self.locate(item.path)[0]}
        self.outcome = Outcome()
        pid = os.getpid()
        self.report("began", pid=pid, **test)
        result = yield
        # A child that the test forked may come back this way too.
        if not result.excinfo and os.getpid() == pid:
            self.report("ended", pid=pid, test={**test, **self.outcome.fields(self.normalize)})

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator:
        probes.attribute_to(id_of(item))
        yield
        probes.attribute_to("")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo) -> Generator:
        yield
        self.outcome.add_call(call)

    def pytest_warning_recorded(self, warning_message: WarningMessage) -> None:
        self.warnings.add(warning_message)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.outcome.add_report(report)
        self.failed = self.failed or report.failed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator:
        self.report_imports()
        yield
        if hasattr(session.config, "workerinput"):
            return
        # Each xdist worker has passed its warnings on to the controller.
        self.warnings.report()
        status = session.exitstatus
        self.report(
            "finished", complains=status == pytest.ExitCode.TESTS_FAILED and not self.failed
        )
        if status in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
            # A command such as `make test` then goes on to its next pytest.
            session.exitstatus = pytest.ExitCode.OK


def id_of(item: pytest.Item) -> str:
    return item.stash.get(TEST_ID, item.nodeid)


def _holds_tests(collector: pytest.File) -> bool:
    """Doctest and lint plugins collect source too, as does a pattern that takes every module."""
    if collector.path.suffix != ".py":
        return True
    if isinstance(collector, pytest.Package) or "Doctest" in type(collector).__name__:
        return False
    takes_all = "*.py" in collector.config.getini("python_files")
    return isinstance(collector, pytest.Module) and not takes_all
