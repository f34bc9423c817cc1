"""Reports to the gate, a JSON line at a time, so that a crash loses nothing."""

from __future__ import annotations

import json
import os
from typing import Callable


def writer(path: str) -> Callable[..., None]:
    # Held here, out of the reach of tests that replace these with mocks.
    open_file, write, close = os.open, os.write, os.close
    encode = json.JSONEncoder().encode
    mode = os.O_WRONLY | os.O_APPEND | os.O_CREAT

    def report(event: str, **fields: object) -> None:
        descriptor = open_file(path, mode, 0o600)
        try:
            write(descriptor, (encode({"event": event, **fields}) + "\n").encode())
        finally:
            close(descriptor)

    return report
