"""Rewrites a module's syntax tree, so that chosen statements and branches report when they run."""

from __future__ import annotations

import ast

from cih_gate.statements import (
    BLOCKS,
    FUNCTIONS,
    dotted,
    is_compiled_elsewhere,
    is_docstring,
    line_of,
)

# The fields whose expressions may be left out when their statement runs.
OPTIONAL = {
    ast.IfExp: ("body", "orelse"),
    ast.BoolOp: ("values",),
    ast.Lambda: ("body",),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.GeneratorExp: ("elt",),
    ast.DictComp: ("key",),
}
NOT_EVALUATED = (*BLOCKS, "annotation", "returns", "type_params")


def _place(node: ast.AST) -> dict[str, int]:
    return {field: getattr(node, field) for field in node._attributes}


def _probe(name: str, at: ast.AST) -> ast.expr:
    """`name in __cih_seen__ or __cih_hit__(name)`, which is always true."""
    place = _place(at)
    key = ast.Constant(name, **place)
    seen, hit = (ast.Name(id, ast.Load(), **place) for id in ("__cih_seen__", "__cih_hit__"))
    tests = [ast.Compare(key, [ast.In()], [seen], **place), ast.Call(hit, [key], [], **place)]
    return ast.BoolOp(ast.Or(), tests, **place)


def _statement(probe: ast.expr) -> ast.stmt:
    return ast.Expr(probe, **_place(probe))


def _is_assertion(node: ast.AST) -> bool:
    """Not `assert False` or `pytest.fail()`, which are meant never to run."""
    if isinstance(node, ast.Assert):
        return not isinstance(node.test, ast.Constant)
    calls = [item.context_expr for item in getattr(node, "items", [])]
    calls += [node.value] if isinstance(node, ast.Expr) else []
    names = [dotted(call)[-1] for call in calls if isinstance(call, ast.Call)]
    return any(name.startswith("assert") or name in ("raises", "warns") for name in names)


class Prober:
    """`wanted` is a list of lines, None for all of them, or "assertions"."""

    def __init__(self, file: str, wanted: list[int] | str | None, branches: bool) -> None:
        self.file = file
        self.assertions = wanted == "assertions"
        self.wanted = None if wanted is None else set([] if self.assertions else wanted)
        self.branches = branches
        self.lines: set[int] = set()
        self.parts: list[dict] = []
        self.left_alone: list[ast.AST] = []

    def wants(self, node: ast.AST) -> bool:
        return self.wanted is None or line_of(node) in self.wanted

    def line_probes(self, node: ast.AST, when: str) -> list[ast.stmt]:
        if not self.wants(node):
            return []
        self.lines.add(line_of(node))
        at = getattr(node, "pattern", node)
        return [_statement(_probe(f"{when}:{line_of(node)}::{self.file}", at))]

    def part_probe(self, node: ast.AST, line: int, when: str, **facts: str) -> ast.expr:
        span = [node.lineno, node.col_offset, node.end_lineno, node.end_col_offset]
        self.parts.append({"line": line, "span": span, **facts})
        return _probe(f"{when}:{line}:{len(self.parts) - 1}:{self.file}", node)

    def visit(self, node: ast.AST, outermost: str = "") -> None:
        if isinstance(node, FUNCTIONS):
            if is_compiled_elsewhere(node):
                self.left_alone.append(node)
                return
            outermost = outermost or node.name
        when = "call" if outermost else "import"

        for block in BLOCKS:
            children = getattr(node, block, [])
            if children and isinstance(children[0], ast.stmt):
                above = 0 if isinstance(node, ast.Module) else line_of(node)
                children[:] = [
                    new for child in children for new in self.probed(child, above, outermost)
                ]
            else:
                for child in children:
                    self.visit(child, outermost)

        # A signature, an `except` and a `case` run when their block is entered.
        if isinstance(node, FUNCTIONS) or not isinstance(node, (ast.stmt, ast.Module)):
            start = 1 if is_docstring(node.body[0]) else 0
            node.body[start:start] = self.line_probes(node, when)

    def probed(self, node: ast.stmt, line_above: int, outermost: str) -> list[ast.stmt]:
        if is_docstring(node) or getattr(node, "module", None) == "__future__":
            return [node]
        when = "call" if outermost else "import"
        probes = self.line_probes(node, when)
        if self.assertions and _is_assertion(node):
            facts = {"kind": "assertion", "within": outermost}
            probes.append(_statement(self.part_probe(node, node.lineno, when, **facts)))
        elif probes and self.branches:
            # As in `if late: return 0`.
            if node.lineno == line_above and not isinstance(node, ast.Pass):
                probes.append(_statement(self.part_probe(node, node.lineno, when, kind="branch")))
            # Pytest explains a failed `assert` by its expressions.
            if not isinstance(node, ast.Assert) and type(node).__name__ != "TypeAlias":
                self.probe_branches(node, node.lineno, when)
        self.visit(node, outermost)
        return [*probes, node]

    def probe_branches(self, node: ast.AST, line: int, when: str) -> None:
        when = "call" if isinstance(node, ast.Lambda) else when
        for name, value in ast.iter_fields(node):
            if name in NOT_EVALUATED and not isinstance(node, ast.expr):
                continue
            children = value if isinstance(value, list) else [value]
            for index, child in enumerate(children):
                if isinstance(child, ast.AST):
                    self.probe_branches(child, line, when)
                is_first_operand = isinstance(node, ast.BoolOp) and index == 0
                if name in OPTIONAL.get(type(node), ()) and not is_first_operand:
                    probe = self.part_probe(child, line, when, kind="branch")
                    children[index] = ast.BoolOp(ast.And(), [probe, child], **_place(child))
            if children is not value:
                setattr(node, name, children[0])
