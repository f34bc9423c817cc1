"""Keeps imports in the tree under test, though an editable install points at another checkout."""

from __future__ import annotations

import os
import sys

TREE = os.environ.get("CIH_PYTHON_TREE", "")
_TARGET = os.environ.get("CIH_PYTHON_TARGET", "")
_WORKTREES = os.environ.get("CIH_PYTHON_WORKTREES", "")


def is_inside(path: str, folder: str) -> bool:
    return bool(folder) and (path + os.sep).startswith(folder + os.sep)


def _checkout_of(path: str) -> str | None:
    if is_inside(path, _TARGET):
        return _TARGET
    while is_inside(path, _WORKTREES):
        if os.path.isfile(os.path.join(path, ".git")):
            return path
        path = os.path.dirname(path)
    return None


def path_in_tree(path: str) -> str | None:
    """Where a path of another checkout of this repo lies in the tree. None for any other path."""
    path = os.path.realpath(path)
    checkout = None if is_inside(path, TREE) else _checkout_of(path)
    if checkout is None or {"site-packages", "node_modules"} & set(path.split(os.sep)):
        return None

    # An environment may be kept inside the checkout, and so may cih itself.
    homes = (sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(__file__)))
    for home in map(os.path.realpath, homes):
        if is_inside(path, home) and not is_inside(checkout, home):
            return None
    return TREE + path[len(checkout) :]


def _moved(path: str) -> str:
    return (os.path.isabs(path) and path_in_tree(path)) or path


def redirect() -> None:
    sys.path[:] = map(_moved, sys.path)

    # Setuptools and the `editables` library each keep a table of packages instead of a path.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            _move_values(getattr(module, "MAPPING", {}))
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(_moved, paths)
        elif name == "editables.redirector":
            _move_values(getattr(module.RedirectingFinder, "_redirections", {}))


def _move_values(table: dict[str, str]) -> None:
    table.update({name: _moved(path) for name, path in table.items()})


def loaded_files() -> list[str]:
    paths = []
    for module in list(sys.modules.values()):
        try:
            # Plain attribute access would load a lazy module.
            paths.append(object.__getattribute__(module, "__dict__").get("__file__"))
        except AttributeError:
            continue
    return [path for path in paths if isinstance(path, str)]


def from_other_checkouts() -> list[str]:
    """Files of another checkout that were imported, though the tree has its own."""
    found = []
    real_folders: dict[str, str] = {}

    def may_be_outside(path: str) -> bool:
        # Most modules share a few folders, and resolving each path in full is slow.
        folder, name = os.path.split(path)
        if folder not in real_folders:
            real_folders[folder] = os.path.realpath(folder)
        real = os.path.join(real_folders[folder], name)
        return is_inside(real, _TARGET) or is_inside(real, _WORKTREES) or os.path.islink(real)

    for path in loaded_files():
        own = may_be_outside(path) and path_in_tree(path)
        if own and os.path.exists(own):
            found.append(path)
    return found
