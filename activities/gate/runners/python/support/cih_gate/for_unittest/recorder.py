"""Selects the tests of a suite, runs them, and reports each one."""

from __future__ import annotations

import os
import re
import signal
import sys
import unittest
import warnings
from typing import Callable, Iterator

from cih_gate import probes
from cih_gate.for_unittest import for_django, names
from cih_gate.for_unittest.outcome import Listener, describe
from cih_gate.repeat import after_first_session
from cih_gate.screen import fork_trials
from cih_gate.session import CURRENT_UNITTEST, LONGEST_MESSAGE, PLAN, Session
from cih_gate.warning_counts import WarningCounts

TEST_FILE = re.compile(r"(^|/)(tests?/|tests?\.py|test_[^/]*$)|_tests?\.py$")
# The attribute that holds the file which a test was loaded from.
LOADED_FROM = "_cih_loaded_from"


def leaves(suite: object) -> Iterator:
    if not isinstance(suite, unittest.BaseTestSuite):
        yield suite
        return
    for test in suite._tests:
        yield from leaves(test)


def _prune(suite: unittest.BaseTestSuite, keeps: Callable) -> None:
    """In place, since a suite of the project's own class may do more than hold tests."""
    kept = [t for t in suite._tests if isinstance(t, unittest.BaseTestSuite) or t and keeps(t)]
    suite._tests = kept
    for test in kept:
        if isinstance(test, unittest.BaseTestSuite):
            _prune(test, keeps)


class Recorder(Session):
    def __init__(self, plan: dict) -> None:
        super().__init__(plan)
        self.write = self.report
        self.loaded: set[str] = set()
        # What became of the files that gave no tests. Each session reports it anew.
        self.file_events: dict[str, tuple[str, str]] = {}
        self.listener: Listener | None = None
        self.result: unittest.TestResult | None = None
        # In the fork of a mutant: what to try.
        self.trial: dict | None = None
        self.is_prepared = False
        self.pid = 0

    def prepare(self) -> None:
        """Before the first test is loaded."""
        if self.is_prepared:
            return
        self.is_prepared = True
        self.report("preparing")
        if self.plan["beforeImport"] and not probes.has_compiled_any():
            self.screen()

    def screen(self) -> None:
        if self.plan["trials"]:
            for_django.close_connections()
            self.trial = fork_trials(self)
            self.plan["trials"] = []
        if self.trial:
            self.ids = set(self.trial["ids"])
            self.report = lambda *_, **__: None

    def load(self, path: str, load: Callable) -> object:
        """Loads a module or a package. None if it does not load."""
        self.prepare()
        file = self.locate(re.sub(r"/__init__\.py$", "", path))[0]
        if file in self.plan["unloadable"]:
            return None
        self.report("loading", file=file, pid=os.getpid())
        try:
            suite = load()
        except unittest.SkipTest as skip:
            suite, self.file_events[file] = None, ("skipped", str(skip))
        except Exception:
            suite, self.file_events[file] = None, ("unloadable", describe(sys.exc_info()))
        self.report("loaded", file=file, pid=os.getpid(), holds_tests=False)
        self.loaded.add(path)
        if isinstance(suite, unittest.BaseTestSuite):
            _prune(suite, lambda test: self.note_loaded(test, path, file))
        return suite

    def note_loaded(self, test: unittest.TestCase, path: str, file: str) -> bool:
        """The loader puts a test of its own in the place of a module that gave none."""
        if type(test).__module__ != "unittest.loader":
            vars(test).setdefault(LOADED_FROM, path)
            return True
        if hasattr(test, "_exception"):
            text = str(test._exception).strip()
            summary = re.findall(r"^\S.*", text, re.MULTILINE)[-1:]
            message = f"{''.join(summary)[:300]}\n{text[-LONGEST_MESSAGE:]}"
            self.file_events[file] = ("unloadable", message)
        else:
            why = getattr(getattr(test, test._testMethodName), "__unittest_skip_why__", "")
            self.file_events[file] = ("skipped", why)
        return False

    def place(self, test: unittest.TestCase) -> dict:
        path, name = names.place_of(test)
        path = path or getattr(test, LOADED_FROM, None) or os.path.abspath(sys.argv[0])
        return {"id": self.id_in(path, name), "file": self.locate(path)[0]}

    def select(self, suite: unittest.BaseTestSuite) -> None:
        done = set(self.plan["done"])

        def keeps(test: unittest.TestCase) -> bool:
            place = self.place(test)
            return self.wants(**place) and place["id"] not in done

        _prune(suite, keeps)

    def report_files(self, tests: list) -> None:
        loaded = {self.locate(path)[0] for path in self.loaded}
        # Source may hold doctests, or a base class of tests.
        files = {(self.place(test)["file"], names.is_doctest(test)) for test in tests}
        for file, is_doctest in files:
            is_page = not file.endswith(".py")
            holds = is_page or TEST_FILE.search(file) or (file in loaded and not is_doctest)
            self.report("loaded", file=file, pid=os.getpid(), holds_tests=bool(holds))
        for file, (event, message) in self.file_events.items():
            if self.files is None or any(f"{one}/".startswith(f"{file}/") for one in self.files):
                holds = file.endswith(".py") and bool(TEST_FILE.search(file))
                self.report("loaded", file=file, pid=os.getpid(), holds_tests=holds)
                self.report(event, file=file, message=self.normalize(message))

    def before(self, test: unittest.TestCase) -> None:
        """Before the fixtures of each test."""
        place = self.place(test)
        os.environ[CURRENT_UNITTEST] = ascii(place["id"])
        self.listener.begin(place)
        if self.trial:
            signal.alarm(self.plan["hangSeconds"])
            self.write("screening")

    def on_event(self, event: str, **fields: object) -> None:
        # A child that a test forked may come back this way too.
        if os.getpid() != self.pid:
            os._exit(0)
        self.report(event, pid=self.pid, **fields)
        if self.trial and event == "ended" and fields["test"].get("assertion"):
            self.write("caught", id=fields["test"]["id"])
            os._exit(1)

    def run(self, suite: unittest.TestSuite, result: unittest.TestResult, run: Callable) -> None:
        self.prepare()
        # A suite that a test starts must not report its tests as this one's.
        plan_path = os.environ.pop(PLAN, "")
        if self.plan["repeat"]:
            for_django.close_connections()
            self.plan = {**after_first_session(self.plan), "repeat": None}
        self.report("started", probed=probes.are_installed())
        self.select(suite)
        if not self.plan["beforeImport"]:
            self.screen()
            self.select(suite)
        tests = list(leaves(suite))
        self.report_files(tests)
        self.report("planned", ids=[self.place(test)["id"] for test in tests])

        counts = WarningCounts(self)
        show = warnings.showwarning
        warnings.showwarning = lambda *args, **_: counts.add(warnings.WarningMessage(*args))
        result.failfast = False
        self.pid = os.getpid()
        self.result, self.listener = result, Listener(result, self.on_event, self.normalize)
        run()
        self.listener.end()
        self.result, warnings.showwarning = None, show

        if self.trial:
            passed = {test["id"] for test in self.listener.ended if test["status"] == "passed"}
            os._exit(0 if passed == self.ids else 1)
        counts.report()
        self.report_imports()
        self.report("finished", complains=False)
        if self.plan.get("forked"):
            os._exit(0)
        # A command such as `make test` then goes on to its next suite.
        for name in ("failures", "errors", "unexpectedSuccesses"):
            getattr(result, name, []).clear()
        result.testsRun = max(result.testsRun, 1)
        os.environ[PLAN] = plan_path
