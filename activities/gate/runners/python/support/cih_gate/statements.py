"""A module as a flat list of statements."""

from __future__ import annotations

import ast
from typing import Iterator, NamedTuple

BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


class Statement(NamedTuple):
    node: ast.AST
    parents: tuple[ast.AST, ...]

    @property
    def function(self) -> ast.AST | None:
        return next((node for node in self.parents[::-1] if isinstance(node, FUNCTIONS)), None)


def line_of(node: ast.AST) -> int:
    return getattr(node, "pattern", node).lineno


def is_docstring(node: ast.AST) -> bool:
    """A docstring or `...`."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def flatten(node: ast.AST, parents: tuple = ()) -> Iterator[Statement]:
    for block in BLOCKS:
        for child in getattr(node, block, []):
            if not is_docstring(child):
                yield Statement(child, (*parents, node))
                yield from flatten(child, (*parents, node))


def parts(node: ast.AST) -> Iterator[ast.AST]:
    """The statement and every expression in its header."""
    yield node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if name not in BLOCKS and isinstance(child, ast.AST):
                yield from ast.walk(child)


def dotted(node: ast.AST) -> list[str]:
    """The names along `a.b().c[0].d`; the first is empty if the chain starts with no name."""
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    if isinstance(node, ast.Subscript):
        return dotted(node.value)
    if isinstance(node, ast.Call):
        return dotted(node.func)
    return [node.id if isinstance(node, ast.Name) else ""]


def is_compiled_elsewhere(function: ast.AST) -> bool:
    """Numba, TorchScript and the like cannot compile a probe."""
    names = {name for decorator in function.decorator_list for name in dotted(decorator)}
    return bool(names & {"jit", "njit", "vectorize", "guvectorize", "cfunc"})
