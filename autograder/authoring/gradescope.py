"""Making `NAME-gradescope.zip`."""

import json

from autograder.authoring.wheel import make_wheel
from autograder.course.assignment import Assignment
from autograder.course.files import zip_bytes
from autograder.gradescope import pins
from autograder.records import Outline, Result
from autograder.reports.results_json import results_json

OTTER_PLUGIN = "autograder.gradescope.otter_plugin.Plugin"


def gradescope_zip(assignment: Assignment, outline: Outline) -> bytes:
    """The two scripts, what they install, and a course of this one assignment."""
    own = assignment.settings.requirements
    texts = {name: pins.PINS.with_name(name).read_text() for name in ("setup.sh", "run_autograder")}
    texts |= {
        "requirements.txt": "\n".join([*pins.requirements(own), ""]),
        "pins.txt": "\n".join([*pins.pins(own), ""]),
        "fault.json": json.dumps(results_json(outline, Result(status="error"))),
        "otter_config.json": json.dumps({"plugins": [OTTER_PLUGIN], "print_summary": False}),
        "tests/README.txt": "Otter needs this folder. The checks are in ../course/.\n",
    }
    files = {name: text.encode() for name, text in texts.items()} | dict([make_wheel()])
    course = {f"course/{name}": data for name, data in assignment.course_files().items()}
    return zip_bytes(files | course)
