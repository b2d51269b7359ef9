"""What the arguments of `grade` are: LMS downloads, or plain files."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

from autograder.errors import Unreadable, UsageError
from autograder.intake import downloads, gradescope_export
from autograder.intake.downloads import Download
from autograder.intake.files import File, inside, list_path, list_zip
from autograder.intake.plain import MAX_CLASS_ENTRIES, STAFF_FILE, Argument, contents_of, read_plain
from autograder.records import Outline

PLAIN = "plain"


def find_downloads(
    paths: Sequence[Path], outline: Outline, ignore: Collection[Path], notes: list[str]
) -> list[Download]:
    """Sort the arguments' files by whose they are. Plain files make a `PLAIN` download."""
    listings = _list_arguments(paths, ignore)
    # A shell's `*` hands us the pieces of an unpacked download.
    if download := _recognise([file for files in listings.values() for file in files]):
        return [download]

    found: list[Download] = []
    plain: list[Argument] = []
    for path, files in listings.items():
        contents: list[File] = []
        recognised = []
        try:
            contents = contents_of(files)
            recognised = _downloads_in(contents)
        except UsageError as error:
            if len(listings) == 1:
                raise
            notes.append(f"{path}: {error}")  # It may be a student's, which must stop nothing.
        found += recognised
        plain += [] if recognised else [Argument(path, files, contents)]

    attempts = read_plain(plain, outline, notes, is_alone=len(listings) == 1)
    return [*found, Download(PLAIN, attempts, [])]


def _list_arguments(paths: Sequence[Path], ignore: Collection[Path]) -> dict[Path, list[File]]:
    ignore = {path.resolve() for path in ignore}
    listings = {}
    for path in {path.absolute(): path for path in paths}.values():
        if not (path.exists() or path.is_symlink()):
            raise UsageError(f"There is no file or folder {path}.")
        if path.resolve() in ignore and len(paths) == 1:
            raise UsageError(f"{path} is the --out folder, so it can hold no submissions.")
        if path.resolve() not in ignore:
            # Among several, a link may be a student's, put there by the shell's `*`.
            is_staffs = len(paths) == 1 and (path.is_dir() or path.suffix == ".zip")
            listings[path] = list(
                list_path(path.resolve() if is_staffs and path.is_symlink() else path, ignore)
            )
    return listings


def _recognise(files: Sequence[File]) -> Download | None:
    return gradescope_export.recognise(files) or downloads.recognise(files)


def _downloads_in(files: list[File]) -> list[Download]:
    """Look through folders that only wrap a download, or hold the zips of one in several parts."""
    while files:
        if download := _recognise(files):
            return [download]
        files = [file for file in files if "/" in file.name or not STAFF_FILE.fullmatch(file.name)]
        if all(file.is_zip and not file.member and "/" not in file.name for file in files):
            parts = list(takewhile(bool, map(_download_in_zip, files)))
            return [part for part in parts if part] if len(parts) == len(files) else []
        files = inside(files)
    return []


def _download_in_zip(file: File) -> Download | None:
    try:
        return next(iter(_downloads_in(list_zip(file, MAX_CLASS_ENTRIES))), None)
    except (Unreadable, UsageError, OSError):
        return None
