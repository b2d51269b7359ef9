"""Joining the people of this run to those whom the gradebook already has."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.batch import terminal
from autograder.batch.graders import sample
from autograder.errors import UsageError
from autograder.gradebook import Gradebook, Student
from autograder.gradebook.database import FILENAME, Database
from autograder.intake.attempts import Upload
from autograder.intake.people import Directory, Person
from autograder.intake.roster import Roster
from autograder.intake.submission import FOREIGN
from autograder.intake.uploads import Uploads
from autograder.records import Result, Work

_TOO_MANY_FOREIGN = 3


def with_known_groups(roster: Roster | None, folder: Path) -> Roster | None:
    """A roster that lists no groups must not split up those that an earlier one gave."""
    if not (folder / FILENAME).exists() or (roster and any(one.group for one in roster.people)):
        return roster
    with Gradebook(Database(folder / FILENAME)) as book:
        if not any(student.person.group for student in book.students()):
            return roster
        known = [student.person for student in book.students() if not student.stranger]
    if not roster:
        return Roster(header=[], rows=[[]], columns={}, people=known, places=[[0]] * len(known))
    people = list(roster.people)
    for person, rows in zip(known, Directory(people).match(known), strict=True):
        if len(rows) == 1:
            people[rows[0]] = replace(people[rows[0]], group=person.group)
    return replace(roster, people=people)


def refuse_other_assignment(book: Gradebook, uploads: Sequence[Upload]) -> None:
    """The wrong download would turn a class's grades into zeros."""
    if "graded" not in book.statuses():
        return
    outline, foreign = book.outline, 0
    for submission in sample(uploads, outline):
        if FOREIGN not in submission.attention:
            return
        foreign += 1
    if foreign >= _TOO_MANY_FOREIGN:
        raise UsageError(
            f"These submissions look like another assignment's, and {book.folder} holds grades "
            f"for `{outline.name}`. Check the download, or choose another --out folder."
        )


def without_older(book: Gradebook, uploads: Uploads) -> Uploads:
    """An old download must not undo a resubmission."""
    graded = {student.key: student.order for student in book.students() if student.order}
    older = {one.student for one in uploads.uploads if 0 < one.order < graded.get(one.student, 0)}
    terminal.print_some("Kept a later attempt than the one in this download", sorted(older))
    return replace(uploads, uploads=[one for one in uploads.uploads if one.student not in older])


def updated_students(book: Gradebook, uploads: Uploads) -> dict[str, Student]:
    """Those whom the gradebook lacks, or knows differently. It never forgets an id or a name.

    A key follows the file's name, so one person may have had another key in an earlier run. Their
    row is then renamed if they have files now, and otherwise kept, so nobody is listed twice.
    """
    known = {student.key: student for student in book.students()}
    everyone = [*uploads.uploads, *uploads.missing]
    others = [known[key] for key in sorted(known.keys() - {one.student for one in everyone})]
    earlier: dict[str, Student] = {}
    if others:
        matches = Directory([one.person for one in everyone]).match([o.person for o in others])
        for other, rows in zip(others, matches, strict=True):
            if len(rows) == 1 and everyone[rows[0]].student not in known:
                earlier[everyone[rows[0]].student] = other

    updated = []
    strangers = set(uploads.strangers)
    by_file = {other.source: other for other in others if other.source and not other.team}
    for upload in uploads.uploads:
        key = upload.student
        old = known.get(key, Student(key=key))
        # Marks move with the row, so nothing less than a shared id, or the same file, will do.
        other = earlier.get(key, old)
        if other.key in known and other.person.ids.items() & upload.person.ids.items():
            old = other
        if upload.source in by_file and not old.source:
            old = replace(by_file[upload.source], person=Person())
        if old.key != key:
            book.rename(old.key, key)
            by_file.pop(old.source, None)
            del known[old.key]
        updated.append(
            Student(
                key=key,
                person=_merged(old.person, upload.person),
                team=upload.team,
                source=upload.source,
                # A file that staff have mended, and grade by itself, is as late as the original.
                submitted_at=upload.submitted_at or old.submitted_at,
                order=upload.order or old.order,
                late=upload.late or old.late,
                stranger=key in strangers,
            )
        )
    for upload in uploads.missing:
        key = upload.student
        old = known.get(earlier[key].key if key in earlier else key, Student(key=key))
        if old.team and old.person.group != upload.person.group:  # They have left their group.
            old = Student(key=old.key, person=upload.person)
            book.save_result(old, Result(status="missing"), Work())
        updated.append(replace(old, person=_merged(old.person, upload.person)))
    return {student.key: student for student in updated if student != known.get(student.key)}


def _merged(old: Person, new: Person) -> Person:
    """A bare file name, or a download graded without its roster, says less than we knew."""
    if old.ids and (not new.ids or new.ids.items() < old.ids.items()):
        return old
    return replace(new, ids=old.ids | new.ids)
