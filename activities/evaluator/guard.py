"""Runs an evaluator's script, and reports what the candidate did to it from inside.

Usage: guard.py FOLDER STAGE SCRIPT [ARGUMENT ...]. In FOLDER, `candidate` lists the candidate's
files, one a line. `report` gets the files here that the candidate opened while it was checked,
and then `passed`, unless the script failed or the candidate ended it. If `printed` is there, it
gets the JSON lines that the script printed while none of the candidate's code was running.
"""

import os
import sys


def passes_through(error: BaseException, files: "list[str]") -> bool:
    entry = error.__traceback__
    while entry is not None:
        if os.path.realpath(entry.tb_frame.f_code.co_filename) in files:
            return True
        entry = entry.tb_next
    return False


def is_candidate_at_work(root: str, files: "list[str]") -> bool:
    """Libraries work for whoever called them, but a traceback or a warning quotes any source."""
    frame = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__name__") != "linecache":
        name = frame.f_code.co_filename
        path = os.path.realpath(name)
        if path.startswith(root) and not name.startswith("<"):
            return path in files
        frame = frame.f_back
    return False


def note_opened_files(report: int, files: "list[str]") -> None:
    root = os.getcwd() + os.sep
    noted = set(files)

    def hook(event: str, arguments: tuple) -> None:
        if event != "open" or not isinstance(arguments[0], (str, bytes, os.PathLike)):
            return
        path = os.path.realpath(os.fsdecode(arguments[0]))
        if path.startswith(root) and path not in noted and is_candidate_at_work(root, files):
            noted.add(path)
            os.write(report, os.fsencode("./" + path[len(root) :] + "\n"))

    sys.addaudithook(hook)


def is_script_at_work(script: dict, files: "list[str]") -> bool:
    frame = sys._getframe(1)
    found = False
    while frame is not None:
        names = (frame.f_code.co_filename, str(frame.f_globals.get("__file__")))
        if any(os.path.realpath(name) in files for name in names):
            return False
        found = found or frame.f_globals is script
        frame = frame.f_back
    return found


def note_printed_lines(path: str, script: dict, files: "list[str]") -> None:
    printed = os.open(path, os.O_WRONLY | os.O_APPEND)
    write = sys.stdout.write
    in_line = False

    def noting(text: str) -> int:
        nonlocal in_line
        written = write(text)
        if (in_line or "{" in text) and is_script_at_work(script, files):
            os.write(printed, text.encode("utf-8", "replace"))
            in_line = not text.endswith("\n")
        return written

    sys.stdout.write = noting


def main() -> None:
    folder, stage = sys.argv[1:3]
    with open(os.path.join(folder, "candidate"), encoding="utf-8") as listing:
        files = listing.read().splitlines()
    report = os.open(os.path.join(folder, "report"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    sys.argv = sys.argv[3:]
    script = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    module = type(sys)("__main__")
    module.__file__ = script
    sys.modules["__main__"] = module
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec")

    # The hook slows some of Python's own functions, so no benchmark gets it.
    if stage == "correctness" and hasattr(sys, "addaudithook"):
        note_opened_files(report, files)

    printed = os.path.join(folder, "printed")
    if os.path.exists(printed):
        note_printed_lines(printed, module.__dict__, files)

    first = os.getpid()
    passed = False
    try:
        exec(code, module.__dict__)
        passed = True
    except SystemExit as error:
        passed = not error.code and not passes_through(error, files)
        raise
    finally:
        if passed and os.getpid() == first:
            os.write(report, b"passed\n")


main()
