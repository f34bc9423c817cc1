"""Records the arguments of changed functions, and of the outermost calls that lead to them."""

from __future__ import annotations

import base64
import hashlib
import inspect
import io
import json
import os
import pickle
import sys
from collections import Counter
from types import CodeType, FrameType
from typing import NamedTuple

from cih_gate import imports, run_log
from cih_gate.replay import django_settings, functions, slots, values
from cih_gate.session import CURRENT_UNITTEST

MOST_BYTES_A_CALL = 2**20
MOST_BYTES = 8 * 2**20
MOST_CALLS_A_FUNCTION = 60
MOST_HELD = 6
# Watching slows a program severalfold, so the rest of a long one goes unwatched.
MOST_EVENTS = 5_000_000
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Code(NamedTuple):
    path: str
    # The function that it is, or is a part of; empty at the top of a module.
    name: str
    is_function: bool
    is_target: bool


class NotRecorded(Exception):
    pass


class Buffer(io.BytesIO):
    def write(self, data: bytes) -> int:
        if self.tell() + len(data) > MOST_BYTES_A_CALL:
            raise NotRecorded("its arguments are too large")
        return super().write(data)


class Pickler(pickle.Pickler):
    holds_objects = False

    def reducer_override(self, value: object) -> object:
        self.holds_objects = self.holds_objects or values.is_the_projects(type(value))
        return NotImplemented


def _is_starting(frame: FrameType) -> bool:
    """A generator is called again each time that it resumes."""
    if not frame.f_code.co_flags & RESUMABLE or frame.f_lasti < 0:
        return True
    return sys.version_info >= (3, 11) and frame.f_code.co_code[frame.f_lasti + 1] & 3 == 0


def _arguments(frame: FrameType, name: str) -> tuple[list, dict]:
    """Those that have their default are left out, so that each side uses its own."""
    function = inspect.unwrap(functions.find(frame.f_globals["__name__"], name))
    if getattr(function, "__code__", None) is not frame.f_code:
        raise NotRecorded("it cannot be called by its name")
    parameters = inspect.signature(function).parameters.values()
    given = frame.f_locals
    has_rest = any(each.kind is each.VAR_POSITIONAL and given[each.name] for each in parameters)
    args, kwargs = [], {}
    for each in parameters:
        value = given[each.name]
        if each.kind is each.VAR_POSITIONAL:
            args.extend(value)
        elif each.kind is each.VAR_KEYWORD:
            kwargs.update(value)
        elif each.kind is each.POSITIONAL_ONLY or (
            each.kind is not each.KEYWORD_ONLY and (has_rest or each.default is each.empty)
        ):
            args.append(value)
        elif value is not each.default:
            kwargs[each.name] = value
    return args, kwargs


class CallRecorder:
    def __init__(self, plan: dict) -> None:
        self.report = run_log.writer(plan["log"])
        self.sources = {os.path.join(imports.TREE, path): path for path in plan["sources"]}
        self.changed = {(each["path"], each["name"]) for each in plan["functions"]}
        # Code that names one of these counts too: it may return a changed generator unstarted.
        self.names = {*plan["constants"], *(name for _, name in self.changed)}
        self.codes: dict[int, tuple[CodeType, Code | None]] = {}
        self.calls: Counter = Counter()
        self.recorded: Counter = Counter()
        self.seen: set[str] = set()
        self.events = self.size = 0
        self.outermost: FrameType | None = None
        # Its call, which is kept only if it reaches changed code.
        self.pending: dict | None = None

    def start_with_the_source(self, event: str, args: tuple) -> None:
        if event == "exec" and self.events == 0 and self.path_of(args[0]):
            self.events = 1
            sys.setprofile(self.on_event)

    def path_of(self, code: object) -> str | None:
        return self.sources.get(os.path.normpath(getattr(code, "co_filename", "")))

    def code_of(self, frame: FrameType) -> Code | None:
        code = frame.f_code
        if id(code) not in self.codes:
            found = None
            path = self.path_of(code)
            if path and frame.f_globals.get("__name__") != "__main__":
                line = code.co_firstlineno if code.co_name != "<module>" else 0
                spans = functions.spans_in(code.co_filename)
                first, _, name = next((s for s in spans if s.first <= line <= s.last), (0, 0, ""))
                is_function = first == line and name.rpartition(".")[2] == code.co_name
                reads = name and not self.names.isdisjoint(code.co_names)
                found = Code(path, name, is_function, bool(reads) or (path, name) in self.changed)
            self.codes[id(code)] = (code, found)
        return self.codes[id(code)][1]

    def on_event(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            self.events += 1
            try:
                code = self.code_of(frame)
                if code:
                    self.on_call(frame, code)
            except Exception:
                # A test may have used up its stack, or replaced what this needs.
                pass
            if self.events > MOST_EVENTS or self.size > MOST_BYTES:
                sys.setprofile(None)
        elif frame is self.outermost and event == "return":
            self.outermost = self.pending = None

    def on_call(self, frame: FrameType, code: Code) -> None:
        if code.is_function and self.outermost is None:
            self.outermost = frame
            self.pending = self.capture(frame, code)
        elif code.is_function and code.is_target:
            self.keep(self.capture(frame, code))
        if code.is_target and self.pending:
            self.keep(self.pending)
            self.pending = None

    def capture(self, frame: FrameType, code: Code) -> dict | None:
        """Takes each test's first calls and ever fewer of the rest, for a varied sample."""
        function = code[:2]
        if self.recorded[function] >= MOST_CALLS_A_FUNCTION or not _is_starting(frame):
            return None
        key = (function, os.environ.get("PYTEST_CURRENT_TEST") or os.environ.get(CURRENT_UNITTEST))
        number = self.calls[key] = self.calls[key] + 1
        if number > 16 and number & (number - 1):
            return None

        call = {"path": code.path, "name": code.name}
        try:
            args, kwargs = _arguments(frame, code.name)
            pickler = Pickler(buffer := Buffer(), 4)
            pickler.dump((args, kwargs))
            describer = values.Describer(state=True)
            state = json.dumps([function, describer.describe((args, kwargs))])
            found = slots.find(args, kwargs)
        except NotRecorded as why:
            return {**call, "skipped": str(why)}
        except Exception:
            return {**call, "skipped": "its arguments cannot be pickled"}
        return {
            **call,
            "id": hashlib.sha256(state.encode()).hexdigest(),
            "caller": self.caller_of(frame, code),
            "holdsObjects": pickler.holds_objects,
            "slots": found,
            "held": list(describer.integers)[:MOST_HELD],
            "data": {
                "module": frame.f_globals["__name__"],
                "importPath": [path for path in sys.path if imports.is_inside(path, imports.TREE)],
                "django": django_settings.in_use(),
                "pickle": base64.b64encode(buffer.getvalue()).decode(),
            },
        }

    def caller_of(self, frame: FrameType, code: Code) -> str:
        if frame is self.outermost and not code.name.rpartition(".")[2].startswith("_"):
            return "test"
        is_resumable = frame.f_code.co_flags & RESUMABLE and not code.name.endswith("__")
        while frame := frame.f_back:
            caller = self.code_of(frame)
            if caller and caller[:2] != code[:2]:
                return "changed" if caller[:2] in self.changed else "unchanged"
        # A private generator starts in a test's frame, whoever called it.
        return "changed" if is_resumable else "test"

    def keep(self, call: dict | None) -> None:
        key = call and (json.dumps(call) if "skipped" in call else call["id"] + call["caller"])
        if key and key not in self.seen:
            self.seen.add(key)
            self.recorded[call["path"], call["name"]] += 1
            self.size += len(call.get("data", {}).get("pickle", ""))
            self.report("call", **call)


def install(plan_path: str) -> None:
    with open(plan_path, encoding="utf-8") as file:
        sys.addaudithook(CallRecorder(json.load(file)).start_with_the_source)
