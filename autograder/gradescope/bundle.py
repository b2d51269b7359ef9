"""Making `NAME-gradescope.zip`."""

import json
from pathlib import Path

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
    texts = {
        name: Path(__file__).with_name(name).read_text() for name in ("setup.sh", "run_autograder")
    }
    texts |= {
        "requirements.txt": "\n".join([*pins.requirements(own), ""]),
        "pins.txt": "\n".join([*pins.pins(own), ""]),
        "fault.json": json.dumps(results_json(outline, Result(status="error"))),
        "otter_config.json": json.dumps({"plugins": [OTTER_PLUGIN], "print_summary": False}),
        "tests/README.txt": "Otter needs this folder. The checks are in ../course/.\n",
    }
    files = {name: text.encode() for name, text in texts.items()} | dict([make_wheel()])
    for folder in assignment.folder, assignment.secrets:
        place = f"course/{'solutions' if folder == assignment.secrets else 'assignments'}"
        contents = read_folder(folder)
        if folder == assignment.folder:
            contents |= assignment.data_files()
        files |= {f"{place}/{assignment.name}/{name}": data for name, data in contents.items()}
        for where, shared in (place, folder.parent), ("course", assignment.course):
            if (shared / "conftest.py").is_file():
                files[f"{where}/conftest.py"] = (shared / "conftest.py").read_bytes()
    return zip_bytes(files)
