"""Small faults, each of which a good test of that line would notice.

`python -m cih_gate.mutants LINES OUTPUT` lists them.
"""

from __future__ import annotations

import ast
import json
import sys
from collections import defaultdict
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from cih_gate import imports
from cih_gate.statements import DEFINITIONS, Statement, flatten, line_of, parts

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
OTHER_VALUE = {
    bool: lambda value: not value,
    int: lambda value: value + 1,
    float: lambda value: value + 1,
    str: lambda value: value + "X",
    bytes: lambda value: value + b"X",
}


class Fault(NamedTuple):
    line: int
    description: str
    old: ast.AST
    new: ast.AST


def _with(node: ast.AST, **fields: object) -> ast.AST:
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def _without_each(node: ast.AST, field: str, noun: str) -> Iterator[tuple[str, ast.AST]]:
    members = getattr(node, field)
    for member in members:
        rest = [other for other in members if other is not member]
        is_one_operand = isinstance(node, ast.BoolOp) and len(rest) == 1
        changed = rest[0] if is_one_operand else _with(node, **{field: rest})
        name = getattr(member, "arg", None) or members.index(member) + 1
        yield f"{noun} {name} is dropped", changed


def _lists_names(node: ast.Tuple | ast.List | ast.Set) -> bool:
    """As the types in `isinstance(x, (list, tuple))`, which have no fault of their own."""
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and all(isinstance(item, (ast.Name, ast.Attribute)) for item in node.elts)


def _variants(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, ast.BoolOp):
        yield from _without_each(node, "values", "operand")
    elif isinstance(node, (ast.BinOp, ast.AugAssign)):
        for swap in SWAPS.get(type(node.op), []):
            yield f"{type(node.op).__name__} becomes {swap.__name__}", _with(node, op=swap())
    elif isinstance(node, ast.Compare):
        for swap in SWAPS[type(node.ops[0])]:
            changed = _with(node, ops=[swap(), *node.ops[1:]])
            yield f"{type(node.ops[0]).__name__} becomes {swap.__name__}", changed
    elif isinstance(node, ast.UnaryOp):
        yield f"{type(node.op).__name__} is dropped", node.operand
    elif isinstance(node, ast.Constant) and type(node.value) in OTHER_VALUE:
        other = OTHER_VALUE[type(node.value)](node.value)
        yield f"{node.value!r:.30} becomes {other!r:.30}", _with(node, value=other)
    elif isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            yield f"the call of .{node.func.attr}() is dropped", node.func.value
        elif isinstance(node.func, ast.Name) and node.args:
            if not isinstance(node.args[0], ast.Starred):
                yield f"{node.func.id}(x) becomes x", node.args[0]
        yield from _without_each(node, "keywords", "the argument")
    elif isinstance(node, (ast.Tuple, ast.List, ast.Set)) and _lists_names(node):
        yield from _without_each(node, "elts", "item")
    elif isinstance(node, (ast.Expr, ast.Raise, ast.Break, ast.Continue, ast.Delete)):
        yield "the statement is dropped", ast.Pass()


def _conditions(node: ast.AST) -> list[ast.expr]:
    return [node.test] if isinstance(node, (ast.If, ast.IfExp)) else getattr(node, "ifs", [])


def _returns(statement: Statement) -> Iterator[tuple[str, ast.AST]]:
    """Faults for a guard, since the code after one that is dropped would only crash."""
    node, parents = statement
    # Neither a class's body nor `except*` may return.
    inside = parents[parents.index(statement.function) :] if statement.function else None
    if not inside or any(type(parent).__name__ in ("ClassDef", "TryStar") for parent in inside):
        return
    if isinstance(node, ast.Raise):
        yield "it returns instead of raising", ast.Return(None)
    elif isinstance(node, ast.Return) and getattr(node.value, "value", ...) is None:
        yield "None becomes 0", _with(node, value=ast.Constant(0))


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
    for statement in flatten(tree):
        node, line = statement.node, line_of(statement.node)
        found = [Fault(line, text, node, new) for text, new in _returns(statement)]
        for part in _mutable_parts(node):
            # The old tests often take only one way through a condition.
            for test, value in product(_conditions(part), (False, True)):
                found.append(Fault(line, f"the condition is {value}", test, ast.Constant(value)))
            found += [Fault(line, text, part, new) for text, new in _variants(part)]
        yield from found

        # Nearly any assertion notices None, so this is only for lines that offer nothing finer.
        if not found and isinstance(node, (ast.Return, ast.Assign)) and node.value:
            yield Fault(line, "the value becomes None", node.value, ast.Constant(None))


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
