"""Making `NAME-gradescope.zip`."""

import json

from autograder.authoring.files import read_folder, zip_bytes
from autograder.authoring.wheel import make_wheel
from autograder.course.assignment import Assignment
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
    return zip_bytes(files | {f"course/{name}": data for name, data in _course(assignment).items()})


def _course(assignment: Assignment) -> dict[str, bytes]:
    public = read_folder(assignment.folder) | assignment.data_files()
    parts = {"assignments": public, "solutions": read_folder(assignment.secrets)}
    files = {
        f"{part}/{assignment.name}/{name}": data
        for part, held in parts.items()
        for name, data in held.items()
    }
    for shared in "conftest.py", "assignments/conftest.py", "solutions/conftest.py":
        if (assignment.course / shared).is_file():
            files[shared] = (assignment.course / shared).read_bytes()
    return files
