"""Grades a class some other way, and prints the scores as JSON. Runs in that way's environment.

Usage: rivals.py otter|floor JOBS BUNDLE NOTEBOOK...
"""

import doctest
import gc
import io
import json
import multiprocessing
import os
import sys
import tempfile
import warnings
import zipfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

FORK = multiprocessing.get_context("fork")


def with_otter(jobs: int, bundle: str, notebooks: list[str]) -> list[float]:
    import otter.api  # noqa: F401 - once, for all the workers.

    with ProcessPoolExecutor(jobs, FORK) as pool:
        return list(pool.map(partial(_otter_score, bundle), notebooks))


def _otter_score(bundle: str, notebook: str) -> float:
    return sys.modules["otter.api"].grade_submission(notebook, bundle, quiet=True).total


def on_the_floor(jobs: int, bundle: str, notebooks: list[str]) -> list[float]:
    """The cells and doctests in bare forks of a warm process: no sandbox, no limits, no reports."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
        cases = {}
        for path in Path(folder, "tests").iterdir():
            exec(path.read_text(), names := {})
            cases[path.stem] = [case["code"] for case in names["test"]["suites"][0]["cases"]]
        Path(folder, "files").mkdir(exist_ok=True)
        os.chdir(Path(folder, "files"))
        exec(_cells(notebooks[0])[0], {})
        gc.freeze()
        with FORK.Pool(jobs, maxtasksperchild=1) as pool:
            return pool.map(partial(_bare_score, cases), notebooks, chunksize=1)


def _cells(notebook: str) -> list[str]:
    """From the imports on: the first cell only sets Otter up."""
    cells = json.loads(Path(notebook).read_text())["cells"][1:]
    code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return [source.replace("%matplotlib inline", "") for source in code]


def _bare_score(cases: dict[str, list[str]], notebook: str) -> float:
    passed = []

    def check(name: str) -> None:
        for code in cases[name]:
            test = doctest.DocTestParser().get_doctest(code, names, name, None, None)
            passed.append(not doctest.DocTestRunner().run(test).failed)

    names = {"grader": SimpleNamespace(check=check)}
    for source in _cells(notebook):
        with suppress(Exception), redirect_stdout(io.StringIO()):
            exec(source, names)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
    return sum(passed)


if __name__ == "__main__":
    way, jobs, bundle, *notebooks = sys.argv[1:]
    grade = {"otter": with_otter, "floor": on_the_floor}[way]
    print(json.dumps(grade(int(jobs), bundle, notebooks)))
