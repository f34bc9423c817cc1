"""Runs `setup.py` up to its call of `setup`, and writes the requirements that it passes.

Usage: `python setup_lists.py OUTPUT`, in the package's folder.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
from unittest import mock

OUTPUT = sys.argv[1]


def setup(**given: object) -> None:
    lists = {
        name: given.get(name) for name in ("install_requires", "setup_requires", "tests_require")
    }
    lists.update(given.get("extras_require") or {})
    lines = {}
    for name, value in lists.items():
        # An extra's name may carry a marker for all of its list.
        marker = "; " + name.partition(":")[2] if ":" in name else ""
        entries = value.splitlines() if isinstance(value, str) else value or []
        lines[name] = [f"{entry}{marker}" for entry in entries if str(entry).strip()]
    with open(OUTPUT, "w", encoding="utf-8") as file:
        json.dump(lines, file)
    raise SystemExit


try:
    import setuptools
except ImportError:
    # Many environments have none, and the lists seldom depend on it.
    setuptools = sys.modules["setuptools"] = mock.MagicMock()
setuptools.setup = setup
sys.argv = ["setup.py", "egg_info"]
sys.path.insert(0, os.getcwd())
runpy.run_path("setup.py", run_name="__main__")
