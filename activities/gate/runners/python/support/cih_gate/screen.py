"""Tries many mutants in one run: each gets a fork, made after the tests are collected.

A mutant of code that runs at import needs its fork before that, which costs more.
"""

from __future__ import annotations

import os
import resource
import signal
from contextlib import suppress

from cih_gate import probes
from cih_gate.session import Session


def fork_trials(session: Session) -> dict | None:
    """Gives each fork its trial, and the parent None. A fork exits with 0 if every test passes."""
    plan = session.plan
    cpu_limit = 0.0
    for number, trial in enumerate([{"mutant": "", "ids": plan["ids"]}, *plan["trials"]], -1):
        pid = os.fork()
        if pid == 0:
            # A mutant often loops for ever, and may allocate as it does.
            signal.setitimer(signal.ITIMER_PROF, cpu_limit)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (plan["mostBytes"],) * 2)
            probes.activate(trial["mutant"])
            return trial

        _, status, usage = os.wait4(pid, 0)
        if trial["mutant"]:
            session.report("screened", trial=number, noticed=status != 0)
        elif status == 0:
            cpu_limit = 1 + 3 * (usage.ru_utime + usage.ru_stime)
        else:
            # Tests that cannot run in a fork would seem to notice every mutant.
            break
    return None
