"""The files that a student receives."""

from pathlib import Path

from autograder.authoring.notebooks import notebook_bytes
from autograder.authoring.wheel import make_wheel
from autograder.course.assignment import Assignment
from autograder.course.files import Files, read_folder, write_folder, zip_bytes
from autograder.course.template import make_template

_OTTER_TEST = """\
# Otter opens this file for `grader.check`. The checks themselves are in ../test_public.py.
import autograder.student.adapter

OK_FORMAT = False
"""

_README = """\
# {title}

**On your own computer** (Linux, macOS or Windows, with Python 3.10 or newer), unzip
`{name}-handout.zip`, open a terminal in its `{name}` folder, and run:

    python -m pip install -r requirements.txt jupyterlab
    python -m jupyterlab {name}.ipynb

If pip says "externally managed", make a virtual environment first: `python3 -m venv .venv`, then
`source .venv/bin/activate`.

**On Google Colab**, open `{name}.ipynb` with File > Upload notebook, run its first cell, and
choose `{name}-handout.zip` when asked.

Replace each `raise NotImplementedError` with your answer, and run the `grader.check` cell below
it. Hidden checks of the same rules run when your work is graded. To see that the saved notebook
works from top to bottom:

    python -m autograder check {name}.ipynb

The last cell writes the zip to hand in. The notebook itself is accepted too.
"""


def public_files(assignment: Assignment) -> dict[str, bytes]:
    """What the author put in `assignments/<name>/`, whose `data/` may be a link."""
    data = read_folder(assignment.folder / "data")
    return read_folder(assignment.folder) | {f"data/{name}": data[name] for name in data}


def template_files(assignment: Assignment) -> dict[str, bytes]:
    """What belongs in `student_template/<name>/`."""
    name, settings = assignment.name, assignment.settings
    files = public_files(assignment)
    ours = _README.format(name=name, title=settings.title).encode()
    files["README.md"] = b"\n".join(filter(None, [ours, files.get("README.md")]))
    files[f"{name}.ipynb"] = notebook_bytes(name, make_template(assignment))
    files |= {f"tests/{id}.py": _OTTER_TEST.encode() for id in settings.questions}
    del files[assignment.lesson.name]
    return dict(sorted(files.items()))


def template_folder(assignment: Assignment) -> Path:
    return assignment.course / "student_template" / assignment.name


def stale_files(assignment: Assignment) -> list[str]:
    """The files in `student_template/<name>/` that a build would add, change or remove."""
    wanted, found = template_files(assignment), read_folder(template_folder(assignment))
    return sorted(name for name in {*wanted, *found} if wanted.get(name) != found.get(name))


def write_template(assignment: Assignment, files: Files) -> None:
    folder = template_folder(assignment)
    for name in read_folder(folder):
        (folder / name).unlink()
    write_folder(folder, files)


def handout_zip(assignment: Assignment, template: Files) -> bytes:
    """The template in a folder, with this package and the list that installs everything."""
    wheel_name, wheel = make_wheel()
    requirements = [f"./{wheel_name}[otter]", *assignment.settings.requirements, ""]
    files = {**template, wheel_name: wheel, "requirements.txt": "\n".join(requirements).encode()}
    return zip_bytes({f"{assignment.name}/{name}": content for name, content in files.items()})
