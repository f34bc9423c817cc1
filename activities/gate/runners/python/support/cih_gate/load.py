"""Imports one file, under the name that the packages around it give it."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path


def load(file: Path) -> None:
    top = file.parent
    while (top / "__init__.py").exists():
        top = top.parent
    sys.path.insert(0, str(top))
    parts = file.relative_to(top).with_suffix("").parts
    module = importlib.import_module(".".join(parts[:-1] if parts[-1] == "__init__" else parts))
    if not os.path.samefile(module.__file__, file):
        sys.exit(f"{module.__name__} is the name of another module")


if __name__ == "__main__":
    load(Path(sys.argv[1]))
