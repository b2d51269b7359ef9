"""What `run_autograder` starts: one process keeps `results.json` true while another grades."""

import json
import multiprocessing
import time
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec import structs

from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, Unreadable
from autograder.gradescope.metadata import Metadata
from autograder.gradescope.rules import Document, over_the_limit, with_history, with_late_penalty
from autograder.gradescope.unpacked import CONTAINER, load_assignment
from autograder.grading.pace import Pace
from autograder.records import Result
from autograder.reports.results_json import results_json
from autograder.sandbox.policy import Policy
from autograder.text import clean

USABLE_TIME = 0.9  # Gradescope's clock starts before ours, and it shows nothing of an overrun.
CORES = 0.5  # The least that a container gets.
OUT_OF_TIME = (
    "Grading ran out of time. These are the checks that had finished; the others earn nothing. "
    "Look for code that is slow or never ends, and tell the course staff if you find none."
)


def run(root: Path, policy: Policy) -> None:
    """Grade `root/submission` into `root/results/results.json`. What is printed is for staff."""
    assignment = load_assignment(root)
    settings = assignment.settings.gradescope
    metadata = Metadata.read(root / "submission_metadata.json")
    if (settings.late or settings.rate_limit) and not metadata.created_at:
        print("No rate limit or late penalty applies: the metadata has no time of submission.")
    elif settings.late and not metadata.due:
        print("No late penalty applies: the metadata has no due date.")

    def write(document: Document) -> None:
        draft = root / "results" / "draft.json"
        draft.write_text(json.dumps(with_history(document, metadata), allow_nan=False))
        draft.replace(draft.with_name("results.json"))

    fault = json.loads((root / "source" / "fault.json").read_text())
    write(fault)
    try:
        if repeated := over_the_limit(metadata, settings):
            write(repeated)
            return
        for document in _supervise(assignment, root / "submission", policy):
            write(with_late_penalty(document, metadata, settings))
    except Exception:
        write(fault)
        raise


def _supervise(assignment: Assignment, upload: Path, policy: Policy) -> Iterator[Document]:
    """Ever fuller results, until the last or the deadline."""
    deadline = time.monotonic() + USABLE_TIME * 60 * assignment.settings.gradescope.timeout_minutes
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe(duplex=False)
    worker = forking.Process(target=_grade, args=(assignment, upload, policy, deadline, theirs))
    with theirs:
        worker.start()
    try:
        while ours.poll(max(deadline - time.monotonic(), 0)):
            document, is_last = ours.recv()
            yield document
            if is_last:
                return
        print("Time ran out. If the submission is not at fault, raise `timeout_minutes`.")
    except EOFError:
        worker.join()
        raise GraderFault(f"The grader ended early, with exit code {worker.exitcode}.") from None
    finally:
        worker.kill()  # The sandbox then ends the student's processes.
        worker.join()
        ours.close()


def _grade(
    assignment: Assignment, upload: Path, policy: Policy, deadline: float, pipe: Connection
) -> None:
    # Imported after the fork, so that the supervisor is never the one to run out of memory.
    from autograder.grading.grader import AssignmentGrader
    from autograder.intake.submission import read_submission

    settings = assignment.settings.gradescope
    grader = AssignmentGrader(_within_memory(assignment), policy)

    def send_so_far(result: Result) -> None:
        result = structs.replace(result, notes=(OUT_OF_TIME, *result.notes))
        pipe.send((results_json(grader.outline, result, settings), False))

    try:
        submission = read_submission([upload], grader.outline)
    except Unreadable as error:
        result = Result(status="unreadable", notes=(str(error),))
    else:
        with grader:
            pace = Pace(lambda: CORES * (deadline - time.monotonic()), send_so_far)
            result = grader.grade(submission, pace=pace)
    for line in _for_staff(result):
        print(clean(line), flush=True)
    pipe.send((results_json(grader.outline, result, settings), True))


def _within_memory(assignment: Assignment) -> Assignment:
    """Leave half of the container's memory to the grader and the libraries."""
    settings = assignment.settings
    most = min(settings.limits.memory_mb, settings.gradescope.container_mb // 2)
    limits = structs.replace(settings.limits, memory_mb=most)
    return replace(assignment, settings=structs.replace(settings, limits=limits))


def _for_staff(result: Result) -> Iterator[str]:
    yield from result.attention
    for question in result.questions:
        for check in question.checks:
            if check.staff_detail:
                yield f"\n{question.id}: {check.title}\n{check.staff_detail}"


if __name__ == "__main__":
    # `run_autograder` has tightened the file modes. The sandbox sees for itself that they hold.
    run(CONTAINER, Policy(file_modes_suffice=True, private=(CONTAINER, *CONTAINER.iterdir())))
