"""From one student's files to a `Submission`: choosing the answer, and gathering what it needs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

from autograder.errors import Unreadable
from autograder.intake.choice import Candidates
from autograder.intake.definitions import defines, progress
from autograder.intake.document import MAX_SOURCE_CHARACTERS, Document, read_document
from autograder.intake.files import (
    MAX_FILE_BYTES,
    MAX_TOTAL_BYTES,
    MB,
    File,
    expand,
    inside,
    list_path,
)
from autograder.intake.written import find_answers
from autograder.records import Outline, Submission, Work

FOREIGN = "This looks like work for another assignment."
MAX_CANDIDATES = 100
_MAX_LISTED = 5
_PROGRAM = re.compile(r"\.(ipynb|py)\b[^/]*$", re.IGNORECASE)
_DISGUISED = re.compile(r"(\.json|\.txt|/[^./]+)$", re.IGNORECASE)


def read_submission(paths: Sequence[Path], outline: Outline) -> Submission:
    """Read the notebooks, scripts, zips and folders that one student handed in."""
    return read_files(chain.from_iterable(map(list_path, paths)), outline)


def read_files(listed: Iterable[File], outline: Outline) -> Submission:
    """Read one student's files, or raise `Unreadable` with the cause."""
    files = _without_wrapper(expand(listed))
    documents, problems = _read_candidates(files, outline)
    if not documents:
        held = f" It holds: {_some([file.name for file in files])}." if files else " It is empty."
        raise Unreadable(" ".join(problems[:3]) or f"The upload has no notebook or script.{held}")

    candidates = Candidates(documents, outline)
    chosen, *others = documents = candidates.ranked()
    helpers = candidates.helpers(chosen)
    code = "\n\n".join([chosen.code, *(f"# {each.name}\n{each.code}" for each in helpers)])
    if problems and outline.names and not any(progress(code, outline).values()):
        # The work is probably in the file that we could not read, so a zero would be wrong.
        raise Unreadable(" ".join(problems[:3]))
    rivals = [
        other.name
        for other in others
        if other not in helpers and (other.is_notebook or progress(other.code, outline))
    ]
    notes = _other_assignment(chosen, code, outline)
    attention = (FOREIGN,) if notes else ()
    if rivals:
        notes.append(
            f"Graded {chosen.name}, the best match for this assignment, and not {_some(rivals)}."
        )
    neighbours, left_out = _neighbours(
        chosen.name, files, {candidates.import_path(each): each.name for each in helpers}
    )
    # A script may hold the code while a notebook beside it holds the words and the figures.
    written = next((each for each in documents if each.is_notebook), chosen)
    answers = find_answers(chosen.cells, outline)
    if written is not chosen:
        answers = find_answers(written.cells, outline) | answers
    return Submission(
        cells=chosen.cells,
        filename=posixpath.basename(chosen.name),
        content=next(file for file in files if file.name == chosen.name).read(),
        files=neighbours,
        metadata=chosen.metadata,
        notes=(*notes, *list(dict.fromkeys(problems + left_out))[:_MAX_LISTED]),
        attention=attention,
        work=Work(code=code, answers=answers, figures=written.figures),
    )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def _without_wrapper(files: list[File]) -> list[File]:
    """Drop the outermost folder or zip from names: it is often the LMS's, not the student's."""
    is_zip = bool(files) and files[0].is_zip and not files[0].refusal
    if is_zip and all(file.name.startswith(f"{files[0].name}/") for file in files[1:]):
        files = files[1:]
    return inside(files) or files


def _read_candidates(files: list[File], outline: Outline) -> tuple[list[Document], list[str]]:
    """Every file that could be the answer, and the complaints about those that claim to be."""
    documents: list[Document] = []
    problems: list[str] = []
    candidates: list[tuple[bool, File]] = []
    for file in files:
        if file.is_zip:
            problems += [f"{file.name} {file.refusal}."] if file.refusal else []
        elif len(files) == 1 or _PROGRAM.search(file.name):
            candidates.append((True, file))
        elif _DISGUISED.search(f"/{file.name}"):
            candidates.append((False, file))
    candidates.sort(key=lambda c: (not c[0], c[1].name.count("/"), c[1].size, c[1].name))
    bytes_left, source_left = MAX_TOTAL_BYTES, 2 * MAX_SOURCE_CHARACTERS
    for count, (is_program, file) in enumerate(candidates):
        try:
            if count >= MAX_CANDIDATES or bytes_left < 0 or source_left < 0:
                raise Unreadable(f"{file.name} is past the limit on notebooks and scripts.")
            bytes_left -= file.size if file.size <= MAX_FILE_BYTES else 0
            document = read_document(file.name, file.read())
        except Unreadable as error:
            if is_program and (file.size or not file.name.endswith(".py") or len(files) == 1):
                problems.append(str(error))
            continue
        if is_program or document.is_notebook or progress(document.code, outline):
            documents.append(document)
            source_left -= document.size
    return documents, problems


def _other_assignment(document: Document, code: str, outline: Outline) -> list[str]:
    if not outline.names:  # An Otter bundle has a rule of its own.
        return []
    otter = document.metadata.get("otter")
    claimed = otter.get("assignment_name") if isinstance(otter, dict) else None
    # An answer in a cell that was turned into text is still graded.
    code = "\n".join([code, *(cell.source for cell in document.cells if cell.kind == "text")])
    defined = sum(defines(code, name) for name in outline.names)
    if isinstance(claimed, str) and claimed != outline.name and 2 * defined <= len(outline.names):
        return [
            f"{document.name} looks like the notebook of another assignment, `{claimed[:80]}`, "
            f"not `{outline.name}`. Was the wrong file handed in?"
        ]
    foreign = set(re.findall(r"(?m)^(?:def|class) (\w+)", code)) - set(outline.names)
    if not defined or 3 * defined <= min(len(outline.names), len(foreign)):
        return [
            f"{document.name} defines {f'only {defined}' if defined else 'none'} of the names that "
            f"`{outline.name}` asks for ({_some(outline.names)}). Is it for another assignment?"
        ]
    return []


def _neighbours(
    chosen: str, files: list[File], helpers: dict[str, str]
) -> tuple[dict[str, bytes], list[str]]:
    """The files in and below the chosen one's folder, its helpers, and why any were left out."""
    folder = chosen[: chosen.rfind("/") + 1]
    by_name = {file.name: file for file in files if file.name != chosen}
    wanted = {path: by_name[name] for path, name in helpers.items()} | {
        name.removeprefix(folder): file for name, file in by_name.items() if name.startswith(folder)
    }
    neighbours: dict[str, bytes] = {}
    left_out = []
    room = MAX_TOTAL_BYTES
    taken = {posixpath.basename(chosen), *wanted}
    for name, file in sorted(wanted.items(), key=lambda item: (item[1].size, item[0])):
        # What lies "inside" another file is the member of a zip, which comes along whole.
        if name.endswith("/") or taken.intersection(map(str, PurePosixPath(name).parents)):
            continue
        try:
            if room < file.size <= MAX_FILE_BYTES:
                limit = MAX_TOTAL_BYTES // MB
                raise Unreadable(f"{file.name} is past the limit of {limit} MB for all files.")
            room -= file.size if file.size <= MAX_FILE_BYTES else 0
            neighbours[name] = file.read()
        except Unreadable as error:
            left_out.append(str(error))
    return neighbours, left_out
