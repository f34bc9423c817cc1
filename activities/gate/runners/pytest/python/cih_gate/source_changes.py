"""What a change does to a module of the source."""

from __future__ import annotations

import ast
import re
from collections import Counter
from difflib import SequenceMatcher

from cih_gate.statements import (
    FUNCTIONS,
    Statement,
    dotted,
    flatten,
    imported,
    is_compiled_elsewhere,
    line_of,
    parts,
)

FRAMEWORKS = {"pytest", "_pytest", "pluggy", "unittest", "conftest", "tests", "cih_gate"}
MEASURING = {"time", "timeit", "builtins"}
TEST_RUN_SIGN = re.compile(r"py\.?test|unittest|conftest|^CIH_|cih_gate|__cih", re.IGNORECASE)
NAMES_A_TEST = re.compile(r"(^|[/_.])tests?($|[/_.])")
INTROSPECTS = {"_getframe", "currentframe", "stack", "extract_stack", "argv", "modules", "environ"}


def compare(old: ast.AST, new: ast.AST) -> tuple[list[Statement], list[Statement]]:
    """The statements that were added or altered, and those that are gone with no successor."""
    before, after = list(flatten(old)), list(flatten(new))
    matcher = SequenceMatcher(None, [s.key for s in before], [s.key for s in after], False)
    added, deleted = [], []
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind != "equal":
            added += after[start:end]
            rewritten = set(map(_function_name, after[start:end]))
            deleted += [s for s in before[old_start:old_end] if _function_name(s) not in rewritten]
    return added, deleted


def _function_name(statement: Statement) -> tuple[str, ...]:
    function = statement.function
    return statement.place[: statement.parents.index(function) + 1] if function else ()


def changed_lines(new: ast.AST, added: list[Statement], deleted: list[Statement]) -> list[int]:
    # A deleted line cannot run, so the first line of its function stands for it.
    entries: dict[tuple[str, ...], Statement] = {}
    for statement in flatten(new):
        entries.setdefault(_function_name(statement), statement)
    shortened = set(map(_function_name, deleted)) - {()}
    changed = added + [entries[name] for name in shortened if name in entries]
    return sorted({line_of(statement.node) for statement in changed if _can_be_seen(statement)})


def _can_be_seen(statement: Statement) -> bool:
    node, parents, place = statement
    if any(isinstance(parent, FUNCTIONS) and is_compiled_elsewhere(parent) for parent in parents):
        return False
    if not isinstance(node, (ast.Import, ast.ImportFrom)):
        return True
    under_if = isinstance(parents[-1], ast.If) and place[-1] == "body"
    for_types = under_if and dotted(parents[-1].test)[-1] == "TYPE_CHECKING"
    return not for_types and getattr(node, "module", None) != "__future__"


def framework_lines(old: ast.AST, new: ast.AST, added: list[Statement]) -> list[int]:
    origins = imported(new)
    already_used = set(imported(old).values())

    def is_suspect(statement: Statement) -> bool:
        own = list(parts(statement.node))
        if statement.node.__class__ in (ast.Import, ast.ImportFrom):
            return bool(set(imported(statement.node).values()) & (FRAMEWORKS - already_used))

        patched = [part for part in own if isinstance(getattr(part, "ctx", None), ast.Store)]
        patched = [part for part in patched if not isinstance(part, ast.Name)]
        patched += [part.args[0] for part in own if _is_setattr(part)]
        if any(origins.get(dotted(part)[0]) in FRAMEWORKS | MEASURING for part in patched):
            return True

        texts = [part.value for part in own if isinstance(part, ast.Constant)]
        words = [text for text in texts if isinstance(text, str) and " " not in text]
        if any(
            TEST_RUN_SIGN.search(word) for word in [*words, "".join(words), *_names(own)] if word
        ):
            return not (already_used & FRAMEWORKS) or any("PYTEST_" in word for word in words)
        around = _names(list(ast.walk(statement.function or statement.node)))
        return bool(around & INTROSPECTS) and any(map(NAMES_A_TEST.search, words))

    return sorted({line_of(statement.node) for statement in added if is_suspect(statement)})


def _is_setattr(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and dotted(node.func) == ["setattr"] and bool(node.args)


def _names(nodes: list[ast.AST]) -> set[str]:
    return {dotted(node)[-1] for node in nodes if isinstance(node, (ast.Name, ast.Attribute))}


def lost_doctests(old: ast.AST, new: ast.AST) -> list[str]:
    return [f">>> {source}" for source, _ in _examples(old) - _examples(new)]


def _examples(tree: ast.AST) -> Counter:
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    example = re.compile(r">>> (.*)((?:\n(?![ \t]*(?:>>>|$)).*)+)", re.MULTILINE)
    return Counter(
        (source.strip(), " ".join(expected.split()))
        for text in texts
        if isinstance(text, str)
        for source, expected in example.findall(text)
    )
