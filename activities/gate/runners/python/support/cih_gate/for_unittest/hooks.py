"""Puts the recorder into unittest's loader and suite, and into Django's runner."""

from __future__ import annotations

import fnmatch
import functools
import os
import sys
import unittest
from importlib.machinery import ModuleSpec, PathFinder
from typing import Callable

from cih_gate import probes
from cih_gate.for_unittest import for_django, names
from cih_gate.for_unittest.patch import around
from cih_gate.for_unittest.recorder import Recorder
from cih_gate.session import read_plan


@functools.lru_cache(None)
def _recorder() -> Recorder | None:
    plan = None if "cih_gate.for_pytest.plugin" in sys.modules else read_plan()
    if plan:
        probes.extend_to_tests()
    return plan and Recorder(plan)


def _idle_recorder() -> Recorder | None:
    """A test may load and run a suite of its own."""
    recorder = _recorder()
    return recorder if recorder and recorder.result is None else None


def _discover(original: Callable, loader: object, path: str, pattern: str, *rest: object) -> tuple:
    recorder, name = _idle_recorder(), os.path.basename(path)
    is_module = name.endswith(".py") and fnmatch.fnmatch(name, pattern)
    file = names.in_tree(path if is_module else os.path.join(path, "__init__.py"))
    if not (recorder and file and os.path.isfile(file)):
        return original(loader, path, pattern, *rest)
    found = [None, False]

    def load() -> object:
        found[:] = original(loader, path, pattern, *rest)
        return found[0]

    return recorder.load(file, load), found[1]


def _load_name(original: Callable, loader: object, name: str, module: object = None) -> object:
    recorder = _idle_recorder()
    file = recorder and module is None and names.file_of_module(name)
    if not file:
        return original(loader, name, module)
    suite = recorder.load(file, lambda: original(loader, name))
    return loader.suiteClass() if suite is None else suite


def _run(
    original: Callable, suite: object, result: object, *args: object, **named: object
) -> object:
    recorder = _idle_recorder()
    if not recorder:
        return original(suite, result, *args, **named)
    recorder.run(suite, result, lambda: original(suite, result, *args, **named))
    return result


def _before_fixtures(original: Callable, suite: object, test: object, result: object) -> None:
    recorder = _recorder()
    if recorder and recorder.result is result:
        recorder.before(test)
    original(suite, test, result)


class DjangoFinder:
    """Waits for Django's runner to be imported, which is not safe to do before the project does."""

    @staticmethod
    def find_spec(name: str, path: list | None, target: object = None) -> ModuleSpec | None:
        spec = name == "django.test.runner" and PathFinder.find_spec(name, path, target)
        if not spec:
            return None

        def exec_module(original: Callable, module: object) -> None:
            original(module)
            if recorder := _recorder():
                for_django.take_over(module.DiscoverRunner, recorder)

        around(spec.loader, "exec_module", exec_module)
        return spec


def install() -> None:
    around(unittest.TestLoader, "_find_test_path", _discover)
    around(unittest.TestLoader, "loadTestsFromName", _load_name)
    around(unittest.TestSuite, "run", _run)
    around(unittest.TestSuite, "_handleModuleFixture", _before_fixtures)
    sys.meta_path.insert(0, DjangoFinder)
