"""`build`: from an assignment's sources to its template and its zips."""

from pathlib import Path

from autograder.authoring.gradescope import gradescope_zip
from autograder.authoring.handout import (
    handout_zip,
    template_files,
    template_folder,
    write_template,
)
from autograder.authoring.leaks import refuse_leaks
from autograder.authoring.trial import try_out
from autograder.course.assignment import Assignment
from autograder.course.files import write_folder
from autograder.errors import UsageError
from autograder.records import Outline


def build_assignment(assignment: Assignment, out: Path) -> tuple[Outline, list[Path]]:
    """Refresh the template and write the zips, whose paths it returns. A refusal writes nothing."""
    for public in assignment.folder.parent, template_folder(assignment).parent:
        if out.resolve().is_relative_to(public):
            raise UsageError(f"One zip holds the solution. Choose an --out outside {public}.")
    template = template_files(assignment)
    refuse_leaks(assignment)
    outline = try_out(assignment, template)
    zips = {f"{assignment.name}-handout.zip": handout_zip(assignment, template)}
    zips[f"{assignment.name}-gradescope.zip"] = gradescope_zip(assignment, outline)
    write_template(assignment, template)
    write_folder(out, zips)
    return outline, [out / name for name in zips]
