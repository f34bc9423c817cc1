"""Prints what the gate needs to know of the interpreter that runs this."""

import json
import os
import sys
from importlib.util import find_spec

installed = sorted(
    name
    for folder in sys.path[1:]
    if os.path.basename(folder) in ("site-packages", "dist-packages") and os.path.isdir(folder)
    for name in os.listdir(folder)
    if name.endswith((".dist-info", ".egg-info"))
)
facts = {
    "executable": sys.executable,
    "version": list(sys.version_info[:3]),
    "has": [name for name in ("pytest", "django", "unittest") if find_spec(name)],
    "installed": installed,
}
print(json.dumps(facts))
