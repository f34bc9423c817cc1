"""Line coverage and mutants, put into chosen modules as they are compiled.

Unlike a tracer, this costs nothing in other code and leaves pytest-cov and debuggers alone. The
files on disk stay as they are, so a test that reads source text learns nothing of a mutant.
"""

from __future__ import annotations

import builtins
import json
import os
import sys
from types import FrameType

from cih_gate import imports, run_log

CURRENT_TEST = "CIH_PYTHON_TEST"
TESTS_PER_LINE = 25

# Each of these compiles source through its global name `compile`.
COMPILERS = ("_frozen_importlib_external", "runpy", "_pytest.assertion.rewrite")

_probes: Probes | None = None


class Probes:
    def __init__(self, plan: dict) -> None:
        self.watch = plan["watch"]
        self.mutant = plan["mutant"]
        self.names_tests = not plan["survey"]
        self.report = run_log.writer(plan["log"])
        self.test = os.environ.get(CURRENT_TEST, "")
        self.seen: set[str] = set()
        self.counts: dict[str, int] = {}
        self.files = {*self.watch, *([self.mutant["path"]] if self.mutant else [])}
        self.names = {os.path.basename(file) for file in self.files}

    def hit(self, probe: str) -> bool:
        self.seen.add(probe)
        self.counts[probe] = self.counts.get(probe, 0) + 1
        when, line, file = probe.split(":", 2)
        by_test = when == "call" or sys._getframe(1).f_globals.get("__name__") == "__main__"
        try:
            self.report("ran", file=file, line=int(line), test=self.test if by_test else "")
        except (OSError, RecursionError):
            # The test has used up its descriptors or its stack, which must not fail it here.
            self.seen.discard(probe)
        return True

    def attribute_to(self, test: str) -> None:
        if not self.names_tests:
            return
        self.test = os.environ[CURRENT_TEST] = test
        if test:
            self.seen -= {probe for probe in self.seen if self.counts[probe] < TESTS_PER_LINE}

    def chosen(self, filename: object) -> str | None:
        if not isinstance(filename, (str, os.PathLike)):
            return None
        if os.path.basename(filename) not in self.names:
            return None
        file = os.path.relpath(os.path.realpath(filename), imports.TREE)
        return file if file in self.files else None

    def rewrite(self, source: object, filename: str, file: str) -> object:
        import ast

        from cih_gate import instrument, mutants

        tree = source if isinstance(source, ast.AST) else ast.parse(source, filename)
        if self.mutant and self.mutant["path"] == file:
            mutants.apply(tree, self.mutant["index"])
        prober = instrument.Prober(file, self.watch.get(file, []))
        prober.visit(tree)
        self.report("probed", file=file, lines=sorted(prober.probed_lines))
        return tree

    def compile(self, source: object, filename: str, mode: str, *rest: int, **named: int) -> object:
        file = self.chosen(filename) if mode == "exec" else None
        if file:
            source = self.rewrite(source, filename, file)
        if not rest:
            named.setdefault("dont_inherit", True)
        return compile(source, filename, mode, *rest, **named)

    def run_script(self, frame: FrameType, event: str, _: object) -> None:
        """A script is compiled out of our reach, so its rewritten form runs instead."""
        if frame.f_globals.get("__name__") != "__main__":
            return
        sys.settrace(None)
        filename = frame.f_code.co_filename
        with open(filename, "rb") as file:
            code = self.compile(file.read(), filename, "exec")
        sys.call_tracing(exec, (code, frame.f_globals))
        raise SystemExit


def install(plan_path: str) -> None:
    global _probes
    import runpy  # noqa: F401

    with open(plan_path, encoding="utf-8") as file:
        _probes = Probes(json.load(file))
    builtins.__cih_seen__ = _probes.seen
    builtins.__cih_hit__ = _probes.hit
    patch_compilers()
    if _probes.chosen(getattr(sys, "argv", [""])[0]):
        sys.settrace(_probes.run_script)


def patch_compilers() -> None:
    for name in COMPILERS:
        if _probes and name in sys.modules:
            sys.modules[name].compile = _probes.compile


def are_installed() -> bool:
    return _probes is not None


def is_mutated(filename: str) -> bool:
    return bool(_probes and _probes.mutant and _probes.chosen(filename) == _probes.mutant["path"])


def attribute_to(test: str) -> None:
    if _probes:
        _probes.attribute_to(test)
