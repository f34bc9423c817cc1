"""Rewrites a module's syntax tree, so that chosen lines report when they run."""

from __future__ import annotations

import ast

from cih_gate.statements import BLOCKS, FUNCTIONS, is_compiled_elsewhere, is_docstring, line_of


def _call(name: str, at: ast.AST) -> ast.expr:
    """`name in __cih_seen__ or __cih_hit__(name)`, which is always true."""
    place = {field: getattr(at, field) for field in at._attributes}
    key = ast.Constant(name, **place)
    seen, hit = (ast.Name(id, ast.Load(), **place) for id in ("__cih_seen__", "__cih_hit__"))
    tests = [ast.Compare(key, [ast.In()], [seen], **place), ast.Call(hit, [key], [], **place)]
    return ast.BoolOp(ast.Or(), tests, **place)


class Prober:
    def __init__(self, file: str, lines: list[int] | None) -> None:
        self.file = file
        self.lines = None if lines is None else set(lines)
        self.probed_lines: set[int] = set()

    def probes(self, node: ast.AST, when: str) -> list[ast.stmt]:
        line = line_of(node)
        if self.lines is not None and line not in self.lines:
            return []
        self.probed_lines.add(line)
        call = _call(f"{when}:{line}:{self.file}", getattr(node, "pattern", node))
        return [ast.copy_location(ast.Expr(call), call)]

    def visit(self, node: ast.AST, when: str = "import") -> None:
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
