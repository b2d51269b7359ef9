"""Small courses in temporary folders, and ways to work on them as a user would."""

import io
import os
import zipfile
from pathlib import Path

import nbformat
from click.testing import CliRunner
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from autograder.authoring.handout import handout_zip, template_files
from autograder.authoring.notebooks import fill, notebook_bytes
from autograder.cli import main
from autograder.course.assignment import Assignment, assignment_folders
from autograder.course.template import make_template

REPOSITORY = Path(__file__).parents[1]
COURSE = [Assignment.load(folder) for folder in assignment_folders(REPOSITORY)]


def run(folder, *arguments):
    """Run a command in this process, from a folder."""
    before = Path.cwd()
    os.chdir(folder)
    try:
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    finally:
        os.chdir(before)


def append(path, text):
    """Add to a file, and return the number of the first new line."""
    before = path.read_text() if path.exists() else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(before + text)
    return before.count("\n") + 1


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def unpack_handout(assignment, folder, source=""):
    """Unzip the handout, fill in the source's answers, and return the notebook's path."""
    content = handout_zip(assignment, template_files(assignment))
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    path = folder / assignment.name / f"{assignment.name}.ipynb"
    path.write_bytes(notebook_bytes(assignment.name, fill(make_template(assignment), source)))
    return path


def execute(notebook, folder, python=None, env=None):
    """Run a notebook in a real kernel, past any errors. Returns the code cells."""
    manager = AsyncKernelManager(kernel_name="python3")
    if python:
        manager.kernel_spec.argv[0] = str(python)
    client = NotebookClient(
        notebook,
        km=manager,
        allow_errors=True,
        timeout=300,
        resources={"metadata": {"path": folder}},
    )
    client.execute(cleanup_kc=True, env=os.environ | (env or {}))
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def shown(cell, kind="text/plain"):
    """All that a cell put on the page."""
    return "\n".join(
        output.get("text")
        or "\n".join(output.get("traceback", ()))
        or output.get("data", {}).get(kind, "")
        for output in cell.outputs
    )
