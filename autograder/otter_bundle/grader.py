"""Grading submissions with an Otter bundle."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from autograder.course.requirements import import_doubts, missing_modules
from autograder.errors import GraderFault
from autograder.grading.fingerprint import fingerprint
from autograder.intake.definitions import imports
from autograder.notebook.cells import NotebookRun
from autograder.otter_bundle.bundle import read_bundle
from autograder.otter_bundle.layout import (
    cells_to_run,
    expected_checks,
    files_around,
    otter_metadata,
)
from autograder.otter_bundle.requirements import otter_would_have
from autograder.otter_bundle.scoring import final_score, score_question
from autograder.otter_bundle.sitting import UNLOADABLE, Sitting
from autograder.otter_bundle.verdicts import Verdict
from autograder.records import Outline, QuestionResult, Result, Submission, fault
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox

PROGRAM = "autograder.otter_bundle.kernel"
SECONDS = 120  # For a statement or a case. Otter has no limit, and a minute is not unusual.
LOST = "Your notebook left its process unusable, so some tests could not run."
ONLY_AFTER_HIDDEN = (
    "This passes on its own, but not after the hidden tests have run. See whether your code "
    "changes its arguments or a global variable."
)
_TIME_STAMP = re.compile(r"(?<=.)-autograder_\d{4}_[\dT_]+$")  # As `otter assign` adds it.


class BundleGrader:
    """A `records.Grader`."""

    def __init__(self, path: Path, policy: Policy) -> None:
        self._path, self._options = path, path.with_suffix(".toml")
        self._bundle = bundle = read_bundle(path)
        self.policy = replace(policy, private=(*policy.private, path))
        name = bundle.config.assignment_name or _TIME_STAMP.sub("", path.stem)
        possible = sum(question.points for question in bundle.questions.values())
        self.outline = Outline(
            name=re.sub(r"^\.|[/\\\0]", "_", name),
            title=name,
            questions={q.name: round(q.points, 6) for q in bundle.questions.values()},
            max_score=round(bundle.config.points_possible or possible, 6),
        )

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.policy, self._path, self._options)

    def __enter__(self) -> BundleGrader:
        for doubt in self._bundle.doubts:
            logging.getLogger(__name__).warning(doubt)
        needed = imports("\n".join(q.source for q in self._bundle.questions.values()))
        policy = replace(self.policy, preload=(*needed, *self.policy.preload))
        with ExitStack() as stack:
            self._sandbox = stack.enter_context(Sandbox(policy, self._bundle.limits, PROGRAM))
            self._sandbox.verify()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def grade(self, submission: Submission) -> Result:
        wanted = self._bundle.config.assignment_name
        claimed = otter_metadata(submission.metadata).get("assignment_name")
        if wanted and claimed and claimed != wanted:
            cause = f"{submission.filename} is for `{str(claimed)[:80]}`, and this is `{wanted}`."
            return Result(status="unreadable", notes=(cause,))
        try:
            graded, shown = self._sit(submission)
            if absent := otter_would_have(_missing_modules(graded)):
                raise GraderFault(
                    f"It uses what comes with Otter. Run: pip install {' '.join(absent)}"
                )
        except Exception as error:
            return fault(error)
        questions = tuple(self._score(stem, graded, shown) for stem in self._bundle.questions)
        earned = sum(c.points for q in questions for c in q.checks if c.outcome == "passed")
        possible = sum(check.points for question in questions for check in question.checks)
        return Result(
            status="graded",
            score=final_score(self._bundle.config, earned, possible),
            questions=questions,
            notes=(*submission.notes, *shown.notebook.notes, *[LOST] * bool(graded.lost)),
            attention=(*submission.attention, *self._attention(graded)),
            shows_stdout=self._bundle.config.show_stdout,
        )

    def _sit(self, submission: Submission) -> tuple[Sitting, Sitting]:
        """The sitting that decides the verdicts, and the one whose words the student may read."""
        limits, cells = self._bundle.limits, cells_to_run(submission)
        files = files_around(submission, self._bundle.support)
        seconds = limits.statement_seconds or SECONDS
        notebook = NotebookRun(self._sandbox, cells, files, seconds, as_jupyter=True)
        graded = Sitting(
            self._bundle, notebook, expected_checks(cells), limits.question_seconds or SECONDS
        ).run()
        if not graded.went_as_expected:
            graded = replace(graded, notebook=notebook.again(cells), last=graded.checks).run()
        if not graded.cells_to_repeat:
            return graded, graded
        notebook = graded.notebook.again(cells[: graded.cells_to_repeat])
        return graded, replace(graded, notebook=notebook, words_up_to=graded.cells_to_repeat).run()

    def _score(self, stem: str, graded: Sitting, shown: Sitting) -> QuestionResult:
        question = self._bundle.questions[stem]
        unreached = Verdict(False, UNLOADABLE if stem in graded.unloadable else LOST)
        verdicts, reports = [], []
        for at in range(len(question.cases)):
            verdict = graded.verdicts.get(stem, {}).get(at, unreached)
            clean = shown.verdicts.get(stem, {}).get(at) if verdict.quotes else verdict
            verdicts.append(verdict)
            if clean and clean.passed and not verdict.passed:
                reports.append(ONLY_AFTER_HIDDEN)
            else:
                reports.append(clean.report if clean else "")
        return score_question(self._bundle, question, verdicts, reports)

    def _attention(self, graded: Sitting) -> Iterator[str]:
        """What may have cost marks here that Otter would have given."""
        if graded.lost:
            yield graded.lost
        for stem, report in graded.unloadable.items():
            yield f"tests/{stem}.py could not start. {report}"
        yield from import_doubts(_missing_modules(graded))
        notes = "\n".join(graded.notebook.notes)
        if graded.stopped or re.search("was stopped|passed the limit|used up its time", notes):
            yield f"Code crashed or passed a limit. You can raise limits in {self._options.name}."


def _missing_modules(sitting: Sitting) -> list[str]:
    reports = [each.report for verdicts in sitting.verdicts.values() for each in verdicts.values()]
    return missing_modules([*sitting.notebook.notes, *sitting.unloadable.values(), *reports])
