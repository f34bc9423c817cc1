"""Wraps methods of unittest and Django."""

from __future__ import annotations

import functools
from typing import Callable


def around(owner: object, name: str, wrapper: Callable) -> None:
    """The wrapper gets the original, and then the call's arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: object, **named: object) -> object:
        return wrapper(original, *args, **named)

    setattr(owner, name, wrapped)
