"""What a change does to a test module. In doubt the answer is the one that makes more tests run."""

from __future__ import annotations

import ast
import builtins
import re
from collections import Counter

from cih_gate.statements import (
    DEFINITIONS,
    FUNCTIONS,
    Statement,
    dotted,
    flatten,
    header,
    imported,
    parts,
)

ASSERTS = re.compile(r"_?assert.*|raises|warns|deprecated_call|fail")
LEAVES_EARLY = {"skip", "xfail", "skipTest", "importorskip"}
HARMLESS_PACKAGES = {
    *("pytest", "unittest", "hypothesis", "typing", "dataclasses", "pathlib", "re", "textwrap"),
    *("collections", "itertools", "functools", "datetime", "decimal", "fractions", "math"),
}
REWIRES = {"exec", "eval", "setattr", "delattr", "globals", "vars", "__import__", "reload"}
OUTLIVES_A_TEST = {"start", "MonkeyPatch", "__enter__", "__setattr__", "__dict__", "pluginmanager"}
MUTATES = {"update", "append", "extend", "insert", "add", "clear", "pop", "remove", "setdefault"}
SEEN_BY_PYTEST = re.compile(r"pytest.*|set_?up.*|tear_?down.*|__.*|\*", re.IGNORECASE)


def lost_assertions(old: ast.AST, new: ast.AST, added: list[Statement]) -> list[int]:
    """Lines of the old text whose assertion is gone, altered, or now behind an early exit."""
    exits = [statement for statement in added if _leaves_early(statement.node)]
    kept = Counter(
        _in_context(statement)
        for statement in _assertions(new)
        if not any(_precedes(early_exit, statement) for early_exit in exits)
    )
    lost = []
    for statement in _assertions(old):
        kept[_in_context(statement)] -= 1
        if kept[_in_context(statement)] < 0:
            lost.append(statement.node.lineno)
    return lost


def _assertions(tree: ast.AST) -> list[Statement]:
    """Except those of a test that a later one of the same name hides."""
    statements = list(flatten(tree))
    tests = [
        (node, (parents[-1], place[-1], node.name))
        for node, parents, place in statements
        if isinstance(node, DEFINITIONS) and node.name.lower().startswith("test")
        if not any(isinstance(parent, FUNCTIONS) for parent in parents)
    ]
    last = {name: node for node, name in tests}
    hidden = {node for node, name in tests if last[name] is not node}
    checkers = _checkers(statements)
    return [
        statement
        for statement in statements
        if _asserts(statement.node) or any(c[-1] in checkers for c in _calls(statement.node))
        if hidden.isdisjoint(statement.parents)
    ]


def _checkers(statements: list[Statement]) -> set[str]:
    """The module's own functions that assert, so that to call one is to assert."""
    names = {getattr(s.function, "name", "") for s in statements if _asserts(s.node)}
    return {name for name in names if name and not name.lower().startswith("test")}


def _calls(node: ast.AST) -> list[list[str]]:
    return [dotted(part.func) for part in parts(node) if isinstance(part, ast.Call)]


def _asserts(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or any(ASSERTS.fullmatch(c[-1]) for c in _calls(node))


def _leaves_early(node: ast.AST) -> bool:
    return isinstance(node, ast.Return) or any(c[-1] in LEAVES_EARLY for c in _calls(node))


def _precedes(early_exit: Statement, assertion: Statement) -> bool:
    same_function = early_exit.function is not None and early_exit.function is assertion.function
    return same_function and early_exit.node.lineno < assertion.node.lineno


def _in_context(statement: Statement) -> tuple:
    node = statement.node
    conditions = [header(parent) for parent in statement.parents if isinstance(parent, ast.If)]
    claim = ast.dump(node.test) if isinstance(node, ast.Assert) else header(node)
    return statement.place, claim, *conditions


def affects_other_files(new: ast.AST, added: list[Statement]) -> bool:
    origins = imported(new)
    shared = {*origins, *_aliases(new, set(origins))}
    return any(
        _alters_shared_state(statement.node, shared)
        or (statement.function is None and _acts_at_import(statement, origins))
        for statement in added
    )


def patches_at_import(new: ast.AST, added: list[Statement]) -> bool:
    """For a module of the source, which a new test may be the first to import."""
    origins = imported(new)
    shared = {*origins, *_aliases(new, set(origins))}
    return any(
        _alters_shared_state(statement.node, shared)
        or (isinstance(statement.node, ast.Expr) and _acts_at_import(statement, origins))
        for statement in added
        if statement.function is None
    )


def _aliases(tree: ast.AST, names: set[str]) -> set[str]:
    return {
        dotted(node.targets[0])[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        if dotted(node.value)[0] in names
        if not isinstance(node.value, ast.Call) or "import" in dotted(node.value)[-1]
    }


def _alters_shared_state(node: ast.AST, shared: set[str]) -> bool:
    for part in parts(node):
        stores = isinstance(getattr(part, "ctx", None), (ast.Store, ast.Del))
        if stores and not isinstance(part, ast.Name) and dotted(part)[0] in shared:
            return True
        if isinstance(part, ast.keyword) and part.arg in ("autouse", "scope"):
            return True
    return any(
        call[0] in REWIRES
        or call[-1] == "reload"
        or bool(OUTLIVES_A_TEST.intersection(call))
        or (call[0] in shared and call[-1] in MUTATES)
        for call in _calls(node)
    )


def _acts_at_import(statement: Statement, origins: dict[str, str]) -> bool:
    node = statement.node
    if isinstance(statement.parents[-1], ast.If) and "__main__" in header(statement.parents[-1]):
        return statement.place[-1] != "body" or "Eq()" not in header(statement.parents[-1])
    if isinstance(node, (ast.Expr, ast.AugAssign)) or "pytest_plugins" in _bound(node):
        return True

    decorators = [dotted(decorator) for decorator in getattr(node, "decorator_list", [])]
    return not all(
        origins[root] in HARMLESS_PACKAGES
        if root in origins
        else not root or hasattr(builtins, root)
        for root, *_ in _calls(node) + decorators
    )


def _bound(node: ast.AST) -> set[str]:
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return set(imported(node))
    names = [part for part in parts(node) if isinstance(part, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _units(tree: ast.AST) -> list[tuple[tuple, Statement]]:
    """Statements with their keys, an import counting once for each name."""
    units = []
    for statement in flatten(tree):
        node = statement.node
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                single = type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]})
                units.append(((statement.place, header(single)), statement._replace(node=single)))
        else:
            units.append((statement.key, statement))
    return units


def only_adds(old: ast.AST, new: ast.AST) -> bool:
    """Whether the old statements all stand, in order, beside new ones that they cannot see."""
    mentioned = {name for s in flatten(old) for name in _bound(s.node)}
    mentioned |= {dotted(node)[-1] for node in ast.walk(old) if isinstance(node, ast.expr)}
    mentioned |= {node.arg for node in ast.walk(old) if isinstance(node, ast.arg)}

    unmatched = [key for key, _ in _units(old)][::-1]
    fresh: set[ast.AST] = set()
    for key, statement in _units(new):
        if fresh.intersection(statement.parents):
            continue
        if unmatched and key == unmatched[-1]:
            unmatched.pop()
        elif _is_independent(statement, mentioned):
            fresh.add(statement.node)
        else:
            return False
    return not unmatched


def _is_independent(statement: Statement, mentioned: set[str]) -> bool:
    node, parent = statement.node, statement.parents[-1]
    if isinstance(parent, ast.ClassDef) and statement.function is None:
        fits = isinstance(node, FUNCTIONS) and node.name.startswith("test")
    else:
        kinds = (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)
        fits = isinstance(parent, ast.Module) and isinstance(node, kinds)

    # A new fixture can override one that an old test gets by way of another.
    is_fixture = any("fixture" in dotted(d) for d in getattr(node, "decorator_list", []))
    clashes = any(name in mentioned or SEEN_BY_PYTEST.fullmatch(name) for name in _bound(node))
    return fits and not is_fixture and not clashes
