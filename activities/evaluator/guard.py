"""Runs an evaluator's script, and reports how it ended unless the candidate ended it.

Usage: guard.py REPORT SCRIPT [ARGUMENT ...]. REPORT first lists the candidate's files, one a line.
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


def main() -> None:
    report = sys.argv[1]
    with open(report, encoding="utf-8") as listing:
        files = listing.read().splitlines()

    sys.argv = sys.argv[2:]
    script = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    module = type(sys)("__main__")
    module.__file__ = script
    sys.modules["__main__"] = module
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec")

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
            with open(report, "w") as out:
                out.write("passed")


main()
