"""The end of `setup.sh`: an image that cannot grade should fail to build, not fail students."""

import sys
from importlib.util import find_spec

from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, UsageError
from autograder.gradescope.unpacked import CONTAINER, load_assignment
from autograder.grading.grader import AssignmentGrader
from autograder.intake.definitions import imports
from autograder.sandbox.policy import Policy


def selftest(assignment: Assignment) -> None:
    """Raise unless the lesson's imports are installed and the solution passes every check."""
    grader = AssignmentGrader(assignment, Policy(trusted=True))
    provided = {"otter", "google", *(path.stem for path in assignment.folder.iterdir())}
    imported = {name.partition(".")[0] for name in imports(grader.outline.starter)}
    if missing := [name for name in sorted(imported - provided) if not find_spec(name)]:
        raise UsageError(
            f"The lesson imports `{missing[0]}`. Add its package to `requirements` in "
            "assignment.toml, and build again."
        )
    with grader:  # This also leaves Matplotlib's font cache in the image.
        print(f"{assignment.name}: the solution passes every check.")


if __name__ == "__main__":
    try:
        selftest(load_assignment(CONTAINER))
    except (GraderFault, UsageError) as error:
        sys.exit(str(error))
