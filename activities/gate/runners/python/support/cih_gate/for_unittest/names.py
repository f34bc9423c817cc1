"""Gives a test the file and the name that pytest would."""

from __future__ import annotations

import functools
import os
import re
import sys
import unittest

from cih_gate import imports

# As parameterized and ddt name the methods that they make.
ROW = re.compile(r"(test\w*?)_(\d+)(?:_(\w*))?")


def in_tree(path: str | None) -> str | None:
    path = path and os.path.abspath(path)
    is_own = path and imports.is_inside(path, imports.TREE) and "site-packages" not in path
    return path if is_own else None


def _file_of(definition: object) -> str | None:
    return in_tree(getattr(sys.modules.get(definition.__module__), "__file__", None))


@functools.lru_cache(None)
def _defined_in(path: str | None) -> set[str]:
    if not path:
        return set()
    with open(path, encoding="utf-8", errors="replace") as file:
        return set(re.findall(r"def (\w+)", file.read()))


def _method_name(kind: type, method: str) -> str:
    row = ROW.fullmatch(method)
    if not row or any(method in _defined_in(_file_of(base)) for base in kind.__mro__):
        return method
    return f"{row[1]}[row{row[2]}{'-' + row[3] if row[3] else ''}]"


def is_doctest(test: unittest.TestCase) -> bool:
    return hasattr(test, "_dt_test")


def place_of(test: unittest.TestCase) -> tuple[str | None, str]:
    """The file, if the tree has it, and the test's name in it."""
    if is_doctest(test):
        return in_tree(test._dt_test.filename), test._dt_test.name
    if isinstance(test, unittest.FunctionTestCase):
        return _file_of(test._testFunc), test.id()

    kind, method = type(test), getattr(test, "_testMethodName", "runTest")
    name = f"{kind.__qualname__.replace('.', '::')}::{_method_name(kind, method)}"
    # Scenarios are copies of one test that differ in their ids.
    variant = test.id().rpartition(f".{method}")[2] if hasattr(test, "id") else ""
    return _file_of(kind), f"{name}[{variant.strip('()[]')}]" if variant else name


def file_of_module(name: str) -> str | None:
    """For a dotted name that may go on into a class, and whose module may not load."""
    parts = name.split(".")
    stems = [os.path.join(*parts[:end]) for end in range(len(parts), 0, -1)]
    paths = (
        in_tree(os.path.join(folder, stem + ending))
        for stem in stems
        for folder in sys.path
        for ending in (".py", "/__init__.py")
    )
    return next((path for path in paths if path and os.path.isfile(path)), None)
