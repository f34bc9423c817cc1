"""What the gate asks of one run of the tests, and how the run names its files and tests."""

from __future__ import annotations

import json
import os
import re

from cih_gate import imports, probes, run_log

PLAN = "CIH_PYTHON_PLAN"
CURRENT_UNITTEST = "CIH_UNITTEST_CURRENT"
ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}")
LONGEST_MESSAGE = 2000


def read_plan() -> dict | None:
    if PLAN not in os.environ:
        return None
    with open(os.environ[PLAN], encoding="utf-8") as file:
        plan = json.load(file)
    if plan["seeded"] and plan["serial"]:
        # The tests' own subprocesses get random seeds, as they would without the gate.
        os.environ.pop("PYTHONHASHSEED", None)
    return plan


class Session:
    def __init__(self, plan: dict) -> None:
        self.plan = plan
        self.report = run_log.writer(plan["log"])
        self.files = None if plan["files"] is None else set(plan["files"])
        self.ids = None if plan["ids"] is None else set(plan["ids"])
        self.paths: dict[os.PathLike | str, tuple[str, str]] = {}

    def locate(self, path: os.PathLike | str) -> tuple[str, str]:
        """The path from the top of the repo, and from the target's folder."""
        if path not in self.paths:
            file = os.path.relpath(path, imports.TREE)
            self.paths[path] = (
                "" if file == "." else file,
                os.path.relpath(path, self.plan["target"]),
            )
        return self.paths[path]

    def normalize(self, text: str) -> str:
        return text.replace(imports.TREE, "<repo>").replace(self.plan["scratch"], "<scratch>")

    def id_in(self, path: os.PathLike | str, name: str) -> str:
        return f"{self.locate(path)[1]}::{ADDRESS.sub('0x', self.normalize(name))}"

    def wants(self, file: str, id: str) -> bool:
        return (self.files is None or file in self.files) and (self.ids is None or id in self.ids)

    def report_imports(self) -> None:
        self.report("outside-imports", paths=imports.from_other_checkouts()[:5])
        probes.finish()
