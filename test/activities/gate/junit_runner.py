"""Runs the functions in tests/ and writes JUnit XML. Arguments name tests to leave out."""

import os
import sys

sys.path.insert(0, os.getcwd())
cases = []
for file in sorted(f"tests/{name}" for name in os.listdir("tests")):
    module = {}
    with open(file) as source:
        exec(source.read(), module)
    for name, function in module.items():
        if not name.startswith("test_") or name in sys.argv:
            continue
        failure = ""
        try:
            function()
        except Exception as error:
            failure = f'<failure type="{type(error).__name__}"/>'
        cases.append(f'<testcase classname="{file}" name="{name}">{failure}</testcase>')

with open(os.path.join(os.environ["CIH_JUNIT_DIR"], "report.xml"), "w") as report:
    report.write(f"<testsuite>{''.join(cases)}</testsuite>")
