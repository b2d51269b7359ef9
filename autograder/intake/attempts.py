"""What one student handed in, and which of several attempts counts."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.intake.definitions import imports, progress
from autograder.intake.files import MAX_FILES, MAX_TOTAL_BYTES, File
from autograder.intake.people import Person
from autograder.intake.submission import read_files
from autograder.records import Outline, Submission

_NEEDED = re.compile(r"\.(py|zip|csv|np[yz])$", re.IGNORECASE)


class Upload(Struct, frozen=True, kw_only=True):
    """One student's files, not yet read. The members of a team have one each."""

    student: str  # Unique whatever the letter case, and safe as a folder name.
    person: Person
    team: str = ""
    source: str = ""  # Where the files are in the download, for staff.
    files: tuple[File, ...] = ()
    submitted_at: datetime | None = None  # Without a zone if the LMS gives none.
    serial: int = 0  # Orders attempts that have no time.
    late: bool = False

    @property
    def order(self) -> int:
        """Larger for a later attempt, and 0 if the LMS does not say."""
        return int(self.submitted_at.timestamp()) if self.submitted_at else self.serial

    def read(self, outline: Outline) -> Submission:
        """Raises `Unreadable` with the cause."""
        return read_files(self.files, outline)

    def digest(self) -> str:
        """Changes whenever the files do. Nothing is parsed or inflated."""
        digest = hashlib.sha256()
        room = MAX_TOTAL_BYTES
        for file in self.files[: MAX_FILES + 1]:
            digest.update(repr((file.name, file.size, file.refusal, file.stamp(room))).encode())
            room -= file.size if file.size <= room else 0
        return digest.hexdigest()


def latest_of(rivals: Sequence[Upload], outline: Outline, notes: list[str]) -> Upload:
    """The last attempt that holds an answer. Of equals, the one from the later argument."""
    *earlier, last = ordered = sorted(rivals, key=lambda upload: upload.order)
    newest_first = reversed(range(len(ordered)))
    answers = (at for at in newest_first if _is_answer(ordered[at], rivals, outline))
    chosen, *later = ordered[next(answers, -1) :] if earlier else ordered
    if later:
        notes.append(f"{last.source} holds no answer, so {chosen.source} counts.")
    elif earlier and earlier[-1].order == last.order and earlier[-1].source != last.source:
        notes.append(f"{last.source} counts, but {earlier[-1].source} may be the later one.")
    for one in later:  # A forgotten module or data file completes the work, and sets its time.
        if added := {file.name: file for file in one.files if _NEEDED.search(file.name)}:
            kept = {file.name: file for file in chosen.files}
            chosen = replace(one, files=tuple((kept | added).values()))
            notes.append(f"{one.source} adds {', '.join(added)} to it.")
    return chosen


def _is_answer(upload: Upload, rivals: Sequence[Upload], outline: Outline) -> bool:
    """Whether it is more than a helper for another attempt. A broken notebook is."""
    if not (submission := _read(upload, outline)):
        return any(file.name.lower().endswith(".ipynb") for file in upload.files)
    if outline.names:
        return bool(progress(submission.work.code, outline))
    # An Otter bundle asks for no names.
    others = (_read(rival, outline) for rival in rivals if rival is not upload)
    module = submission.filename.removesuffix(".py")
    return not any(other and module in imports(other.work.code) for other in others)


def _read(upload: Upload, outline: Outline) -> Submission | None:
    with suppress(Unreadable, OSError):
        return upload.read(outline)
    return None
