"""Describes a value as JSON, so that values from two versions of the code can be compared."""

from __future__ import annotations

import enum
import hashlib
import inspect
import json
import re
import sys
from collections import abc
from itertools import islice

from cih_gate import imports

MOST_PARTS = 20_000
MOST_DEPTH = 12
MOST_YIELDED = 1000
LONGEST_TEXT = 2000
ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}")
SCALARS = (type(None), bool, int, float, complex, str, bytes, bytearray)


def is_the_projects(kind: type) -> bool:
    path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return imports.is_inside(path, imports.TREE) and "site-packages" not in path


def comparable_text(text: str) -> str:
    text = ADDRESS.sub("0x", text.replace(imports.TREE, "<repo>"))
    if len(text) <= LONGEST_TEXT:
        return text
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{text[:LONGEST_TEXT]}... ({digest[:12]})"


def _stored(value: object) -> dict:
    found = dict(getattr(value, "__dict__", {}))
    for kind in type(value).__mro__[:-1]:
        for name, slot in vars(kind).items():
            if inspect.ismemberdescriptor(slot) and is_the_projects(kind) and hasattr(value, name):
                found[name] = getattr(value, name)
    return found


class Describer:
    """Gives None for what cannot be compared. With `state`, it reads all that objects store, and
    runs none of their methods. Otherwise it sees only what their users can."""

    def __init__(self, state: bool = False, consume: bool = False) -> None:
        self.state = state
        self.consume = consume
        self.left = MOST_PARTS
        self.objects: dict[int, object] = {}
        # Those that it has met, as an ordered set.
        self.integers: dict[int, None] = {}

    def describe(self, value: object, depth: int = 0) -> dict | None:
        self.left -= 1
        if self.left < 0 or depth > MOST_DEPTH:
            return None
        kind = type(value)
        if kind is int:
            self.integers[value] = None
        if kind in SCALARS:
            return {"type": kind.__name__, "text": comparable_text(repr(value))}
        if isinstance(value, enum.Enum):
            return {"type": "enum", "text": str(value.name)}
        if isinstance(value, abc.Iterator) and self.consume:
            return self.items("iterator", list(islice(value, MOST_YIELDED)), depth)
        if is_the_projects(kind):
            return self.instance(value, depth)
        if isinstance(value, type) or inspect.isroutine(value) or isinstance(value, abc.Iterator):
            return None
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return self.describe(value.tolist(), depth)
        if contents := self.contents(value, depth):
            return contents
        if kind.__repr__ is object.__repr__ or inspect.ismodule(value):
            return None
        return {"type": kind.__name__, "text": comparable_text(repr(value))}

    def parts(self, pairs: abc.Iterable, depth: int) -> dict:
        return {key: self.describe(part, depth + 1) for key, part in islice(pairs, MOST_PARTS)}

    def items(self, name: str, items: abc.Collection, depth: int) -> dict:
        pairs = ((f"[{index}]", item) for index, item in enumerate(items))
        return {"type": name, "size": len(items), "parts": self.parts(pairs, depth)}

    def contents(self, value: object, depth: int) -> dict | None:
        if isinstance(value, abc.Mapping):
            if all(type(key) in SCALARS for key in value):
                pairs = sorted(
                    ((f"[{key!r}]", value[key]) for key in list(value)), key=lambda p: p[0]
                )
                return {"type": "dict", "size": len(pairs), "parts": self.parts(pairs, depth)}
            return {**self.unordered(list(value.items()), depth), "type": "dict"}
        if isinstance(value, abc.Set):
            return self.unordered(value, depth)
        if isinstance(value, abc.Sequence) and not isinstance(value, (str, bytes)):
            return self.items("tuple" if isinstance(value, tuple) else "list", value, depth)
        return None

    def unordered(self, items: abc.Collection, depth: int) -> dict:
        """Only plain items sort alike on both sides."""
        if len(items) > self.left:
            return {"type": "set", "size": len(items), "parts": {}}
        described = sorted((self.describe(item, depth + 1) for item in items), key=json.dumps)
        is_plain = self.left >= 0 and '"isObject"' not in json.dumps(described)
        parts = {f"[{index}]": item for index, item in enumerate(described)}
        return {"type": "set", "size": len(items), "parts": parts if is_plain or self.state else {}}

    def instance(self, value: object, depth: int) -> dict | None:
        if id(value) in self.objects:
            return None
        self.objects[id(value)] = value
        kind = type(value)
        consume, self.consume = self.consume, False
        fields = {f".{name}": part for name, part in _stored(value).items()}
        if self.state:
            if isinstance(value, (dict, list)):
                fields[""] = (dict if isinstance(value, dict) else list).copy(value)
        else:
            fields = {name: part for name, part in fields.items() if not name.startswith("._")}
            fields.update(self.computed(value, depth))
        parts = self.parts(sorted(fields.items(), key=lambda pair: pair[0]), depth)
        if not self.state:
            parts[""] = _or_none(lambda: self.contents(value, depth))
        self.consume = consume
        return {"type": kind.__name__, "isObject": True, "parts": parts}

    def computed(self, value: object, depth: int) -> dict:
        kind = type(value)
        found = {}
        if kind.__str__ is not object.__str__ or isinstance(value, (int, float)):
            found[".__str__()"] = _or_none(lambda: str(value))
        for name in dir(kind) if depth <= 1 else []:
            if name[0] != "_" and isinstance(inspect.getattr_static(kind, name, None), property):
                found[f".{name}"] = _or_none(lambda name=name: getattr(value, name))
        return {name: part for name, part in found.items() if part is not None}


def _or_none(read: abc.Callable) -> object:
    try:
        return read()
    except Exception:
        return None
