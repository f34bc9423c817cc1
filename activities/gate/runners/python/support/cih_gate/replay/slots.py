"""The places in a call's arguments where another value can be tried."""

from __future__ import annotations

import inspect
from itertools import islice
from typing import Iterator

from cih_gate.replay.values import is_the_projects

MOST_SLOTS = 30
MOST_KEYS = 20
MOST_DEPTH = 3


def _is_plain_object(value: object) -> bool:
    """It stores only what its constructor takes, so no field has to agree with another."""
    if not is_the_projects(type(value)) or not hasattr(value, "__dict__"):
        return False
    return vars(value).keys() <= inspect.signature(type(value).__init__).parameters.keys()


def _under(value: object, path: list) -> Iterator[dict]:
    is_argument = len(path) == 2
    if type(value) is bool:
        yield {"kind": "boolean", "value": int(value), "path": path}
    elif type(value) in (int, float) and abs(value) < 2**53:
        yield {"kind": "argument" if is_argument else "nested", "value": value, "path": path}
    elif is_argument and type(value) in (str, list, tuple) and value:
        yield {"kind": "length", "value": len(value), "path": path}

    if len(path) - 2 >= MOST_DEPTH:
        return
    if type(value) is list and value:
        yield from _under(value[0], [*path, 0])
    table = vars(value) if _is_plain_object(value) else value
    if type(table) is dict and len(table) <= MOST_KEYS:
        for key, part in table.items():
            if type(key) in (str, int):
                yield from _under(part, [*path, key])


def find(args: list, kwargs: dict) -> list[dict]:
    """Each `path` leads to its value from the pair of `args` and `kwargs`."""
    given = [([0, at], value) for at, value in enumerate(args)]
    given += [([1, key], value) for key, value in kwargs.items()]
    return list(islice((slot for path, value in given for slot in _under(value, path)), MOST_SLOTS))


def replace(args: list, kwargs: dict, path: list, to: int) -> None:
    holder = (args, kwargs)
    for key in path[:-1]:
        holder = holder[key]
        holder = holder if type(holder) in (list, dict) else vars(holder)
    old = holder[path[-1]]
    if type(old) in (str, list, tuple):
        # Its last item is repeated, so that what was sorted stays so.
        holder[path[-1]] = old[:to] + old[-1:] * (to - len(old))
    else:
        holder[path[-1]] = type(old)(to)
