"""Students' files, on disk or inside zips, listed and read in place and within limits.

Nothing is ever unpacked, so no name in an archive can reach the disk from here.
"""

from __future__ import annotations

import hashlib
import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.text import clean

MB = 2**20
MAX_FILE_BYTES = 64 * MB
MAX_TOTAL_BYTES = 128 * MB
MAX_FILES = 5_000
MAX_ZIP_ENTRIES = 100_000  # Litter included: a zipped virtual environment has tens of thousands.
MAX_FOLDER_DEPTH = 24
MAX_ZIP_DEPTH = 3
MAX_ZIPS = 32

WORK = re.compile(r"\.(ipynb|py|zip)\b", re.IGNORECASE)
# What operating systems, editors and tools leave behind.
_LITTER = re.compile(
    r"(^|/)(\._[^/]*|\.(ds_store|ipynb_checkpoints|git|hg|svn|idea|vscode|venv|conda|trash[^/]*"
    r"|\w+_cache|virtual_documents|otter_log)|__macosx|__pycache__|__zip_filename__|thumbs\.db"
    r"|desktop\.ini|site-packages|node_modules|[^/]*\.pyc)(/|$)",
    re.IGNORECASE,
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_UNSAFE = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.?(/|$)|[\x00-\x1f]")
_MAX_PATH = 1_000
_UTF8_FLAG = 0x800
_TOO_DEEP = f"is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders"


class File(Struct, frozen=True):
    """A file at a relative POSIX `name`, held by `origin` itself or by a member of that zip."""

    name: str
    size: int
    origin: str | bytes  # A path, as text since a `Path` takes five times the room; or a zip.
    member: zipfile.ZipInfo | None = None
    refusal: str = ""  # Why it may not be read, to follow its name in a sentence.

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def renamed(self, name: str) -> File:
        return replace(self, name=name)

    def open(self) -> IO[bytes]:
        if self.refusal:
            raise Unreadable(f"{self.name} {self.refusal}.")
        if self.member:
            return _open_zip(self.origin).open(self.member)
        assert isinstance(self.origin, str)
        return Path(self.origin).open("rb")

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        """The content. `Unreadable` if that is the student's doing, `OSError` if the machine's."""
        if self.size > limit and not self.refusal:
            raise Unreadable(f"{self.name} is larger than the limit of {limit // MB} MB.")
        try:
            with self.open() as stream:
                # Asking for the declared size keeps a header that lies from inflating further.
                return stream.read(self.size + 1)
        except Exception as error:  # Damage surfaces as any of a dozen exceptions.
            if self.refusal or not self.member or (isinstance(error, OSError) and error.filename):
                raise
            raise Unreadable(f"{self.name} is damaged inside its zip ({error}).") from None

    def stamp(self, limit: int) -> object:
        """Changes with the content: a zip's checksum, a hash, or past `limit` bytes the date."""
        if self.member:
            return self.member.CRC
        try:
            if self.size > limit:
                return os.lstat(self.origin).st_mtime_ns
            return hashlib.sha256(self.read(limit)).digest()
        except (Unreadable, OSError):
            return None


def by_top(files: Iterable[File]) -> dict[str, list[File]]:
    """The files, by the first part of their names."""
    children: dict[str, list[File]] = {}
    for file in files:
        children.setdefault(file.name.partition("/")[0], []).append(file)
    return children


def inside(files: Sequence[File]) -> list[File]:
    """What is in the one folder that holds all these files, or nothing if there is none."""
    folder = files[0].name.partition("/")[0] + "/" if files else ""
    if not all(file.name.startswith(folder) and file.name != folder for file in files):
        return []
    return [file.renamed(file.name.removeprefix(folder)) for file in files]


def list_path(path: Path, ignore: Collection[Path] = ()) -> Iterator[File]:
    """A file, or all that a folder holds, under names that start with the path's own."""
    name = path.resolve().name if path.name in ("", "..") else path.name
    real = path if path.is_symlink() else path.resolve()
    return _list(real, _tidy(name) or "root", ignore, depth=0)


def _list(path: Path, name: str, ignore: Collection[Path], depth: int) -> Iterator[File]:
    origin = str(path)
    try:
        status = path.lstat()
        if not stat.S_ISDIR(status.st_mode):
            yield File(name, status.st_size, origin, refusal=_refusal(name, status.st_mode))
            return
        children = sorted(child.name for child in os.scandir(path))
    except OSError as error:
        yield File(name, 0, origin, refusal=f"cannot be opened ({error.strerror})")
        return
    if path in ignore or (depth > 1 and any(mark in children for mark in _ENVIRONMENT_MARKS)):
        return
    children = [child for child in children if not _LITTER.search(child)]
    if depth > MAX_FOLDER_DEPTH:
        yield File(name, 0, origin, refusal=_TOO_DEEP)
    elif depth and not children:  # A student who left an empty folder still gets a row.
        yield File(f"{name}/", 0, origin, refusal="is an empty folder")
    else:
        for child in children:
            yield from _list(path / child, f"{name}/{_tidy(child)}", ignore, depth + 1)


def _refusal(name: str, mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "is a link, and links are never followed"
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        return "is not an ordinary file"
    if len(name) > _MAX_PATH or _UNSAFE.search(name) or re.search(rb"[^/]{256}", name.encode()):
        return "has an unsafe path"
    return _TOO_DEEP if name.count("/") > MAX_FOLDER_DEPTH else ""


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", clean(name)).replace("\\", "/")


def list_zip(file: File, max_entries: int = MAX_ZIP_ENTRIES) -> list[File]:
    """A zip's members, under their own names."""
    on_disk = file.member is None and not file.refusal
    origin = file.origin if on_disk else file.read(MAX_TOTAL_BYTES)
    try:
        # `ZipFile` would parse a directory of any length before we could count it.
        with io.BytesIO(origin) if isinstance(origin, bytes) else file.open() as stream:
            end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
        if end and (end[4] > max_entries or end[5] > max_entries * 200):
            raise Unreadable(f"{file.name} holds more than the limit of {max_entries:,} entries.")
        members = _open_zip(origin).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
        cause = "is cut short, damaged or not a zip" if file.size else "is empty"
        raise Unreadable(f"{file.name} {cause}.") from None
    named = {name: member for member in members if (name := _member_name(member))}
    marks = (re.match(r"(.+/)(pyvenv\.cfg$|conda-meta/)", name) for name in named)
    environments = tuple(islice({mark[1]: None for mark in marks if mark}, 10))
    return [
        File(name[:_MAX_PATH], member.file_size, origin, member, _member_refusal(name, member))
        for name, member in sorted(named.items())
        if not (name.endswith("/") or _LITTER.search(name) or name.startswith(environments))
    ]


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG and not name.isascii():
        # macOS and Brightspace write UTF-8 names without the flag that says so.
        name = name.encode("cp437", "replace").decode(errors="replace")
    return re.sub(r"(?<![^/])\./|(?<=/)/", "", _tidy(name))


def _member_refusal(name: str, member: zipfile.ZipInfo) -> str:
    if member.flag_bits & 1:
        return "is protected by a password"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods inflate a block without any bound.
        return "is compressed by an unusual method (use an ordinary zip)"
    return _refusal(name, member.external_attr >> 16)


def _open_zip(origin: str | bytes) -> zipfile.ZipFile:
    if isinstance(origin, bytes):
        return _open_nested(origin)
    status = Path(origin).stat()
    return _open_on_disk(origin, os.getpid(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _open_nested(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


@lru_cache(maxsize=8)
def _open_on_disk(path: str, *identity: int) -> zipfile.ZipFile:
    """Parse a class's zip once, not once a student; but forks may not share a file position."""
    return zipfile.ZipFile(path)


def expand(files: Iterable[File]) -> list[File]:
    """One submission's files, with each zip's members listed as in a folder of the zip's name."""
    pending = [(file, 0) for file in islice(files, MAX_FILES + 1)]
    if len(pending) > MAX_FILES:
        raise Unreadable(f"The submission holds more than the limit of {MAX_FILES:,} files.")
    found: list[File] = []
    zips = inflated = 0
    for file, depth in pending:
        if file.is_zip and not file.refusal:
            zips += 1
            inflated += file.size if file.member else 0
            try:
                if depth == MAX_ZIP_DEPTH or zips > MAX_ZIPS or inflated > MAX_TOTAL_BYTES:
                    limit = f"{MAX_ZIP_DEPTH} levels, {MAX_ZIPS} zips or {MAX_TOTAL_BYTES // MB} MB"
                    raise Unreadable(f"{file.name} is past the limit of {limit} for inner zips.")
                members = list_zip(file, MAX_ZIP_ENTRIES if zips == 1 else 2 * MAX_FILES)
                if len(pending) > 1 and not any(WORK.search(member.name) for member in members):
                    members = []  # It is data, for the notebook to open.
                if len(pending) + len(members) > MAX_FILES:
                    raise Unreadable(f"{file.name} is past the limit of {MAX_FILES:,} files.")
                pending += [(one.renamed(f"{file.name}/{one.name}"), depth + 1) for one in members]
            except Unreadable as error:
                file = replace(file, refusal=str(error)[len(file.name) + 1 : -1])
        found.append(file)
    return found
