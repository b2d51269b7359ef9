"""The example assignment's bundle, and answers to it."""

import io
import shutil
import zipfile

from autograder.authoring.gradescope import gradescope_zip
from autograder.authoring.notebooks import fill, notebook_bytes
from autograder.course.assignment import Assignment
from autograder.course.template import make_template
from autograder.grading.grader import AssignmentGrader
from autograder.sandbox.policy import PACKAGE, Policy

RIGHT = (PACKAGE / "example/solutions/example/solution.py").read_text()
WRONG = RIGHT.replace("(x - x.mean()) / spread(x)", "x / spread(x)")
LOOPING = RIGHT + "\n\ndef spread(x):\n    while True:\n        pass\n"


def example(course, settings=""):
    """A copy of the example, with more lines at the end of its settings."""
    shutil.copytree(PACKAGE / "example", course)
    with (course / "assignments/example/assignment.toml").open("a") as file:
        file.write(settings)
    return Assignment.load(course / "assignments/example")


def notebook(assignment, source):
    return notebook_bytes(assignment.name, fill(make_template(assignment), source))


def unzip(content, folder):
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)


def scores(results):
    """Points by question."""
    found = {}
    for test in results["tests"]:
        question = test["name"].partition(":")[0]
        found[question] = found.get(question, 0) + test.get("score", 0)
    return found


def visible(results):
    """All that the student can read at once."""
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    return "\n".join([results["output"], *(f"{test['name']}\n{test['output']}" for test in shown)])


def bundle(assignment):
    return gradescope_zip(assignment, AssignmentGrader(assignment, Policy()).outline)
