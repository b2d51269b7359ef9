"""Lets `otter run` grade with the bundle. Our engine does the work; Otter's kernel gets nothing."""

from __future__ import annotations

import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from otter.plugins import AbstractOtterPlugin
from otter.test_files import GradingResults
from otter.test_files.abstract_test import TestCase, TestCaseResult
from otter.test_files.ok_test import OKTestFile

from autograder.errors import GraderFault, Unreadable, UsageError
from autograder.gradescope.unpacked import load_assignment
from autograder.records import QuestionResult, Result
from autograder.reports.results_json import results_json
from autograder.sandbox.policy import Policy

TRUSTED = "AUTOGRADER_TRUSTED"  # Set to 1, it does what `grade --trusted` does.
_BLANK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    """A fault of ours is raised, so that Otter writes no score."""

    def before_grading(self, config: object) -> None:
        notebook = Path(self.submission_path)
        root, upload = notebook.parents[1], _take_upload(notebook)
        # Only now: a lazy import could have found a student's module in the current folder.
        from autograder.grading.grader import AssignmentGrader
        from autograder.intake.submission import read_submission

        assignment = load_assignment(root)
        policy = Policy(trusted=os.environ.get(TRUSTED) == "1", private=(root,))
        try:
            with AssignmentGrader(assignment, policy) as grader:
                self._result = grader.grade(read_submission([upload], grader.outline))
        except Unreadable as error:
            self._result = Result(status="unreadable", notes=(str(error),))
        except UsageError as error:
            raise UsageError(str(error).replace("pass --trusted", f"set {TRUSTED}=1")) from None
        if self._result.status == "error":
            raise GraderFault(*self._result.attention)
        self._document = results_json(grader.outline, self._result, assignment.settings.gradescope)

    def after_grading(self, results: GradingResults) -> None:
        GradingResults.__init__(results, [_test_file(each) for each in self._result.questions])
        # Otter's own has no top-level score, and lets a browser read the student's text as HTML.
        results.to_gradescope_dict = partial(_ours, self._document)


def _take_upload(notebook: Path) -> Path:
    """Move the student's files out of Otter's reach, and leave it a blank to run.

    Otter would unpickle their log, and its kernel would import their modules.
    """
    folder, upload = notebook.parent, notebook.parents[1] / "upload"
    shutil.rmtree(folder / "tests")  # Otter put these two here.
    if not (folder / "__init__.py").stat().st_size:
        (folder / "__init__.py").unlink()
    upload.mkdir()
    for path in list(folder.iterdir()):
        path.rename(upload / path.name)
    notebook.write_text("" if notebook.suffix == ".py" else _BLANK)
    return upload


def _test_file(question: QuestionResult) -> OKTestFile:
    cases = [TestCase(c.title, "", c.hidden, c.points, None, None) for c in question.checks]
    file = OKTestFile(question.id, f"tests/{question.id}.py", cases, all_or_nothing=False)
    file.test_case_results = [
        TestCaseResult(case, check.message, check.outcome == "passed")
        for case, check in zip(cases, question.checks, strict=True)
    ]
    return file


def _ours(document: dict[str, Any], config: object) -> dict[str, Any]:
    return document
