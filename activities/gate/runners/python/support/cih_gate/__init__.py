"""The part of the gate that runs in the project's Python, on the standard library alone."""
