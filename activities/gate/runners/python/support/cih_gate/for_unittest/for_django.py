"""Has Django run every test in this process, without a question, on a database of its own."""

from __future__ import annotations

import os
import sys
import unittest
import zlib
from typing import TYPE_CHECKING, Callable

from cih_gate import imports
from cih_gate.for_unittest.patch import around

if TYPE_CHECKING:
    from cih_gate.for_unittest.recorder import Recorder

TO_THE_END = {"parallel": 0, "failfast": False, "pdb": False, "interactive": False, "keepdb": False}


def _name_databases(scratch: str) -> None:
    """Django replaces a test database that exists, which may be the user's or another run's."""
    from django.db import connections

    for connection in connections.all():
        settings = connection.settings_dict
        name = settings["TEST"].get("NAME")
        if connection.vendor == "sqlite":
            if name and not connection.creation.is_in_memory_db(name):
                settings["TEST"]["NAME"] = os.path.join(scratch, "tmp", os.path.basename(name))
        elif connection.vendor in ("postgresql", "mysql"):
            name = name or f"test_{settings['NAME']}"
            suffix = f"_cih{zlib.crc32(imports.TREE.encode()):08x}"
            settings["TEST"]["NAME"] = name if name.endswith(suffix) else name[:50] + suffix


def take_over(runner_class: type, recorder: Recorder) -> None:
    def build_suite(original: Callable, runner: object, *args: object, **named: object) -> object:
        vars(runner).update(TO_THE_END)
        if getattr(runner, "shuffle", False) is None:
            # Runs that are compared must be shuffled alike.
            runner.shuffle = 1
        _name_databases(recorder.plan["scratch"])
        suite: unittest.TestSuite = original(runner, *args, **named)
        # Django then makes only the databases that the selected tests need.
        recorder.select(suite)
        return suite

    around(runner_class, "build_suite", build_suite)


def close_connections() -> None:
    """Forks must not share a socket. A database in memory stays open, and each gets a copy."""
    if "django.test.runner" in sys.modules and sys.modules["django.conf"].settings.configured:
        sys.modules["django.db"].connections.close_all()
