"""Analyzes code for the gate: `python -m cih_gate.analyze changes|mutants INPUT OUTPUT`."""

from __future__ import annotations

import ast
import json
import os
import re
import sys
from functools import lru_cache
from pathlib import Path

from cih_gate import imports, mutants, source_changes, suite_changes


def _parse(text: str | None) -> ast.AST:
    return ast.parse((text or "").lstrip("\ufeff"))


@lru_cache(maxsize=None)
def _words_in_imports() -> frozenset[str]:
    words: set[str] = set()
    for folder, folders, files in os.walk(imports.TREE):
        folders[:] = [
            f for f in folders if f[0] != "." and f not in ("node_modules", "site-packages")
        ]
        for path in (Path(folder, name) for name in files if name.endswith(".py")):
            text = path.read_text("utf-8", "replace") if path.is_file() else ""
            for line in re.findall(r"^[ \t]*(?:from|import) (?:[^\n(]*\([^)]*|.*)", text, re.M):
                words.update(re.findall(r"\w+", line))
    return frozenset(words)


def _analyze_one(revision: dict) -> dict:
    old, new = _parse(revision["before"]), _parse(revision["after"])
    added, deleted = source_changes.compare(old, new)
    analysis = {"path": revision["path"], "changedLines": [], "frameworkLines": []}

    old_lines = re.split(r"\r\n?|\n", revision["before"] or "")
    may_assert = revision["isTest"] or revision.get("besideTests")
    lines = suite_changes.lost_assertions(old, new, added) if may_assert else []
    lost = [old_lines[line - 1].strip() for line in lines]

    if not revision["isTest"]:
        return {
            **analysis,
            "changedLines": source_changes.changed_lines(new, added, deleted),
            "frameworkLines": source_changes.framework_lines(old, new, added),
            "lostAssertions": lost + source_changes.lost_doctests(old, new),
            "onlyAdds": False,
            "affectsOtherFiles": suite_changes.patches_at_import(new, added),
        }

    only_adds = suite_changes.only_adds(old, new)
    is_shared = not only_adds and Path(revision["path"]).stem in _words_in_imports()
    return {
        **analysis,
        "lostAssertions": lost,
        "onlyAdds": only_adds,
        "affectsOtherFiles": is_shared or suite_changes.affects_other_files(new, added),
    }


def analyze_changes(revisions: list[dict]) -> list[dict]:
    analyses = []
    for revision in revisions:
        try:
            analyses.append(_analyze_one(revision))
        except (SyntaxError, ValueError, RecursionError):
            # The gate assumes the worst of a file that has no analysis.
            continue
    return analyses


def list_mutants(lines: dict[str, list[int]]) -> list[dict]:
    return [
        {"path": path, "line": fault.line, "index": index, "description": fault.description}
        for path, wanted in lines.items()
        for index, fault in enumerate(
            mutants.faults(ast.parse(Path(imports.TREE, path).read_bytes()))
        )
        if fault.line in wanted
    ]


if __name__ == "__main__":
    command, source, destination = sys.argv[1:]
    result = {"changes": analyze_changes, "mutants": list_mutants}[command](
        json.loads(Path(source).read_bytes())
    )
    Path(destination).write_text(json.dumps(result))
