"""Grading submissions to one of a course's assignments."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property, partial

from autograder.checks.explain import MISFIT
from autograder.checks.suite import Suite, Verdict
from autograder.course.assignment import Assignment
from autograder.course.lesson import lesson_cells
from autograder.course.requirements import import_doubts, missing_modules, require_installed
from autograder.course.solution import read_solution
from autograder.course.template import starter_code
from autograder.course.toml import place_of
from autograder.errors import GraderFault, UsageError
from autograder.grading.diagnosis import Diagnoser
from autograder.grading.examination import Attempt, Examination
from autograder.grading.fingerprint import fingerprint
from autograder.grading.independence import Demonstrations, Independence
from autograder.grading.pace import UNHURRIED, Pace
from autograder.grading.scoring import score_question, total
from autograder.intake.definitions import answers_in, imports
from autograder.notebook.cells import Code, NotebookRun
from autograder.notebook.session import PROGRAM
from autograder.records import Outline, Result, Submission, fault
from autograder.remote.failure import Stopped
from autograder.remote.link import Link
from autograder.sandbox.meter import own_memory_limit
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox

BASE_SECONDS = 5  # Enough to import a heavy library inside a function.
_WAYS_TO_IMPORT = "__import__ builtins eval exec importlib modules pickle pkgutil pydoc".split()


class AssignmentGrader:
    """A `records.Grader`. Another `seed` gives the checks other data and students other draws."""

    def __init__(
        self,
        assignment: Assignment,
        policy: Policy,
        *,
        seed: int = 0,
        skip_demonstrations: bool = True,
    ) -> None:
        self.assignment = assignment
        settings = assignment.settings
        require_installed(settings.requirements)
        lesson = lesson_cells(assignment)
        starter = starter_code(assignment)
        self._demonstrations = Demonstrations(lesson if skip_demonstrations else [], settings.names)
        self._imports = imports(f"{starter}\n{read_solution(assignment)}")
        self.policy = replace(policy, private=(*policy.private, assignment.secrets))
        self.suite = Suite(assignment, seed=seed)
        for id in settings.questions:
            if not self.suite.of(id):
                raise UsageError(
                    f"{place_of(assignment.folder / 'assignment.toml', '.' + id)}: `{id}` has no "
                    f'checks. Write a test marked `@check("{id}")`.'
                )
        self.outline = Outline(
            name=assignment.name,
            title=settings.title,
            questions={id: total(self.suite.of(id)) for id in settings.questions},
            max_score=total(self.suite.checks),
            written=settings.written,
            names=settings.names,
            starter=starter,
        )
        self.diagnoser = Diagnoser(self.suite)
        self._data = assignment.data_files()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.policy, self.assignment.folder, self.assignment.secrets)

    def __enter__(self) -> AssignmentGrader:
        """Start the sandbox and, while it warms up, see that the solution passes every check."""
        policy = replace(self.policy, preload=(*self._imports, *self.policy.preload))
        with ExitStack() as stack:
            sandbox = Sandbox(policy, self.assignment.settings.limits, PROGRAM)
            self._sandbox = stack.enter_context(sandbox)
            self._time_the_solution()
            sandbox.verify()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def grade(
        self,
        submission: Submission,
        *,
        questions: Collection[str] | None = None,
        diagnose: bool = True,
        pace: Pace = UNHURRIED,
    ) -> Result:
        """Grade every question, or only some."""
        chosen = [id for id in self.outline.questions if questions is None or id in questions]
        try:
            attempts, notes = self.examine(submission, chosen, pace=pace)
            return self._result(submission, attempts, notes, diagnose=diagnose)
        except Exception as error:
            return fault(error)

    def _result(
        self,
        submission: Submission,
        attempts: dict[str, Attempt],
        notes: list[str],
        *,
        diagnose: bool,
    ) -> Result:
        results = tuple(
            score_question(
                id,
                self.suite.of(id),
                attempt,
                self.diagnoser.diagnose(id, attempt.verdicts) if diagnose else "",
            )
            for id, attempt in attempts.items()
        )
        verdicts = [(c, v) for attempt in attempts.values() for c, v in attempt.verdicts.items()]
        misfits = {
            c.mark.question for c, v in verdicts if v.failure and v.failure.symptom == MISFIT
        }
        doubts = [
            f"A check of `{id}` could not use the answer's result. See whether that is fair."
            for id in sorted(misfits)
        ]
        if failures := [verdict.report for _, verdict in verdicts if verdict.failure]:
            doubts += import_doubts(missing_modules([*notes, *failures]))
        return Result(
            status="graded",
            score=round(sum(result.score for result in results), 6),
            questions=results,
            notes=(*submission.notes, *notes),
            attention=(*submission.attention, *doubts),
            metrics={name: value for _, v in verdicts for name, value in v.metrics.items()},
        )

    def examine(
        self,
        submission: Submission,
        questions: list[str],
        *,
        seconds: dict[str, float] | None = None,
        stop_early: bool = False,
        pace: Pace = UNHURRIED,
    ) -> tuple[dict[str, Attempt], list[str]]:
        """The verdicts behind a grade, and notes on the cells. `seconds` replaces the limits."""
        cells = _cells_to_run(submission, self.outline.names)
        files = submission.files | self._data
        stateless, needs_lesson = Independence()
        if not any(name.endswith(".py") for name in files):
            stateless, needs_lesson = self._demonstrations.independence_of(cells)
        if not needs_lesson:
            cells = self._demonstrations.without(cells)
        each = pace.share(3, self.statement_seconds)
        notebook = NotebookRun(
            self._sandbox, cells, files, each, self.outline.names, budget=pace.share(6)
        )
        mentions = cache(partial(_may_import, cells, files))

        def report(attempts: dict[str, Attempt]) -> None:
            if pace.so_far:
                pace.so_far(self._result(submission, attempts, notebook.notes, diagnose=False))

        try:
            with own_memory_limit(self.assignment.settings.limits.memory_mb), notebook:
                limits = seconds or self.question_seconds
                examination = Examination(
                    self.suite, notebook, limits, mentions, stateless, stop_early, pace, report
                )
                return examination.run(questions), notebook.notes
        except Stopped as stop:
            lost = {id: Attempt({self.suite.of(id)[0]: Verdict(stop)}) for id in questions}
            return lost, [*notebook.notes, stop.message]

    def _time_the_solution(self) -> None:
        limits = self.assignment.settings.limits
        started = time.thread_time()
        names = vars(self.suite.bench.solution)
        loading = time.thread_time() - started
        self.reference_seconds = dict.fromkeys(self.outline.questions, 0.0)
        for check in self.suite.checks:
            started = time.thread_time()
            verdict = self.suite.run(check, Link.local(names))
            self.reference_seconds[check.mark.question] += time.thread_time() - started
            if verdict.failure:
                raise GraderFault(
                    f"{check.place}: the solution fails this check. Mend one of the two. "
                    + " ".join(verdict.failure.message.split())
                )
        self.question_seconds = {
            id: limits.question_seconds or _allowance(seconds)
            for id, seconds in self.reference_seconds.items()
        }
        longest = max(self.question_seconds.values()) + 5 * loading
        self.statement_seconds = limits.statement_seconds or max(longest, BASE_SECONDS)


def _allowance(reference_seconds: float) -> float:
    """Loops can take hundreds of times as long as quick NumPy, but not as a slow reference."""
    return BASE_SECONDS + 30 * math.sqrt(reference_seconds) + 3 * reference_seconds


def _may_import(cells: list[Code], files: dict[str, bytes], modules: tuple[str, ...]) -> bool:
    """Whether any code that could run names one of the modules, or a way to get at it unnamed."""
    signs = [*(re.escape(module.partition(".")[0]) for module in modules), *_WAYS_TO_IMPORT]
    programs = [data for name, data in files.items() if name.endswith((".py", ".ipynb"))]
    texts = "\n".join(cell.source for cell in cells).encode(errors="replace"), *programs
    return any(re.search(rf"\b({'|'.join(signs)})\b".encode(), text) for text in texts)


def _cells_to_run(submission: Submission, names: tuple[str, ...]) -> list[Code]:
    """The code cells, and any answer that exists only in a cell turned into text by accident."""
    code = [cell.source for cell in submission.cells if cell.kind == "code"]

    def is_stranded_answer(text: str) -> bool:
        found = (
            answers_in(text).intersection(names) if re.search(r"(?m)^(def|class) ", text) else ()
        )
        return bool(found) and not any(answers_in(source).intersection(found) for source in code)

    return [
        Code("your script" if submission.is_script else f"cell {number}", cell.source)
        for number, cell in enumerate(submission.cells, 1)
        if cell.kind == "code" or is_stranded_answer(cell.source)
    ]
