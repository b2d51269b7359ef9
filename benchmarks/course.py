"""Times whole commands on this course: against the floor, on a rerun, and at ten times the size."""

import argparse
import csv
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from autograder.authoring.notebooks import fill, notebook_bytes
from autograder.course.assignment import Assignment, assignment_folders
from autograder.course.solution import read_mistakes, read_solution, run_source
from autograder.course.template import make_template
from autograder.student.checks import PublicChecks

WORKERS = str(os.cpu_count())
AUTOGRADER = [sys.executable, "-m", "autograder"]
KEEPS_STATE = "notes = []\ndef note(text): notes.append(text)"
FLOOR = [sys.executable, str(Path(__file__).with_name("floor.py"))]


@dataclass
class Run:
    seconds: float
    cpu: float  # Of every process.
    megabytes: float  # The peak of the command's own process.
    output: str


def run(*command: object) -> Run:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, before, peak = time.monotonic(), cpu(), 0
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, env=environment)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Run(time.monotonic() - began, cpu() - before, peak / 2**20, output.read())


def write_class(
    assignment: Assignment, folder: Path, size: int, *, lesson: bool = True, messy: bool = False
) -> Path:
    """Filled-in templates, no two alike. Without the `lesson`, only the answers' cells.

    In a `messy` class all keep state, so no cell can be skipped, and a third make a known mistake.
    """
    mistakes = read_mistakes(assignment)
    template, solution = make_template(assignment), read_solution(assignment)
    folder.mkdir()
    for number in range(size):
        is_wrong = messy and number % 3 == 0
        source = mistakes[number % len(mistakes)].source if is_wrong else solution
        cells = fill(template, f"STUDENT = {number}\n{source}\n{KEEPS_STATE * messy}")
        kept = [cell for cell in cells if lesson or "stub" in cell.metadata.get("autograder", ())]
        name = f"sample-{number:05}{'-wrong' * is_wrong}.ipynb"
        (folder / name).write_bytes(notebook_bytes(assignment.name, kept))
    return folder


def grade(assignment: Assignment, submissions: Path) -> Run:
    out = f"{submissions}-grades"
    return run(
        *AUTOGRADER, "grade", assignment.folder, submissions, "--out", out, "--jobs", WORKERS
    )


def beside_floor(assignment: Assignment, submissions: Path) -> tuple[Run, Run, float]:
    """Our run, the floor's, and the CPU time of the students' own code. Scores must agree."""
    ours, floor = (
        grade(assignment, submissions),
        run(*FLOOR, assignment.folder, submissions, WORKERS),
    )
    results = list(map(json.loads, floor.output.splitlines()))
    with Path(f"{submissions}-grades/grades.csv").open(encoding="utf-8-sig") as sheet:
        scores = {row["student"]: float(row["auto_score"]) for row in csv.DictReader(sheet)}
    # The floor lets one mistake cost every question that builds on it.
    if any(scores[student] != score for student, score, _ in results if "wrong" not in student):
        sys.exit(f"The scores on {assignment.name} differ from the floor's.")
    return ours, floor, sum(seconds for *_, seconds in results)


def floors(root: Path, size: int, *, messy: bool = False) -> None:
    print(
        f"{size} {'messy' if messy else 'filled-in'} templates; target: within 1.5 times the floor"
    )
    for assignment in map(Assignment.load, assignment_folders(Path.cwd())):
        ours, floor, _ = beside_floor(
            assignment,
            write_class(assignment, root / f"{assignment.name}-{messy}", size, messy=messy),
        )
        ratio = ours.seconds / floor.seconds
        print(
            f"  {assignment.name}: {ours.seconds:.1f} s, floor {floor.seconds:.1f} s, {ratio:.2f}"
        )


def messy(root: Path, size: int) -> None:
    floors(root, size // 4, messy=True)


def overhead(root: Path, size: int) -> None:
    assignment = Assignment.find("perceptron")
    submissions = write_class(assignment, root / "bare", size, lesson=False)
    ours, floor, students = beside_floor(assignment, submissions)
    print(
        f"perceptron, core-seconds a submission; target: 0.15 of overhead\n"
        f"  {ours.cpu / size:.3f} in all, {(ours.cpu - students) / size:.3f} beyond the cells and "
        f"the called functions, {(ours.cpu - floor.cpu) / size:.3f} beyond the floor"
    )


def scale(root: Path, size: int) -> None:
    course = shutil.copytree(Path(__file__).parents[1] / "autograder/example", root / "course")
    assignment = Assignment.load(course / "assignments/example")
    alone = write_class(assignment, root / "alone", 1)
    start_up = [grade(assignment, alone) for _ in range(2)][1]
    print(f"The example assignment; start-up takes {start_up.seconds:.2f} s")
    for count in 5 * size, 50 * size:
        submissions = write_class(assignment, root / f"class{count}", count)
        first, again = grade(assignment, submissions), grade(assignment, submissions)
        export = run(
            *AUTOGRADER,
            "export",
            f"{submissions}-grades",
            "--to",
            "otter",
            "--partial",
            "--out",
            root / f"{count}.csv",
        )
        share = (again.seconds - start_up.seconds) / first.seconds
        print(
            f"  {count}: {first.seconds / count * 1000:.1f} ms each, {first.megabytes:.0f} MB; "
            f"rerun {again.seconds:.2f} s, {share:.1%} beyond start-up; "
            f"export {export.seconds:.2f} s"
        )


def commands(root: Path, _: int) -> None:
    best = min(run(*AUTOGRADER, "--help").seconds for _ in range(5))
    print(f"--help: {best:.2f} s")
    print(f"build, all six: {run(*AUTOGRADER, 'build', '--out', root / 'dist').seconds:.1f} s")
    assignment = Assignment.find("perceptron")
    handout = shutil.copytree("student_template/perceptron", root / "handout")
    (solved,) = write_class(assignment, root / "solved", 1).iterdir()
    notebook = shutil.copy(solved, handout / "perceptron.ipynb")
    print(f"check, perceptron: {run(*AUTOGRADER, 'check', notebook).seconds:.1f} s")
    seconds = {}
    for assignment in map(Assignment.load, assignment_folders(Path.cwd())):
        checks = PublicChecks(assignment.folder)
        names = vars(run_source(assignment, read_solution(assignment)))
        for question in assignment.settings.questions:
            began = time.monotonic()
            checks.run(question, names)
            seconds[question] = time.monotonic() - began
    slowest = ", ".join(f"{id} {seconds[id]:.2f} s" for id in sorted(seconds, key=seconds.get)[-3:])
    print(f"grader.check: median {median(seconds.values()):.3f} s; slowest {slowest}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, floors, messy, scale, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--size", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](Path(folder), arguments.size)
