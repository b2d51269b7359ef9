"""What the arguments of `grade` are: an LMS download, a class of plain files, or one student."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import islice, takewhile
from pathlib import Path

from autograder.errors import Unreadable, UsageError
from autograder.intake import downloads, gradescope_export
from autograder.intake.definitions import imports, progress
from autograder.intake.downloads import Attempt, Download
from autograder.intake.files import WORK, File, by_top, inside, list_path, list_zip
from autograder.intake.people import Person
from autograder.intake.submission import read_files
from autograder.records import Outline

MAX_CLASS_ENTRIES = 500_000
PLAIN = "plain"

_SURELY_A_CLASS = 5  # No student keeps so many attempts under unrelated names.
_MAX_INSPECTED = 12
_EXTENSION = re.compile(r"(?<=.)(\.(ipynb|py|tar))?\.\w+$", re.IGNORECASE)
_CLASS_FOLDER = re.compile(r"(?i)(?<![a-z])(submissions|subs|class|students|uploads)(?![a-z])")
_STAFF_FILE = re.compile(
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
    "of|the|submission|notebooks?|main|src|code|files|tests|data|utils?|helpers?|final|old"
)
_VERSIONS = r"my|mine|new|answers?|solutions?|work|scratch|backup|template|blank|starter"


def find_downloads(
    paths: Sequence[Path], outline: Outline, ignore: Collection[Path], notes: list[str]
) -> list[Download]:
    """Sort the arguments' files by whose they are. Plain files make a `PLAIN` download."""
    listings = _list_arguments(paths, ignore)
    # A shell's `*` hands us the pieces of an unpacked download.
    if download := _recognise([file for files in listings.values() for file in files]):
        return [download]

    found: list[Download] = []
    plain: list[tuple[Path, list[File], list[File]]] = []
    for path, files in listings.items():
        contents: list[File] = []
        recognised = []
        try:
            contents = _contents(files)
            recognised = _downloads_in(contents)
        except UsageError as error:
            if len(listings) == 1:
                raise
            notes.append(f"{path}: {error}")  # It may be a student's, which must stop nothing.
        found += recognised
        plain += [] if recognised else [(path, files, contents)]

    counts = [_count_people(contents, outline, path.stem) for path, _, contents in plain]
    are_sections = all(path.is_dir() for path, _, _ in plain) and min(counts, default=0) > 1
    is_only_bundle = sum(bool(contents) for _, _, contents in plain) == 1
    for (path, files, contents), count in zip(plain, counts, strict=True):
        enough = 2 if are_sections else 3 if is_only_bundle else _SURELY_A_CLASS
        # A folder with one folder in it may well be a class of one.
        if count >= (_SURELY_A_CLASS if path.is_dir() and inside(contents) else enough):
            attempts = plain_attempts(_unwrapped(contents), notes, path.name)
        elif len(listings) == 1 and path.is_dir() and not _is_one_student(contents, outline, path):
            attempts = plain_attempts(contents, notes, path.name)
        else:
            if len(listings) == 1 and len(contents) > 1:
                notes.append(f"Took {path} as one student's work. For a class, name its files.")
            name = files[0].name.partition("/")[0] if files else path.name
            attempts = [_attempt(name, files, path.absolute().parent.name)]
        found.append(Download(PLAIN, attempts, []))
    return found


def _list_arguments(paths: Sequence[Path], ignore: Collection[Path]) -> dict[Path, list[File]]:
    ignore = {path.resolve() for path in ignore}
    listings = {}
    for path in {path.absolute(): path for path in paths}.values():
        if not (path.exists() or path.is_symlink()):
            raise UsageError(f"There is no file or folder {path}.")
        if path.resolve() not in ignore:
            # Among several, a link may be a student's, put there by the shell's `*`.
            is_staffs = len(paths) == 1 and (path.is_dir() or path.suffix == ".zip")
            listings[path] = list(
                list_path(path.resolve() if is_staffs and path.is_symlink() else path, ignore)
            )
    return listings


def _contents(files: list[File]) -> list[File]:
    """What is in a folder or a zip; nothing for any other file."""
    if len(files) != 1 or "/" in files[0].name or not files[0].is_zip:
        return inside(files)
    try:
        return list_zip(files[0], MAX_CLASS_ENTRIES)
    except (Unreadable, OSError) as error:
        if re.match(r"submissions\b|gradebook_", files[0].name):
            raise UsageError(f"{error} Download it again.") from None
        return []


def _recognise(files: Sequence[File]) -> Download | None:
    return gradescope_export.recognise(files) or downloads.recognise(files)


def _downloads_in(files: list[File]) -> list[Download]:
    """Look through folders that only wrap a download, or hold the zips of one in several parts."""
    while files:
        if download := _recognise(files):
            return [download]
        if all(file.is_zip and not file.member and "/" not in file.name for file in files):
            parts = list(takewhile(bool, map(_download_in_zip, files)))
            return [part for part in parts if part] if len(parts) == len(files) else []
        files = inside(files)
    return []


def _download_in_zip(file: File) -> Download | None:
    try:
        return _recognise(_unwrapped(list_zip(file, MAX_CLASS_ENTRIES)))
    except (Unreadable, UsageError, OSError):
        return None


def _unwrapped(files: list[File]) -> list[File]:
    while (inner := inside(files)) and not _recognise(files):
        files = inner
    return files


def _count_people(files: list[File], outline: Outline, owner: str) -> int:
    """How many people's work seems to be here, by the names and what they hold."""
    files = _unwrapped(files)
    children = {
        who: child
        for name, child in by_top(files).items()
        if (who := _personal(name, outline, owner, f"{_COURSEWORK}|{_VERSIONS}"))
        and _holds_work(child)
    }
    if len(children) < 2 or len(children) >= _MAX_INSPECTED:
        return len(children)
    helpers = _imported(files, outline)
    codes = [_code(child, outline) for child in children.values() if child[0].name not in helpers]
    return sum(code is None or any(progress(code, outline).values()) for code in codes)


def _is_one_student(files: list[File], outline: Outline, folder: Path) -> bool:
    """A lone folder is a class unless the names in it are those of one piece of coursework."""
    children = {name: child for name, child in by_top(files).items() if _holds_work(child)}
    if _CLASS_FOLDER.search(folder.name) or not 0 < len(children) < _MAX_INSPECTED:
        return False
    helpers = _imported(files, outline)
    rest = {name: child for name, child in children.items() if name not in helpers}
    personal = [child for name, child in rest.items() if _personal(name, outline, folder.name)]
    if len(rest) == 1 < len(children):
        return True
    # Scripts that answer nothing may be anyone's tools, but a notebook is someone's submission.
    if any(re.search(r"(?i)\.(ipynb|zip)", file.name) for child in personal for file in child):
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
        is_extra = _STAFF_FILE.fullmatch(name) or _student(name, child) in working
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
