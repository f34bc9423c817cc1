"""Makes recorded calls: `python -m cih_gate.replay.run PLAN`. Reports how each one ends."""

from __future__ import annotations

import base64
import contextlib
import dis
import inspect
import json
import os
import pickle
import random
import resource
import signal
import sys
import time
from collections import Counter
from itertools import islice
from typing import Callable, Iterator

from cih_gate import imports, run_log
from cih_gate.replay import django_settings, functions, slots
from cih_gate.replay.values import MOST_YIELDED, Describer, comparable_text

SECONDS_A_CALL = 10
SECONDS_A_VARIANT = 1
MOST_STOPS_A_FUNCTION = 3
MOST_MEMORY = 4 * 2**30
MOST_REPORTED_BYTES = 24 * 2**20

# The mocks and temporary folders that made these harmless in a test are gone.
EFFECTS = (
    *("socket.connect", "socket.bind", "socket.send", "socket.get", "sqlite3.connect", "shutil."),
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.kill"),
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.link", "os.symlink", "os.truncate"),
    *("os.ch", "os.utime", "os.setxattr", "os.removexattr", "signal.", "webbrowser.", "syslog."),
)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Stopped(BaseException):
    pass


class Guard:
    """Stops a call that takes too long or acts outside its process, even if it catches that."""

    def __init__(self) -> None:
        self.active = False
        self.why = ""
        sys.addaudithook(self.audit)
        signal.signal(signal.SIGALRM, lambda *_: self.stop("it takes too long"))

    def stop(self, why: str) -> None:
        if self.active:
            self.why = why
            raise Stopped

    def refuse_database(self) -> None:
        self.stop("it uses the database")
        raise ConnectionRefusedError

    def audit(self, event: str, args: tuple) -> None:
        if event.startswith(EFFECTS) or (event == "open" and args[2] & WRITING):
            self.stop("it writes files, starts programs or uses the network")

    @contextlib.contextmanager
    def watching(self, seconds: float) -> Iterator[None]:
        self.active = True
        signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)
        try:
            yield
        finally:
            self.active = False
            signal.setitimer(signal.ITIMER_REAL, 0)


def _raised(error: BaseException) -> dict:
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    by_raise = dis.opname[code.co_code[last.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
    in_source = imports.is_inside(code.co_filename, imports.TREE)
    return {
        "types": [kind.__name__ for kind in type(error).__mro__],
        "message": comparable_text(str(error)),
        "isDeliberate": by_raise and in_source and not isinstance(error, AssertionError),
    }


def _arguments(call: dict) -> tuple[list, dict]:
    return pickle.loads(base64.b64decode(call["data"]["pickle"]))


def _is_shared(result: object, call: dict, function: Callable) -> bool:
    """Whether the next caller gets the very same collection, as from a cache."""
    if "vary" in call or type(result) not in (list, dict, set):
        return False
    args, kwargs = _arguments(call)
    with contextlib.suppress(Exception):
        return function(*args, **kwargs) is result
    return False


class Replay:
    def __init__(self) -> None:
        self.guard = Guard()
        self.stops: Counter = Counter()
        self.containers: dict[tuple, list | dict] = {}

    def reuse_containers(self, call: dict, args: list) -> bool:
        """A caller may refill one list, which a cache keyed by identity gets wrong."""
        reused = False
        for index, value in enumerate(args):
            if type(value) in (list, dict) and sum(other is value for other in args) == 1:
                key = (call["path"], call["name"], index, type(value))
                reused = reused or key in self.containers
                args[index] = self.containers.setdefault(key, type(value)())
                args[index].clear()
                args[index].__init__(value)
        return reused

    def make(self, call: dict, function: Callable) -> dict:
        try:
            args, kwargs = _arguments(call)
        except Exception:
            return {"skipped": "its arguments cannot be rebuilt"}
        signature = inspect.signature(function)
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            return {"skipped": "its signature changed"}
        if "vary" in call:
            path = call["slots"][call["vary"]["slot"]]["path"]
            slots.replace(args, kwargs, path, call["vary"]["to"])

        outcome = {"parameters": list(signature.parameters)}
        outcome["reused"] = not call["holdsObjects"] and self.reuse_containers(call, args)
        named = {**dict(enumerate(args)), **kwargs}
        outcome["given"] = Describer(state=True).parts(named.items(), 0)
        dice = random.getstate()
        try:
            result = function(*args, **kwargs)
            if inspect.iscoroutine(result):
                import asyncio

                result = asyncio.run(result)
            if isinstance(result, Iterator):
                # Run here, so that what it raises counts as the call's.
                result = iter(list(islice(result, MOST_YIELDED)))
        except (MemoryError, RecursionError):
            return {"skipped": "it runs out of memory or stack"}
        except (Exception, SystemExit) as error:
            outcome["raised"] = _raised(error)
        else:
            outcome["result"] = Describer(consume=True).describe(result)
            outcome["isShared"] = _is_shared(result, call, function)
        if random.getstate() != dice:
            return {"skipped": "it draws random numbers"}
        return {**outcome, "arguments": Describer().parts(named.items(), 0)}

    def outcome_of(self, call: dict) -> dict:
        name = (call["path"], call["name"])
        if "vary" in call and self.stops[name] >= MOST_STOPS_A_FUNCTION:
            return {"skipped": "too many of its calls had to be stopped"}
        sys.path[:0] = [path for path in call["data"]["importPath"] if path not in sys.path]
        try:
            if call["data"].get("django"):
                django_settings.set_up(self.guard.refuse_database, **call["data"]["django"])
            function = functions.find(call["data"]["module"], call["name"])
        except (Exception, SystemExit):
            return {"skipped": "it cannot be imported on both sides"}
        self.guard.why = ""
        try:
            with self.guard.watching(SECONDS_A_VARIANT if "vary" in call else SECONDS_A_CALL):
                outcome = self.make(call, function)
        except BaseException:
            outcome = {"skipped": "its outcome cannot be read"}
        self.stops[name] += bool(self.guard.why)
        return {"skipped": self.guard.why} if self.guard.why else outcome


def main(plan: dict) -> None:
    report = run_log.writer(plan["log"])
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    replay = Replay()
    deadline = time.monotonic() + plan["seconds"]
    for index, call in enumerate(plan["calls"]):
        recorded = plan["recorded"][call["of"]]
        report("outcome", index=index, outcome=replay.outcome_of({**recorded, **call}))
        if time.monotonic() > deadline or os.path.getsize(plan["log"]) > MOST_REPORTED_BYTES:
            break


if __name__ == "__main__":
    with open(sys.argv.pop(), encoding="utf-8") as file:
        main(json.load(file))
    # A call may have left a thread running.
    os._exit(0)
