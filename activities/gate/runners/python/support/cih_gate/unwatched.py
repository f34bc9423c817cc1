"""Finds watched code that may have run without its probes."""

from __future__ import annotations

import sys

from cih_gate import imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cih_gate.probes import Probes


def report_other_loaders(probes: Probes) -> None:
    """An import hook such as typeguard's or beartype's compiles modules in its own way."""
    for file in map(probes.chosen, imports.loaded_files()):
        if file and file not in probes.compiled:
            probes.report("unwatched", path=file, lines=None, why="import-hook")


def report_source_readers(probes: Probes) -> None:
    """TorchScript, Triton, Taichi and `@typechecked` run a function from its source text."""
    import functools
    import inspect

    read = inspect.getsourcelines

    @functools.wraps(read)
    def getsourcelines(object: object) -> tuple[list[str], int]:
        lines, start = read(object)
        reader = sys._getframe(1)
        while reader.f_back and reader.f_globals is vars(inspect):
            reader = reader.f_back
        # A test, or pytest itself, only looks at the text.
        name = str(reader.f_globals.get("__name__"))
        if "@pytest_ar" in reader.f_globals or name.startswith("_pytest."):
            return lines, start

        file = probes.chosen(inspect.getsourcefile(inspect.unwrap(object)))
        if file:
            span = [start, start + len(lines) - 1] if start else None
            probes.report("unwatched", path=file, lines=span, why="source-read")
        return lines, start

    inspect.getsourcelines = getsourcelines
