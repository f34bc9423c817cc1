"""Runs what the gate asks for under unittest, whatever program starts it, and reports each test.

unittest has no plugins, and a project's script may take no labels. So this wraps the loader and the
suite, which every such program uses.
"""
