"""`grader.export()`: Otter's zip, without a PDF, of the notebook as the student sees it."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path, PureWindowsPath
from typing import Any

import otter
from IPython.core.getipython import get_ipython
from otter.check.utils import save_notebook

from autograder.course.assignment import Assignment
from autograder.course.files import working_in
from autograder.errors import Unreadable
from autograder.intake.definitions import answers_in
from autograder.intake.document import Document, read_document
from autograder.intake.written import find_answers
from autograder.records import Outline


class Notice(Exception):
    """Something for the student to mend, which IPython shows without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def export(grader: Any, assignment: Assignment, nb_path: str | None = None, **options: Any) -> None:
    """Write the zip to hand in. `options` are Otter's."""
    on_colab = "google.colab" in str(get_ipython())
    if nb_path:
        path = Path(nb_path).resolve()
    else:
        path = _fetch_from_colab(assignment) if on_colab else _saved_notebook(assignment)
    options.setdefault("export_path", f"{path.stem}-submission.zip")
    options["files"] = [*_helpers(path.parent), *(options.get("files") or ())]
    options = {"pdf": False, "display_link": not on_colab} | options

    grader.interpreter = None  # Otter refuses on Colab only for want of a notebook file.
    with working_in(path.parent):
        otter.Notebook.export(grader, path.name, **options)
    archive = path.parent / options["export_path"]
    print(f"Hand in {archive.name}. It holds {', '.join([path.name, *options['files']])}.")

    settings = assignment.settings
    outline = Outline(name="", title="", questions={}, max_score=0, written=settings.written)
    answered = find_answers(_read(path).cells, outline)
    for id in settings.written:
        if id not in answered:
            print(f"It has no answer to the written question `{id}`. Write, save and export again.")
    if on_colab:
        from google.colab import files

        files.download(str(archive))


def _fetch_from_colab(assignment: Assignment) -> Path:
    """Colab keeps the notebook in the browser, and gives no public way to ask for it."""
    try:
        from google.colab import _message

        notebook = _message.blocking_request("get_ipynb", timeout_sec=60)["ipynb"]
    except Exception:
        raise Notice("Choose File > Download > Download .ipynb, and hand in that file.") from None
    path = assignment.folder / f"{assignment.name}.ipynb"
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def _saved_notebook(assignment: Assignment) -> Path:
    """The file of the running notebook. An unsaved answer must not be left behind in silence."""
    shell: Any = get_ipython()
    session = os.environ.get("JPY_SESSION_NAME", "")
    named = PureWindowsPath(getattr(shell, "user_ns", {}).get("__vsc_ipynb_file__", session)).name
    found = list(assignment.folder.glob("*.ipynb"))
    found.sort(key=lambda path: (path.name != named, -path.stat().st_mtime))
    if not found:
        raise Notice(f"Save this notebook in {assignment.folder}, and run this cell again.")
    if session:  # Only Jupyter's own pages can be asked to save.
        save_notebook(str(found[0]), timeout=3)

    last_run = {
        name: "".join(source.split())
        for source in (shell.history_manager.input_hist_raw if shell else ())
        for name in answers_in(source).intersection(assignment.settings.names)
    }
    unsaved = {}
    for path in found:
        code = "".join(_read(path).code.split())
        unsaved[path] = [name for name, source in last_run.items() if source not in code]
        if not unsaved[path]:
            return path
    raise Notice(
        f"Nothing was exported: the saved {found[0].name} does not hold `{unsaved[found[0]][0]}` "
        "as you last ran it. Run that cell, save the notebook, and run this cell again."
    )


def _read(path: Path) -> Document:
    try:
        return read_document(path.name, path.read_bytes())
    except Unreadable:
        return Document(name=path.name, cells=())


def _helpers(folder: Path) -> list[str]:
    """The student's own modules that the notebook has imported."""
    own = [*folder.glob("*.py"), *folder.glob("*/*.py")]
    paths = (path.relative_to(folder) for path in sorted(own))
    modules = {
        path: ".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths
    }
    return [path.as_posix() for path, module in modules.items() if module in sys.modules]
