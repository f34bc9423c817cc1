"""Finds a function by its name, and the name of a piece of running code."""

from __future__ import annotations

import ast
import importlib
import inspect
from functools import lru_cache
from typing import Callable, Iterator, NamedTuple


class Span(NamedTuple):
    first: int
    last: int
    name: str


def _spans(node: ast.AST, prefix: str) -> Iterator[Span]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = min(part.lineno for part in [child, *child.decorator_list])
            yield Span(first, child.end_lineno, prefix + child.name)
        elif isinstance(child, ast.ClassDef):
            yield from _spans(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _spans(child, prefix)


@lru_cache(maxsize=None)
def spans_in(filename: str, read: Callable = open) -> list[Span]:
    """The functions and methods of a file. `read` is bound early, as tests replace `open`."""
    with read(filename, "rb") as file:
        return list(_spans(ast.parse(file.read()), ""))


def find(module: str, name: str) -> Callable:
    """With its decorators. A method takes its instance or class as the first argument."""
    found = importlib.import_module(module)
    for part in name.split("."):
        if part.startswith("__") and not part.endswith("__") and inspect.isclass(found):
            part = f"_{found.__name__.lstrip('_')}{part}"
        found = inspect.getattr_static(found, part)
    if isinstance(found, property):
        return found.fget
    if isinstance(found, (staticmethod, classmethod)):
        return found.__func__
    return found if callable(found) else found.func
