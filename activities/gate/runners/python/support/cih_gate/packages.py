"""Puts the packages that cih installed for a commit before the user's, and hides dropped ones."""

from __future__ import annotations

import os
import site
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Iterator

SITE_FOLDERS = ("site-packages", "dist-packages")


def activate(folder: str) -> None:
    own = os.path.join(folder, "lib", "python{}.{}".format(*sys.version_info), "site-packages")
    if not os.path.isdir(own):
        return
    users = [at for at, path in enumerate(sys.path) if path.endswith(SITE_FOLDERS)]
    sys.path.insert(users[0] if users else len(sys.path), own)
    site.addsitedir(own)

    with open(os.path.join(folder, "hidden"), encoding="utf-8") as file:
        modules, distributions = (set(line.split()) for line in file.read().split("\n"))
    if distributions:
        _hide(modules, distributions)


def _hide(modules: set[str], distributions: set[str]) -> None:
    find_spec, find_distributions = PathFinder.find_spec, PathFinder.find_distributions

    def visible_spec(
        _: type, name: str, path: list | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name in modules and path is None:
            # The tree may now have a module of that name itself.
            path = [entry for entry in sys.path if not entry.endswith(SITE_FOLDERS)]
        return find_spec(name, path, target)

    def visible_distributions(*args: object, **named: object) -> Iterator:
        found = find_distributions(*args, **named)
        return (each for each in found if each.metadata["Name"] not in distributions)

    PathFinder.find_spec = classmethod(visible_spec)
    PathFinder.find_distributions = staticmethod(visible_distributions)
