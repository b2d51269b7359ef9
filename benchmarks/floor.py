"""The least that grading could cost: each notebook's cells and the checks, in a bare warm fork.

    python benchmarks/floor.py ASSIGNMENT SUBMISSIONS WORKERS

No sandbox, no second process, no outputs. Prints each score, and the CPU time that the cells and
the student's functions took.
"""

import gc
import io
import json
import os
import sys
import time
from pathlib import Path

from autograder.checks.suite import Suite
from autograder.course.assignment import Assignment
from autograder.course.template import starter_code
from autograder.intake.definitions import imports
from autograder.notebook.shell import make_shell
from autograder.remote import host
from autograder.remote.link import Link


def timed(function):
    def run(*args, **kwargs):
        global student_seconds
        started = time.process_time()
        try:
            return function(*args, **kwargs)
        finally:
            student_seconds += time.process_time() - started

    return run


def run_checks(names):
    link = Link.local(names)
    return sum(check.mark.points for check in suite.checks if not suite.run(check, link).failure)


def grade(path):
    global student_seconds
    student_seconds = 0
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            timed(shell.run_cell)("".join(cell["source"]), silent=True)
            sys.modules["matplotlib.pyplot"].close("all")
    host._OPERATIONS["call"] = timed(host._OPERATIONS["call"])
    return path.stem, run_checks(shell.user_ns), student_seconds


def grade_each(paths):
    for path in paths:
        if os.fork() == 0:
            os.write(1, f"{json.dumps(grade(path))}\n".encode())
            os._exit(0)
        os.wait()


if __name__ == "__main__":
    name, folder, workers = sys.argv[1:]
    assignment, paths = Assignment.find(name), sorted(Path(folder).iterdir())
    os.chdir(assignment.folder)
    suite = Suite(assignment)
    run_checks(vars(suite.bench.solution))
    shell = make_shell()
    for module in imports(starter_code(assignment)):
        shell.run_cell(f"try: import {module}\nexcept ImportError: pass", silent=True)
    shell.run_cell("import matplotlib.pyplot as plt; plt.subplots(); plt.close()", silent=True)
    sys.stdout = io.StringIO()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Wrong answers warn and log.
    gc.freeze()
    for worker in range(int(workers)):
        if os.fork() == 0:
            grade_each(paths[worker :: int(workers)])
            os._exit(0)
    for _ in range(int(workers)):
        os.wait()
