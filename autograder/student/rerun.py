"""`autograder check`: a notebook from a clean start, in a process that may hang or die."""

from __future__ import annotations

import multiprocessing
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from autograder.course.assignment import SETTINGS_FILE, Assignment
from autograder.course.requirements import require_installed
from autograder.errors import Unreadable, UsageError
from autograder.intake.document import Document, read_document
from autograder.records import Cell

DEFAULT_SECONDS = 30
_TOO_SLOW = "Does a loop never end? If it is only slow, allow more with --seconds."
_STARTING_SECONDS = 300  # Matplotlib lists the system's fonts when it is first imported.


def rerun(path: Path, seconds: float | None = None) -> Iterator[tuple[bool, str]]:
    """Run the cells in order, then the public checks. Yields whether each went well, and how."""
    try:
        document = read_document(path.name, path.read_bytes())
    except Unreadable as error:
        raise UsageError(str(error)) from None
    assignment = _assignment_of(path, document)
    require_installed(assignment.settings.requirements)
    limits = assignment.settings.limits
    own = limits.question_seconds or 0, limits.statement_seconds or 0
    seconds = seconds or max(DEFAULT_SECONDS, *own)

    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    job = theirs, assignment.folder, path.resolve().parent, document.cells
    process = context.Process(target=_work, args=job)
    process.start()
    theirs.close()
    step, patience = "Starting Python", float(_STARTING_SECONDS)
    try:
        while ours.poll(patience):
            match ours.recv():
                case None:
                    return
                case UsageError() as problem:
                    raise problem
                case str(step):
                    patience = seconds
                case passed, text:
                    yield passed, re.sub(r"<ipython-input-(\d+)-\w+>", r"cell \1", text)
        yield False, f"{step} was stopped after {seconds:g} seconds. {_TOO_SLOW}"
    except (EOFError, BrokenPipeError):
        yield False, f"{step} crashed Python, or made it exit. Nothing after it was checked."
    finally:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.join()


def _assignment_of(path: Path, document: Document) -> Assignment:
    for folder in path.resolve().parent, Path.cwd():
        if (folder / SETTINGS_FILE).is_file():
            return Assignment.load(folder)
    with suppress(UsageError, LookupError, TypeError):  # Staff, in their course.
        return Assignment.find(document.metadata["otter"]["assignment_name"])
    raise UsageError(f"{path} is not beside its checks. Move it into the handout's folder.")


def _work(parent: Connection, handout: Path, home: Path, cells: Sequence[Cell]) -> None:
    """Send the name of each step before taking it, then how it went, and None at the end."""
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(silence, descriptor)
    # On Windows these write to the console, which is gone, and in a narrow encoding.
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    try:
        from autograder.notebook.shell import make_shell
        from autograder.student.checks import PublicChecks

        checks = PublicChecks(handout)
        os.chdir(tempfile.gettempdir())  # The shell starts by writing where it stands.
        shell: Any = make_shell()
    except Exception as problem:
        parent.send(UsageError(f"The checks could not start: {problem}"))
        return
    shell.showtraceback = shell.showsyntaxerror = lambda *_, **__: None
    os.chdir(handout)
    sys.path.insert(0, str(home))

    for number, cell in enumerate(cells, 1):
        if cell.kind == "code":
            name = f"Cell {number} ({cell.source.strip().partition(chr(10))[0][:60]})"
            parent.send(name)
            shell.execution_count = number
            result = shell.run_cell(cell.source, store_history=True)
            if error := result.error_before_exec or result.error_in_exec:
                parent.send((False, f"{name} {_went_wrong(error)}"))
    for question in checks.assignment.settings.questions:
        parent.send(f"The check of `{question}`")
        report = checks.run(question, shell.user_ns)
        parent.send((report.passed, report.text))
    parent.send(None)


def _went_wrong(error: BaseException) -> str:
    from autograder.remote.frames import student_lines

    if isinstance(error, NotImplementedError):
        return "uses an answer that is not written yet."
    advice = "\n  Is it defined in a later cell, or a deleted one?" * isinstance(error, NameError)
    return f"raised {type(error).__name__}: {error}\n{student_lines(error)}".rstrip() + advice
