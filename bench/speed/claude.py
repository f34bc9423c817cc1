"""Stands in for `claude` under the Python original: claude.py SECONDS TEAMS WORKTREES ARGUMENTS...

It makes the same changes as bench/agent.py, as the red and green commits that the original wants.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from pathlib import Path

BEGAN = time.monotonic()
SECONDS, TEAMS, WORKTREES = float(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
WANTED = json.loads(sys.argv[sys.argv.index("--json-schema") + 1])["required"]
FACTS = json.loads(sys.argv[-1])


def audit() -> dict[str, object]:
    scores = {"value": 0.9, "confidence": 0.9, "effort": 0.1, "risk": 0.1}
    modules = [f"m{n}" for n in range(TEAMS)]
    return {
        "opportunities": [
            {"title": f"Raise {m} to 1", "scope": m, "rationale": "It is low.", **scores}
            for m in modules
        ],
        "charters": [{"id": m, "goal": f"Raise {m} to 1"} for m in modules],
    }


def commit(worktree: Path, path: str, text: str) -> str:
    (worktree / path).write_text(text)
    for arguments in (["add", path], ["commit", "-qm", f"Write {path}"]):
        subprocess.run(["git", *arguments], cwd=worktree, check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=worktree, text=True).strip()


def execute() -> dict[str, object]:
    module = FACTS["charter"]["id"]
    worktree = next(WORKTREES.glob(f"*/iter-001/{module}"))
    path = f"tests/test_{module}.py"
    test = f"import {module}\n\n\ndef test_level():\n    assert {module}.level() >= 1\n"
    work = {
        "task": "Raise it",
        "red_sha": commit(worktree, path, test),
        "green_sha": commit(worktree, f"{module}.py", "def level():\n    return 1\n"),
        "test_command": ["python", "-m", "pytest", "-q", "-k", "test_level"],
        "declared_test_paths": [path],
    }
    return {"commits": [work]}


def answer() -> dict[str, object]:
    if "charters" in WANTED:
        return audit()
    if "commits" in WANTED:
        return execute()
    return {"tasks": [{"title": "Raise it"}], "approved": True, "feedback": "", "reasons": []}


with open(os.environ["BENCH_LOG"], "a") as log:
    log.write("start call\n")
result = answer()
time.sleep(max(0, BEGAN + SECONDS - time.monotonic()))
print(json.dumps({"structured_output": result}))
