"""Joining the people of this run to those whom the gradebook already has."""

from msgspec.structs import replace

from autograder.gradebook import Gradebook, Student
from autograder.intake.people import Directory, Person
from autograder.intake.uploads import Uploads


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
    for upload in uploads.uploads:
        key = upload.student
        # Marks move with the row, so nothing less than a shared id will do.
        if key in earlier and earlier[key].person.ids.items() & upload.person.ids.items():
            book.rename(earlier[key].key, key)
            known[key] = book.student(key)
        old = known.get(key, Student(key=key))
        updated.append(
            Student(
                key=key,
                person=_merged(old.person, upload.person),
                team=upload.team,
                source=upload.source,
                # A file that staff have mended, and grade by itself, is as late as the original.
                submitted_at=upload.submitted_at or old.submitted_at,
                late=upload.late or old.late,
                stranger=key in strangers,
            )
        )
    for upload in uploads.missing:
        key = upload.student
        old = known.get(key) or earlier.get(key) or Student(key=key)
        updated.append(replace(old, person=_merged(old.person, upload.person)))
    return {student.key: student for student in updated if student != known.get(student.key)}


def _merged(old: Person, new: Person) -> Person:
    """A bare file name, or a download graded without its roster, says less than we knew."""
    if old.ids and (not new.ids or new.ids.items() < old.ids.items()):
        return old
    return replace(new, ids=old.ids | new.ids)
