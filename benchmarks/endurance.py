"""Grade a large class, a tenth of it misbehaving, through several kills.

Exits with 1 unless everyone gets what they get alone, nothing is left behind and memory is flat.
"""

import argparse
import csv
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.course.assignment import Assignment
from autograder.course.solution import read_solution

MAX_GROWTH = 1.15
# Each is added to the solution. `NAME` is one of the names that it defines.
WRONG = "def NAME(*args, **kwargs):\n    return -1"
MISBEHAVIOUR = {
    "loops": "def NAME(*args, **kwargs):\n    while True: pass",
    "crashes": "def NAME(*args, **kwargs):\n    import ctypes; ctypes.string_at(0)",
    "unreadable": None,
    "exits": "import os\nos._exit(0)",
    "recurses": "def NAME(*args, **kwargs):\n    return NAME()",
    "hoards": "def NAME(*args, **kwargs):\n    return [bytes(2**34) for _ in range(99)]",
    "floods": "for _ in range(2000): print('x' * 10_000)",
    "lingers": "import os, time\nif os.fork() == 0: time.sleep(600)",
    "litters": "for n in range(500): open(f'litter{n}', 'w').write('x' * 10_000)",
    "never ends": "while True: pass",
}


def write_class(assignment: Assignment, folder: Path, size: int) -> dict[str, str]:
    """Write distinct submissions, and return each student's kind of work."""
    solution, names = read_solution(assignment), assignment.settings.names
    ordinary = {"right": "", **{f"wrong {name}": WRONG.replace("NAME", name) for name in names}}
    kinds = [
        *itertools.islice(itertools.cycle(MISBEHAVIOUR), size // 10),
        *itertools.islice(itertools.cycle(ordinary), size - size // 10),
    ]
    random.Random(0).shuffle(kinds)
    students = {f"student{number:05}": kind for number, kind in enumerate(kinds)}
    folder.mkdir()
    for student, kind in students.items():
        extra = (ordinary | MISBEHAVIOUR)[kind]
        if extra is None:
            (folder / f"{student}.ipynb").write_text('{"cells": [')
        else:
            code = f"# {student}\n{solution}\n{extra.replace('NAME', names[0])}\n"
            (folder / f"{student}.py").write_text(code, encoding="utf-8")
    return students


class Grading:
    """Runs of `grade`, with a temporary folder of their own."""

    def __init__(self, assignment: Assignment, root: Path) -> None:
        self.command = [sys.executable, "-m", "autograder", "grade", str(assignment.folder)]
        self.tmp = root / "tmp"
        self.tmp.mkdir()
        self.seen: set[psutil.Process] = set()

    def start(self, submissions: Path, out: Path) -> psutil.Popen:
        return psutil.Popen(
            [*self.command, str(submissions), "--out", str(out)],
            env=os.environ | {"TMPDIR": str(self.tmp)},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def seconds(self, submissions: Path, out: Path) -> float:
        began = time.monotonic()
        self.start(submissions, out).wait()
        return time.monotonic() - began

    def wait_for(self, run: psutil.Popen, out: Path, done: float) -> list[psutil.Process]:
        """Once so many students have their files, return the run's workers."""
        while not (out / "students").is_dir() or len(os.listdir(out / "students")) < done:  # noqa: PTH208
            if run.poll() is not None:
                sys.exit(f"`grade` ended before it could be killed, with code {run.returncode}.")
            time.sleep(0.02)
        self.seen.update(run.children(recursive=True))
        workers = []
        for child in run.children():
            with suppress(psutil.Error):
                workers += [child] if child.cmdline() == run.cmdline() else []
        return workers

    def leftovers(self) -> list[object]:
        deadline = time.monotonic() + 10
        while any(map(_lives, self.seen)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return [*filter(_lives, self.seen), *self.tmp.iterdir()]


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def read_grades(out: Path) -> dict[str, list[str]]:
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {student: grades for student, _, *grades in list(csv.reader(file))[1:]}


def endure(assignment: Assignment, size: int, root: Path) -> list[str]:
    """Print what was measured, and return what went wrong."""
    submissions, out = root / "class", root / "out"
    students = write_class(assignment, submissions, size)
    grading = Grading(assignment, root)
    kills: list[Callable[[int], None]] = [
        lambda pid: os.killpg(pid, signal.SIGINT),
        lambda pid: os.kill(pid, signal.SIGKILL),
        lambda pid: os.killpg(pid, signal.SIGKILL),
    ]
    began, done = time.monotonic(), 0
    for kill in kills:
        run = grading.start(submissions, out)
        grading.wait_for(run, out, done + max(size // 20, 1))
        kill(run.pid)
        run.wait()
        done = len(list((out / "students").iterdir()))

    run = grading.start(submissions, out)
    grading.wait_for(run, out, done + max(size // 20, 1))[0].kill()
    megabytes = []
    for share in (0.2, 0.8):
        workers = grading.wait_for(run, out, done + share * (size - done))
        sizes = [0]
        for worker in workers:
            with suppress(psutil.Error):
                sizes.append(worker.memory_info().rss)
        megabytes.append((run.memory_info().rss / 2**20, max(sizes) / 2**20))
    faults = [f"The last run exited with {run.returncode}."] if run.wait() else []
    seconds = time.monotonic() - began
    print(f"{size} submissions, {len(kills) + 1} kills: {seconds:.1f} s")
    for name, early, late in zip(("Main process", "Largest worker"), *megabytes, strict=True):
        print(f"{name}: {early:.0f} MB early in the last run, {late:.0f} MB late")
        if early and late > MAX_GROWTH * early:
            faults.append(f"{name} grew by more than {MAX_GROWTH - 1:.0%}.")

    alone = {}
    for kind, student in {kind: student for student, kind in students.items()}.items():
        [file] = submissions.glob(f"{student}.*")
        grading.seconds(file, root / student)
        alone[kind] = read_grades(root / student)[student]
    rerun, start_up = grading.seconds(submissions, out), grading.seconds(file, root / student)
    share = max(rerun - start_up, 0) / seconds
    print(
        f"Rerun, unchanged: {rerun:.2f} s, or {share:.1%} of that beyond {start_up:.2f} s to start"
    )

    grades = read_grades(out)
    faults += [
        f"{student} ({kind}) has {grades.get(student)}, but alone {alone[kind]}."
        for student, kind in students.items()
        if grades.get(student) != alone[kind] or "error" in alone[kind]
    ]
    if len({tuple(row) for row in alone.values()}) < 2:
        faults.append("Everyone has the same grade, so a mix-up would not show.")
    return faults + [f"Left behind: {thing}" for thing in grading.leftovers()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?", default="perceptron")
    parser.add_argument("--size", type=int, default=1000)
    arguments = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on none.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # Under root, student code runs as another user.
        faults = endure(Assignment.find(arguments.assignment), arguments.size, Path(folder))
    print("\n".join(faults) or "Everyone has the grade they get alone, and nothing is left behind.")
    sys.exit(bool(faults))
