"""Rewrites a module's syntax tree, so that chosen lines report when they run."""

from __future__ import annotations

import ast

from cih_gate import mutants
from cih_gate.statements import BLOCKS, FUNCTIONS, is_compiled_elsewhere, is_docstring, line_of


def rewrite(
    source: object, filename: str, file: str, lines: list[int] | None, mutant: int | None
) -> ast.AST:
    tree = source if isinstance(source, ast.AST) else ast.parse(source, filename)
    if mutant is not None:
        mutants.apply(tree, mutant)
    _Prober(file, lines).visit(tree, "import")
    return ast.fix_missing_locations(tree)


class _Prober:
    def __init__(self, file: str, lines: list[int] | None) -> None:
        self.file = file
        self.lines = None if lines is None else set(lines)

    def probes(self, node: ast.AST, when: str) -> list[ast.stmt]:
        line = line_of(node)
        if self.lines is not None and line not in self.lines:
            return []
        name = repr(f"{when}:{line}:{self.file}")
        probe = ast.parse(f"{name} in __cih_seen__ or __cih_hit__({name})").body[0]
        for part in ast.walk(probe):
            ast.copy_location(part, getattr(node, "pattern", node))
        return [probe]

    def visit(self, node: ast.AST, when: str) -> None:
        if isinstance(node, FUNCTIONS):
            if is_compiled_elsewhere(node):
                return
            when = "call"

        for block in BLOCKS:
            children = getattr(node, block, [])
            for child in children:
                self.visit(child, when)
            if children and isinstance(children[0], ast.stmt):
                children[:] = [new for child in children for new in self.probed(child, when)]

        # A signature, an `except` and a `case` run when their block is entered.
        if isinstance(node, FUNCTIONS) or not isinstance(node, (ast.stmt, ast.Module)):
            start = 1 if is_docstring(node.body[0]) else 0
            node.body[start:start] = self.probes(node, when)

    def probed(self, node: ast.stmt, when: str) -> list[ast.stmt]:
        if is_docstring(node) or getattr(node, "module", None) == "__future__":
            return [node]
        return [*self.probes(node, when), node]
