"""Python runs this at start-up, so it reaches xdist workers and the tests' own subprocesses."""

import os
import sys


def _run_shadowed_sitecustomize() -> None:
    from importlib.machinery import PathFinder

    here = os.path.dirname(os.path.abspath(__file__))
    others = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader and not os.path.isdir(os.path.dirname(spec.origin) + "/cih_gate"):
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if sys.version_info >= (3, 8) and "CIH_PYTHON_TREE" in os.environ:
    from cih_gate import imports

    imports.redirect()
    if os.environ.get("CIH_PYTHON_PACKAGES"):
        from cih_gate import packages

        packages.activate(os.environ["CIH_PYTHON_PACKAGES"])
    if os.environ.get("CIH_PYTHON_CALLS"):
        from cih_gate.replay import record

        record.install(os.environ["CIH_PYTHON_CALLS"])
    if os.environ.get("CIH_PYTHON_PROBES"):
        from cih_gate import probes

        probes.install(os.environ["CIH_PYTHON_PROBES"])
    if os.environ.get("CIH_PYTHON_PLAN") and os.environ.get("CIH_PYTHON_UNITTEST"):
        from cih_gate.for_unittest import hooks

        hooks.install()

_run_shadowed_sitecustomize()
