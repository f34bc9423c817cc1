"""Coverage and mutants, put into chosen modules as they are compiled.

Unlike a tracer, this costs nothing in other code and leaves pytest-cov and debuggers alone. The
files on disk stay as they are, so a test that reads source text learns nothing of a mutant.
"""

from __future__ import annotations

import builtins
import json
import os
import sys
from types import FrameType, TracebackType

from cih_gate import imports, run_log
from cih_gate.hits import Hits

ACTIVE_MUTANT = "CIH_PYTHON_MUTANT"

# Each of these compiles source through its global name `compile`.
COMPILERS = ("_frozen_importlib_external", "runpy")

_probes: Probes | None = None


class Probes:
    def __init__(self, plan: dict) -> None:
        self.watch = plan["watch"]
        self.mutants = plan["mutants"]
        self.survey = plan["survey"]
        self.report = run_log.writer(plan["log"])
        self.hits = Hits(self.report)
        self.files = {*self.watch, *self.mutants}
        self.names = {os.path.basename(file) for file in self.files}
        self.compiled: set[str] = set()

    def chosen(self, filename: object) -> str | None:
        if not isinstance(filename, (str, os.PathLike)):
            return None
        if os.path.basename(filename) not in self.names:
            return None
        file = os.path.relpath(os.path.realpath(filename), imports.TREE)
        return file if file in self.files else None

    def rewrite(self, source: object, filename: str, file: str) -> object:
        import ast

        from cih_gate import instrument

        tree = source if isinstance(source, ast.AST) else ast.parse(source, filename)
        if file in self.mutants:
            from cih_gate import mutants

            mutants.apply(tree, file, self.mutants[file])
        prober = instrument.Prober(file, self.watch.get(file, []), branches=not self.survey)
        prober.visit(tree)
        self.compiled.add(file)
        self.report("probed", file=file, lines=sorted(prober.lines), parts=prober.parts)
        for node in prober.left_alone:
            lines = [node.lineno, node.end_lineno]
            self.report("unwatched", path=file, lines=lines, why="compiled-elsewhere")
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
    import atexit
    import runpy  # noqa: F401

    from cih_gate import unwatched

    with open(plan_path, encoding="utf-8") as file:
        _probes = Probes(json.load(file))
    activate(os.environ.get(ACTIVE_MUTANT, ""))
    for name in COMPILERS:
        sys.modules[name].compile = _probes.compile
    atexit.register(unwatched.report_other_loaders, _probes)
    if _probes.chosen(getattr(sys, "argv", [""])[0]):
        sys.settrace(_probes.run_script)


def extend_to_pytest() -> None:
    """Pytest compiles tests and plugins itself, and was not loaded yet when Python started."""
    if not _probes:
        return
    from _pytest.assertion import rewrite

    rewrite_asserts = rewrite.rewrite_asserts

    def after_probes(tree: object, source: bytes, path: str | None = None, *rest: object) -> None:
        file = _probes.chosen(path)
        if file:
            _probes.rewrite(tree, path, file)
        rewrite_asserts(tree, source, path, *rest)

    rewrite.rewrite_asserts = after_probes
    extend_to_tests()


def extend_to_tests() -> None:
    """For the process that runs the tests."""
    if _probes:
        from cih_gate import unwatched

        unwatched.report_source_readers(_probes)
        _extend_to_subprocesses()


def _extend_to_subprocesses() -> None:
    """A test that gives a subprocess its own PYTHONPATH would start it without the probes."""
    import functools
    import subprocess

    start = subprocess.Popen.__init__
    support = os.path.dirname(os.path.dirname(__file__))

    @functools.wraps(start)
    def __init__(self: subprocess.Popen, *args: object, **named: object) -> None:
        env = named.get("env") or {}
        if "PYTHONPATH" in env and support not in str(env["PYTHONPATH"]):
            ours = {name: value for name, value in os.environ.items() if "CIH_PYTHON_" in name}
            path = f"{support}{os.pathsep}{env['PYTHONPATH']}" if env["PYTHONPATH"] else support
            named["env"] = {**env, **ours, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        start(self, *args, **named)

    subprocess.Popen.__init__ = __init__


def finish() -> None:
    """An xdist worker, or a pytest that is killed for a stray thread, never gets to `atexit`."""
    if _probes:
        from cih_gate import unwatched

        unwatched.report_other_loaders(_probes)


def are_installed() -> bool:
    return _probes is not None


def has_compiled_any() -> bool:
    return bool(_probes and _probes.compiled)


def activate(mutant: str) -> None:
    """Switches one mutant on, as `index:path`, here and in subprocesses."""
    builtins.__cih_mutant__ = os.environ[ACTIVE_MUTANT] = mutant


def is_from_mutated_file(trace: TracebackType | None) -> bool:
    """The source's own `assert` fails with no help from the test."""
    while trace and trace.tb_next:
        trace = trace.tb_next
    file = _probes and trace and _probes.chosen(trace.tb_frame.f_code.co_filename)
    return bool(file) and file == builtins.__cih_mutant__.partition(":")[2]


def attribute_to(test: str) -> None:
    if _probes and not _probes.survey:
        _probes.hits.attribute_to(test)
