"""Builds an environment on top of the user's, which is only read.

Usage: `python overlay.py create|finish FOLDER`, with JSON on stdin.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import venv
from importlib import metadata, util
from pathlib import Path


def _site_packages(folder: Path) -> Path:
    return next(folder.glob("lib/*/site-packages"))


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _by_name(folders: list[str]) -> dict[str, metadata.Distribution]:
    found = reversed(list(metadata.distributions(path=folders)))
    return {_normalized(each.metadata["Name"] or ""): each for each in found}


def _site_folders() -> list[str]:
    return [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]


def create(folder: Path, request: dict) -> None:
    """Pip counts the user's packages as installed, and removes none that is outside its prefix."""
    venv.create(folder, symlinks=True)
    if request["needsPip"] and not util.find_spec("pip"):
        if not util.find_spec("ensurepip"):
            sys.exit(f"{sys.executable} has neither pip nor ensurepip; install pip for it.")
        subprocess.run([folder / "bin" / "python", "-BIm", "ensurepip"], check=True)
    lines = [f"import site; site.addsitedir({path!a})\n" for path in _site_folders()]
    (_site_packages(folder) / "users-packages.pth").write_text("".join(lines))


def _needs(distribution: metadata.Distribution) -> set[str]:
    plain = [line for line in distribution.requires or [] if not re.search(r";.*\bextra\b", line)]
    return {_normalized(re.match(r"[\w.-]*", line)[0]) for line in plain}


def _modules(distribution: metadata.Distribution) -> set[str]:
    names = {file.parts[0].partition(".")[0] for file in distribution.files or []}
    names.update((distribution.read_text("top_level.txt") or "").split())
    return {name for name in names if name.isidentifier() and name != "__pycache__"}


def _is_this_project(distribution: metadata.Distribution) -> bool:
    """Its metadata still lists what it needed when it was installed."""
    return '"dir_info"' in (distribution.read_text("direct_url.json") or "")


def finish(folder: Path, request: dict) -> None:
    """Hides the packages that were dropped, with those that came only for their sake."""
    own = _site_packages(folder)
    installed = _by_name(_site_folders())
    # Tests add the user's packages themselves, each from its own checkout's environment.
    (own / "users-packages.pth").unlink()
    needs = {name: _needs(each) for name, each in installed.items() if not _is_this_project(each)}
    kept = {*request["kept"], "pytest", "pip"}

    hidden: set[str] = set()
    pending = [name for name in request["dropped"] if name in installed]
    while pending:
        name = pending.pop()
        if name not in hidden | kept:
            hidden.add(name)
            below = needs.get(name, set()) & set(installed)
            pending += [each for each in below if installed[each].read_text("REQUESTED") is None]

    needed = {}
    while wanted := {name: by for by in sorted(set(needs) - hidden) for name in needs[by] & hidden}:
        hidden -= set(wanted)
        needed.update({name: by for name, by in wanted.items() if name in request["dropped"]})

    modules = {module for name in hidden for module in _modules(installed[name])}
    for name in set(installed) - hidden if modules else []:
        modules -= _modules(installed[name])
    names = [installed[name].metadata["Name"] for name in hidden]
    (folder / "hidden").write_text(" ".join(modules) + "\n" + " ".join(names))

    added = {name: each.version for name, each in _by_name([str(own)]).items()}
    for seeded in {"pip", "setuptools"} - set(request["kept"]):
        added.pop(seeded, None)
    print(json.dumps({"added": added, "hidden": sorted(hidden), "needed": needed}))


if __name__ == "__main__":
    {"create": create, "finish": finish}[sys.argv[1]](Path(sys.argv[2]), json.load(sys.stdin))
