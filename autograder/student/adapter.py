"""Importing this makes Otter's `grader.check` run the public checks.

Otter's own test files show a failure as a line of the test, and as unescaped HTML.
"""

from __future__ import annotations

import base64
import html
import io
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import otter.test_files
from otter.test_files.abstract_test import TestCase, TestCaseResult, TestFile

from autograder.course.assignment import SETTINGS_FILE
from autograder.errors import UsageError
from autograder.records import Curves
from autograder.reports.chart import lay_out
from autograder.student.checks import PublicChecks
from autograder.student.export import Notice, export

_checks_in = cache(PublicChecks)


class Question(TestFile):  # type: ignore[misc]
    """What `grader.check` returns: `tests/<question>.py`, with our report as its one case."""

    @classmethod
    def from_file(cls, path: str) -> Question:
        return cls(Path(path).stem, path, [TestCase("public checks", None, False, 1, None, None)])

    @classmethod
    def from_metadata(cls, source: object, path: str) -> Question:
        raise NotImplementedError("a handout keeps no tests in the notebook")

    def run(self, names: dict[str, Any]) -> None:
        report = self.report = _checks_in(Path(self.path).resolve().parents[1]).run(
            self.name, names
        )
        self.test_case_results = [TestCaseResult(self.test_cases[0], report.text, report.passed)]

    def summary(self, public_only: bool = False) -> str:
        return self.report.text

    def _repr_html_(self) -> str:
        colour = "#2e8540" if self.report.passed else "#d1495b"
        style = f"white-space: pre-wrap; border-left: 4px solid {colour}; padding: 0.3em 0.8em"
        plots = "".join(map(_plot, self.report.curves))
        return f'<pre style="{style}">{html.escape(self.report.text)}</pre>{plots}'


otter.test_files.ExceptionTestFile = Question


def adapt(grader: Any) -> None:
    """Tie a `Notebook` to the handout in the current folder, wherever the student goes next."""
    folder = Path.cwd().resolve()
    if not (folder / SETTINGS_FILE).is_file():
        raise Notice(
            f"The handout's files are not in {folder}. Unzip the whole handout, and open the "
            "notebook from inside its folder."
        )
    try:
        assignment = _checks_in(folder).assignment
    except UsageError as error:
        raise Notice(
            f"The checks cannot start: {error}\nIf that file is yours, rename it: `test_*.py` is "
            "kept for checks. Otherwise unzip the handout again."
        ) from None
    grader._tests_dir = str(folder / "tests")
    grader.check = partial(_check, grader, list(assignment.settings.questions))
    grader.export = partial(export, grader, assignment)


def _check(
    grader: Any, questions: list[str], question: str, global_env: dict[str, Any] | None = None
) -> Any:
    if question not in questions:
        raise Notice(f"There is no question `{question}`. There are: {', '.join(questions)}.")
    names = sys._getframe(1).f_globals if global_env is None else global_env
    return otter.Notebook.check(grader, question, names)


def _plot(curves: Curves) -> str:
    from matplotlib.figure import Figure

    if not (chart := lay_out(curves)):
        return ""
    figure = Figure(figsize=(5, 2.8), dpi=80, layout="constrained")
    axes = figure.subplots()
    runs = {"yours": curves.student, "expected": curves.expected}
    for (label, run), line in zip(runs.items(), ("-", "--"), strict=True):
        if any(value is not None for value in run):
            axes.plot(curves.steps, np.array(run, dtype=float), line, label=label)
    axes.set(xlabel="step", ylabel=curves.label, yscale="log" if chart.logarithmic else "linear")
    axes.legend()
    image = io.BytesIO()
    figure.savefig(image, format="png")
    data = base64.b64encode(image.getvalue()).decode()
    return (
        f'<img alt="Your {html.escape(curves.label)} by step" src="data:image/png;base64,{data}">'
    )
