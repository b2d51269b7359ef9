"""Files that no LMS has named: which folders and zips are a class, and which one student's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from autograder.errors import Unreadable, UsageError
from autograder.intake.definitions import imports, progress
from autograder.intake.downloads import Attempt
from autograder.intake.files import WORK, File, by_top, inside, list_zip
from autograder.intake.people import Person
from autograder.intake.submission import read_files
from autograder.records import Outline

MAX_CLASS_ENTRIES = 500_000

_SURELY_A_CLASS = 5  # No student keeps so many attempts under unrelated names.
_MAX_INSPECTED = 12
_EXTENSION = re.compile(r"(?<=.)(\.(ipynb|py|tar))?\.\w+$", re.IGNORECASE)
_CLASS_WORDS = "submissions|subs|class|students|uploads"
_CLASS_FOLDER = re.compile(rf"(?i)(?<![a-z])({_CLASS_WORDS})(?![a-z])")
STAFF_FILE = re.compile(
    r"\..*|readme.*|data|.*\.(csv|tsv|xlsx?|md|toml|ya?ml|log)|requirements.txt", re.IGNORECASE
)
# Words in a file's name that say nothing of whose it is; `_VERSIONS` only inside one upload.
_NUMBERED = re.compile(
    r"_\d{4}_\d\d_\d\dT[\d_]+|\(\d+\)|(?<![a-z])"
    r"(hw|homework|assignment|lab|ps|pset|project|untitled|v|copy|attempt|draft)"
    r"[ _-]?\d{0,2}(?![a-z\d])",
    re.IGNORECASE,
)
_COURSEWORK = (
    "of|the|submission|notebooks?|main|src|code|files|tests|data|utils?|helpers?|final|old|"
    + _CLASS_WORDS
)
_VERSIONS = r"my|mine|new|answers?|solutions?|work|scratch|backup|template|blank|starter"


class Argument(NamedTuple):
    """A path given to `grade`."""

    path: Path
    files: list[File]
    contents: list[File]  # What is inside, if it is a folder or a zip.


def read_plain(
    arguments: Sequence[Argument], outline: Outline, notes: list[str], *, is_alone: bool
) -> list[Attempt]:
    """Take each argument as a class, or as one student. Among several, a class takes more proof."""
    counts = [_count_people(contents, outline, path.stem) for path, _, contents in arguments]
    are_sections = all(path.is_dir() for path, _, _ in arguments) and min(counts, default=0) > 1
    is_only_bundle = sum(bool(contents) for _, _, contents in arguments) == 1
    usual = 2 if is_alone or are_sections else 3 if is_only_bundle else _SURELY_A_CLASS
    found = []
    for (path, files, contents), count in zip(arguments, counts, strict=True):
        says_class = bool(contents and _CLASS_FOLDER.search(path.name))
        enough = 2 if says_class else usual
        may_be_one = path.is_dir() and inside(contents)  # As in a class with one student's folder.
        if is_alone and (sections := _sections(contents, outline)):
            classes = sections
        elif count >= (_SURELY_A_CLASS if may_be_one else enough):
            classes = {path.name: unwrapped(contents)}
        elif is_alone and (
            says_class or (path.is_dir() and not _is_one_student(contents, outline, path.name))
        ):
            classes = {path.name: contents}
        else:
            if count > 1 or (is_alone and len(contents) > 1):
                notes.append(f"Took {path} as one student's work. For a class, name its files.")
            name = files[0].name.partition("/")[0] if files else path.name
            found.append(_attempt(name, files, path.absolute().parent.name))
            continue
        found += [one for name in classes for one in plain_attempts(classes[name], notes, name)]
    return found


def _sections(files: list[File], outline: Outline) -> dict[str, list[File]]:
    """The contents of each folder or zip here, if every one that holds work is itself a class."""
    sections = {}
    for name, child in by_top(files).items():
        if _holds_work(child):
            try:
                contents = contents_of(child)
            except UsageError:
                return {}
            enough = 1 if _CLASS_FOLDER.search(name) else _SURELY_A_CLASS
            if _count_people(contents, outline, name) < enough:
                return {}
            sections[name] = unwrapped(contents)
        elif not STAFF_FILE.fullmatch(name):
            return {}
    return sections


def contents_of(files: list[File]) -> list[File]:
    """What is in a folder or a zip; nothing for any other file."""
    if len(files) != 1 or "/" in files[0].name or not files[0].is_zip:
        return inside(files)
    try:
        return list_zip(files[0], MAX_CLASS_ENTRIES)
    except (Unreadable, OSError) as error:
        if re.match(r"submissions\b|gradebook_", files[0].name):
            raise UsageError(f"{error} Download it again.") from None
        return []


def unwrapped(files: list[File]) -> list[File]:
    """The files without the folders that hold them all."""
    while inner := inside(files):
        files = inner
    return files


def _count_people(files: list[File], outline: Outline, owner: str) -> int:
    """How many people's work seems to be here, by the names and what they hold."""
    files = unwrapped(files)
    common = f"{_COURSEWORK}|{_VERSIONS}"
    children = {
        _personal(name, outline, owner, common): child
        for name, child in by_top(files).items()
        if _holds_work(child)
    }
    coursework = children.pop("", None)
    if len(children) < 2:
        return len(children)
    helpers, are_many = _imported(files, outline), len(children) >= _SURELY_A_CLASS
    is_someones = _personal(owner, outline, "") and not are_many

    def is_a_submission(child: list[File]) -> bool:
        if not outline.names:  # As in an Otter bundle: a script counts only in a class of scripts.
            return _has_notebook(child) or (are_many and not _has_notebook(files))
        if are_many and _has_notebook(child):
            return True
        if (code := _code(child, outline)) is None:
            return True
        written = progress(code, outline)
        # A loose blank in someone's upload is their spare copy of the template.
        is_spare = is_someones and "/" not in child[0].name and not child[0].is_zip
        return any(written.values()) if is_spare else bool(written)

    own = (child for child in children.values() if child[0].name not in helpers)
    count = sum(map(is_a_submission, islice(own, _MAX_INSPECTED)))
    # Beside a filled-in `hw2.ipynb`, other names may well be the same student's experiments.
    return count - bool(coursework and is_someones and is_a_submission(coursework))


def _is_one_student(files: list[File], outline: Outline, folder: str) -> bool:
    """A lone folder is a class unless the names in it are those of one piece of coursework."""
    children = {name: child for name, child in by_top(files).items() if _holds_work(child)}
    if not 0 < len(children) < _MAX_INSPECTED:
        return False
    helpers = _imported(files, outline)
    rest = {name: child for name, child in children.items() if name not in helpers}
    personal = [child for name, child in rest.items() if _personal(name, outline, folder)]
    if len(rest) == 1 < len(children):
        return True
    # Scripts that answer nothing may be anyone's tools, but a notebook is someone's submission.
    if (
        any(map(_has_notebook, personal))
        or sum(map(_has_notebook, rest.values())) >= _SURELY_A_CLASS
    ):
        return False
    codes = (_code(child, outline) for child in personal)
    return len(personal) < len(rest) and not any(c is None or progress(c, outline) for c in codes)


def _personal(name: str, outline: Outline, owner: str, common: str = _COURSEWORK) -> str:
    """What is left of a name without the words that any student might use."""
    given = _words(f"{outline.name} {outline.title} {owner}")
    words = _words(_NUMBERED.sub(" ", _EXTENSION.sub("", name)))
    return " ".join(word for word in words if not (word in given or re.fullmatch(common, word)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _holds_work(files: Sequence[File]) -> bool:
    return any(WORK.search(file.name) for file in files)


def _has_notebook(files: Sequence[File]) -> bool:
    return any(re.search(r"(?i)\.(ipynb|zip)", file.name) for file in files)


def _code(files: Sequence[File], outline: Outline) -> str | None:
    try:
        return read_files(files, outline).work.code
    except (Unreadable, OSError):
        return None


def _imported(files: Sequence[File], outline: Outline) -> set[str]:
    """The names of the modules and packages here that a notebook or script beside them imports."""
    beside = (file for file in files if "/" not in file.name and WORK.search(file.name))
    codes = [_code([file], outline) or "" for file in islice(beside, _MAX_INSPECTED)]
    modules = {module.partition(".")[0] for code in codes for module in imports(code)}
    return modules | {f"{module}.py" for module in modules}


def plain_attempts(files: Sequence[File], notes: list[str], folder: str = "") -> list[Attempt]:
    """A student for each file or folder at the top level, bar those that are plainly not one."""
    children = by_top(files)
    working = {_student(name, child) for name, child in children.items() if _holds_work(child)}
    attempts = []
    for name, child in children.items():
        is_extra = STAFF_FILE.fullmatch(name) or _student(name, child) in working
        if is_extra and not _holds_work(child):
            notes.append(f"Skipped {name}, which is no submission.")
        else:
            attempts.append(_attempt(name, child, folder))
    return attempts


def _student(name: str, files: Sequence[File]) -> str:
    return _EXTENSION.sub("", name) if files and files[0].name == name else name


def _attempt(name: str, files: Sequence[File], folder: str) -> Attempt:
    source = f"{folder}/{name}".lstrip("/")
    return Attempt(people=(Person(_student(name, files)),), source=source, files=tuple(files))
