"""Plays every role for the benchmarks: agent.py SECONDS TEAMS ROUNDS EVERY FLAWLESS.

Each of the project's modules holds a number, and each charter raises one of them by one. So the
project stays the same size however long the run is, and the agent needs no memory.
"""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path

SECONDS = float(sys.argv[1])
TEAMS, ROUNDS, EVERY, FLAWLESS = map(int, sys.argv[2:])
LOG = os.environ["BENCH_LOG"]
ROLE = os.environ["CIH_ROLE"]
FACTS = json.loads(Path(os.environ["CIH_INPUT_FILE"]).read_text())


def note(word: str) -> None:
    team = FACTS.get("charter", {}).get("id", "audit")
    with open(LOG, "a") as log:
        log.write(f"{word} {FACTS['iteration']}/{team}/{ROLE}/{FACTS['attempt']}\n")


def level(module: str) -> int:
    return int(Path(f"{module}.py").read_text().split()[-1])


def audit() -> dict[str, object]:
    scores = {"value": 0.9, "confidence": 0.9, "effort": 0.1, "risk": 0.1}
    if FACTS["iteration"] % EVERY:
        trifle = {"title": f"Trifle {FACTS['iteration']}", "scope": "m0", "rationale": "Taste."}
        return {"opportunities": [{**trifle, **scores, "value": 0.1}], "charters": []}

    due = [f"m{n}" for n in range(TEAMS) if level(f"m{n}") < ROUNDS]
    opportunities = [
        {"title": f"Raise {m} to {level(m) + 1}", "scope": m, "rationale": "It is low.", **scores}
        for m in due
    ]
    charters = [
        {
            "id": m,
            "goal": f"Raise {m} to {level(m) + 1}",
            "opportunity_index": index,
            "impact_manifest": {"intended_files": [f"{m}.py"]},
        }
        for index, m in enumerate(due)
    ]
    return {"opportunities": opportunities, "charters": charters}


def execute() -> dict[str, object]:
    module, wanted = FACTS["charter"]["id"], FACTS["charter"]["goal"].split()[-1]
    Path(f"{module}.py").write_text(f"def level():\n    return {wanted}\n")
    # The second team forgets its test at first, so that a refusal is part of the run.
    if FLAWLESS or module != "m1" or FACTS["attempt"] > 1:
        test = f"import {module}\n\n\ndef test_level():\n    assert {module}.level() >= {wanted}\n"
        Path(f"tests/test_{module}.py").write_text(test)
    return {"summary": f"Raised {module}."}


def answer() -> dict[str, object]:
    if ROLE == "high-planner":
        return audit()
    if ROLE == "executor":
        return execute()
    if ROLE == "planner":
        return {"tasks": [{"title": "Raise it"}]}
    accepted = [flag["id"] for flag in FACTS.get("flags", [])]
    return {"approved": True, "feedback": "", "reasons": [], "accepted_flags": accepted}


note("start")
result = answer()
time.sleep(SECONDS)
print(json.dumps({**result, "cost_usd": 0.01}), flush=True)
note("end")
