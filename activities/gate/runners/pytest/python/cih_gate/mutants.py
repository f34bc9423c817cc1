"""Small faults, each of which a good test of that line would notice.

`python -m cih_gate.mutants LINES OUTPUT` lists them.
"""

from __future__ import annotations

import ast
import json
import sys
from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from cih_gate import imports
from cih_gate.statements import DEFINITIONS, flatten, line_of, parts

SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.BitXor: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}


class Fault(NamedTuple):
    line: int
    description: str
    old: ast.AST
    new: ast.AST


def _with(node: ast.AST, **fields: object) -> ast.AST:
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def _variants(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)):
        for swap in SWAPS.get(type(node.op), []):
            yield f"{type(node.op).__name__} becomes {swap.__name__}", _with(node, op=swap())
    elif isinstance(node, ast.Compare):
        for swap in SWAPS[type(node.ops[0])]:
            changed = _with(node, ops=[swap(), *node.ops[1:]])
            yield f"{type(node.ops[0]).__name__} becomes {swap.__name__}", changed
    elif isinstance(node, ast.UnaryOp):
        yield f"{type(node.op).__name__} is dropped", node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float, str)):
        value = node.value
        other = (
            not value if isinstance(value, bool) else value + ("X" if value == str(value) else 1)
        )
        yield f"{value!r:.30} becomes {other!r:.30}", _with(node, value=other)
    elif isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            yield f"the call of .{node.func.attr}() is dropped", node.func.value
        elif isinstance(node.func, ast.Name) and node.args:
            if not isinstance(node.args[0], ast.Starred):
                yield f"{node.func.id}(x) becomes x", node.args[0]
    elif isinstance(node, (ast.Expr, ast.Raise, ast.Break, ast.Continue, ast.Delete)):
        yield "the statement is dropped", ast.Pass()


def _mutable_parts(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, DEFINITIONS):
        arguments = getattr(node, "args", None)
        defaults = arguments.defaults + arguments.kw_defaults if arguments else []
        return [part for default in defaults if default for part in ast.walk(default)]
    if isinstance(node, ast.AnnAssign):
        return list(ast.walk(node.value)) if node.value else []
    # An `assert` in the source would fail by itself, with no help from a test.
    is_plain = isinstance(node, ast.stmt) and not isinstance(node, ast.Assert)
    return list(parts(node)) if is_plain else []


def faults(tree: ast.AST) -> Iterator[Fault]:
    for node, _ in flatten(tree):
        found = []
        for part in _mutable_parts(node):
            if isinstance(part, (ast.If, ast.IfExp)):
                negated = ast.UnaryOp(ast.Not(), part.test)
                found.append(Fault(line_of(node), "the condition is negated", part.test, negated))
            found += [Fault(line_of(node), text, part, new) for text, new in _variants(part)]
        yield from found

        # Nearly any assertion notices None, so this is only for lines that offer nothing finer.
        if not found and isinstance(node, (ast.Return, ast.Assign)) and node.value:
            yield Fault(node.lineno, "the value becomes None", node.value, ast.Constant(None))


def listed(trees: dict[str, ast.AST], lines: dict[str, list[int]]) -> list[dict]:
    """The mutants of these lines, which are those that the new tests run."""
    statements = [
        (path, statement)
        for path, tree in trees.items()
        for statement in flatten(tree)
        if line_of(statement.node) in lines[path]
    ]
    used = set()
    for _, statement in statements:
        if statement.function:
            used |= {statement.function.name, *_names(parts(statement.node))}
    unused = {
        (path, line_of(statement.node))
        for path, statement in statements
        if not statement.function and not used & _defined_by(statement.node)
    }
    return [
        {
            "path": path,
            "line": fault.line,
            "index": index,
            "description": fault.description,
            "unused": (path, fault.line) in unused,
        }
        for path, tree in trees.items()
        for index, fault in enumerate(faults(tree))
        if fault.line in lines[path]
    ]


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    fields = ("id", "attr", "name")
    return {getattr(node, field) for node in nodes for field in fields if hasattr(node, field)}


def _defined_by(node: ast.AST) -> set[str]:
    return _names([node, *getattr(node, "targets", []), getattr(node, "target", node)])


def apply(tree: ast.AST, file: str, indexes: list[int]) -> None:
    """Puts each mutant behind a switch, so that one compilation serves them all."""
    every = list(faults(tree))
    chosen = defaultdict(list)
    for index in indexes:
        chosen[every[index].old].append((f"{index}:{file}", deepcopy(every[index].new)))

    class Switches(ast.NodeTransformer):
        def visit(self, old: ast.AST) -> ast.AST:
            node = self.generic_visit(old)
            for name, new in chosen.get(old, []):
                active = ast.Name("__cih_mutant__", ast.Load())
                test = ast.Compare(active, [ast.Eq()], [ast.Constant(name)])
                is_statement = isinstance(old, ast.stmt)
                node = ast.If(test, [new], [node]) if is_statement else ast.IfExp(test, new, node)
                ast.copy_location(node, old)
            return node

    ast.fix_missing_locations(Switches().visit(tree))


if __name__ == "__main__":
    source, destination = map(Path, sys.argv[1:])
    wanted = json.loads(source.read_bytes())
    parsed = {path: ast.parse(Path(imports.TREE, path).read_bytes()) for path in wanted}
    destination.write_text(json.dumps(listed(parsed, wanted)))
