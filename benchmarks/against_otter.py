"""Times whole commands on Otter bundles: ours, Otter, nbgrader and the floor. Exits 1 on a miss."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import click
from nbformat.v4 import new_code_cell
from otter_workloads import LIGHT, REALISTIC, Workload, write_notebook

HERE = Path(__file__).resolve().parent
JOBS = len(os.sched_getaffinity(0))
# Each gets an environment of its own: beside nbgrader's dependencies, Otter imports far slower.
RIVALS = {
    "otter": (
        "otter-grader",
        "ipykernel",
        "numpy",
        "pandas",
        "matplotlib",
        "seaborn",
        "scikit-learn",
    ),
    "nbgrader": ("nbgrader==0.9.6", "ipykernel", "numpy"),
}
# The rivals get the one BLAS thread that we give ourselves, which is faster for them too.
THREADS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Timing(NamedTuple):
    seconds: float
    scores: list[float]


def run(*command: object, cwd: Path | None = None, **variables: str) -> str:
    path = f"{Path(str(command[0])).parent}{os.pathsep}{os.environ['PATH']}"  # As if activated.
    environment = os.environ | THREADS | variables | {"PATH": path}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command[:4]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(*command: object, **variables: str) -> tuple[float, str]:
    start = time.perf_counter()
    output = run(*command, cwd=None, **variables)
    return time.perf_counter() - start, output


def programs_of(rival: str) -> Path:
    """Make the rival's environment if need be, with the versions of libraries that we have."""
    pins = [name if "=" in name else f"{name}=={version(name)}" for name in RIVALS[rival]]
    folder = HERE / ".environments" / rival
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text().split() != pins:
        print(f"Installing {rival} in {folder}.", flush=True)
        run(sys.executable, "-m", "venv", "--clear", folder)
        run(folder / "bin" / "pip", "install", *pins)
        stamp.write_text("\n".join(pins))
    return folder / "bin"


def ours(bundle: Path, notebooks: list[Path]) -> Timing:
    out = tempfile.mkdtemp(dir=bundle.parent)
    grade = [sys.executable, "-m", "autograder", "grade", bundle, *notebooks]
    seconds, _ = timed(*grade, "--out", out, "--jobs", JOBS)
    rows = csv.DictReader(Path(out, "grades.csv").read_text("utf-8-sig").splitlines())
    return Timing(seconds, [float(row["auto_score"]) for row in rows])


def otter(bundle: Path, notebooks: list[Path]) -> Timing:
    programs = programs_of("otter")
    if len(notebooks) > 1:
        command = [programs / "python", HERE / "rivals.py", "otter", JOBS, bundle, *notebooks]
        seconds, output = timed(*command)
        return Timing(seconds, json.loads(output))
    seconds, _ = timed(programs / "otter", "run", "-a", bundle, "-o", bundle.parent, *notebooks)
    tests = json.loads((bundle.parent / "results.json").read_text())["tests"]
    return Timing(seconds, [sum(test.get("score", 0) for test in tests)])


def floor(bundle: Path, notebooks: list[Path]) -> Timing:
    command = [sys.executable, HERE / "rivals.py", "floor", JOBS, bundle, *notebooks]
    seconds, output = timed(*command, MPLBACKEND="agg")
    return Timing(seconds, json.loads(output))


def nbgrader(workload: Workload, size: int, folder: Path) -> Timing:
    """It grades one at a time, so each of its processes gets a course with part of the class."""
    program = programs_of("nbgrader") / "nbgrader"
    courses = [folder / f"course{job}" for job in range(min(JOBS, size))]
    for job, course in enumerate(courses):
        write_notebook(course / "source/hw/hw.ipynb", nbgrader_cells(workload, 0))
        run(program, "generate_assignment", "hw", "--CourseDirectory.course_id=c", cwd=course)
        for student in range(job, size, JOBS):
            path = course / f"submitted/s{student:04}/hw/hw.ipynb"
            write_notebook(path, nbgrader_cells(workload, student))
    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda course: run(program, "autograde", "hw", cwd=course), courses))
    seconds, scores = time.perf_counter() - start, {}
    for course in courses:
        run(program, "export", cwd=course)
        for row in csv.DictReader((course / "grades.csv").read_text().splitlines()):
            scores[row["student_id"]] = float(row["score"])
    return Timing(seconds, [scores[student] for student in sorted(scores)])


def nbgrader_cells(workload: Workload, student: int) -> list[object]:
    def cell(source: str, id: str, *, test: bool) -> object:
        role = {"grade": test, "locked": test, "solution": not test, "task": False}
        marks = {"grade_id": id, "schema_version": 3} | role | ({"points": 1} if test else {})
        return new_code_cell(source, metadata={"nbgrader": marks})

    cells = [new_code_cell(workload.imports)]
    for name, answer in workload.answers(student).items():
        question = workload.questions[name]
        cells.append(cell(answer, name, test=False))
        cells.append(cell(f"assert {question.public}", f"{name}-public", test=True))
        cells.append(cell(f"assert {question.hidden}", f"{name}-hidden", test=True))
    return cells


def compare(title: str, workload: Workload, size: int, target: float) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bundle = workload.write_bundle(folder / "autograder.zip")
        notebooks = workload.write_class(folder / "class", size)
        timings = {}
        for way in ours, otter, floor:
            way(bundle, notebooks[:1])  # Or whoever goes first pays for reading the libraries.
            timings[way.__name__] = way(bundle, notebooks)
        if workload is LIGHT and size > 1:
            timings["nbgrader"] = nbgrader(workload, size, folder)
    mine = timings["ours"]
    print(f"{size} {title}, {JOBS} cores")
    for way, (seconds, scores) in timings.items():
        verdict = "" if scores == mine.scores else f"  SCORES DIFFER: {scores} and {mine.scores}"
        print(f"  {way:9}{seconds:8.2f} s{seconds / mine.seconds:7.2f} times ours{verdict}")
    fast = timings["otter"].seconds / mine.seconds >= target
    print(f"  Target: {target:g} times Otter. {'Met' if fast else 'MISSED'}.", flush=True)
    return fast and all(timing.scores == mine.scores for timing in timings.values())


@click.command()
@click.option("--scale", default=1.0, help="Of the class sizes. The targets are for 1.")
def main(scale: float) -> None:
    """Compare `autograder grade` with Otter, nbgrader and the cells alone."""
    met = [
        compare("light notebooks", LIGHT, max(round(100 * scale), 2), 25),
        compare("realistic notebooks", REALISTIC, max(round(24 * scale), 2), 8),
        compare("submission from cold", LIGHT, 1, 3),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
