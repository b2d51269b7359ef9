"""Putting checks, right answers, known mistakes and mutants through the grader."""

import ast
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.audit.dismissals import identity, read_dismissals
from autograder.audit.findings import Audit, Kind, Problem, Trial
from autograder.audit.mutants import Mutant, make_mutants
from autograder.audit.observe import Observer
from autograder.audit.operators import name_of
from autograder.audit.sabotage import can_fail, is_objection
from autograder.audit.workers import Job, interrupting, run_jobs
from autograder.checks.collect import Check
from autograder.checks.suite import Verdict
from autograder.course.solution import (
    Mistake,
    read_mistakes,
    read_solution,
    run_source,
)
from autograder.course.toml import place_of
from autograder.errors import GraderFault, UsageError
from autograder.grading.examination import Attempt
from autograder.grading.grader import AssignmentGrader
from autograder.records import Cell, Submission
from autograder.remote.failure import Stopped
from autograder.remote.link import Link
from autograder.text import clip

SEEDS = (0, 1, 2)  # Students are graded on the first.
_Losses = dict[Check, Verdict]


class Auditor:
    """Audits the assignment of a grader that is not yet entered."""

    def __init__(self, grader: AssignmentGrader) -> None:
        self._grader, self._assignment, self._suite = grader, grader.assignment, grader.suite
        self._questions = list(self._assignment.settings.questions)
        self._solution = read_solution(self._assignment)
        self._mistakes = read_mistakes(self._assignment)
        self._dismissed = read_dismissals(self._assignment)

    def run(self) -> Audit:
        assignment, observer = self._assignment, Observer(self._solution)
        trials = list(self._rehearse(observer))
        if not any(trial.problem is Problem.SOLUTION_FAILS for trial in trials):
            mutants = make_mutants(self._solution, assignment.settings, observer.seen)
            answers = [assignment.solution, *sorted(assignment.secrets.glob("right/*.py"))]
            jobs: list[Job] = [
                *(partial(self._try_right, path) for path in answers),
                *(partial(self._try_check, check) for check in self._suite.checks),
                *(partial(self._try_mistake, mistake) for mistake in self._mistakes),
                *(partial(self._try_mutant, mutant) for mutant in mutants),
            ]
            with self._grader:
                self._short_limits = self._find_short_limits()
                trials += run_jobs(jobs, assignment.name)
            stale = self._dismissed.keys() - {identity(mutant.diff) for mutant in mutants}
            trials += [
                Trial("", None, Problem.STALE, self._dismissed[key]) for key in sorted(stale)
            ]
        return Audit(assignment.name, self._questions, trials)

    def _rehearse(self, observer: Observer) -> Iterator[Trial]:
        """Watch the solution take each check, and set aside those that the grader would refuse."""
        names = observer.run(self._assignment)
        self._require_mistakes_to_load()
        for check in list(self._suite.checks):
            question = check.mark.question
            try:
                verdict = self._suite.run(check, Link.local(names))
            except GraderFault as fault:
                self._suite.checks.remove(check)
                yield Trial(question, Kind.CHECK, Problem.UNUSABLE, str(fault))
                continue
            if verdict.failure:
                detail = f"{_name(check)}\n{verdict.report}"
                yield Trial(question, Kind.CHECK, Problem.SOLUTION_FAILS, detail)

    def _require_mistakes_to_load(self) -> None:
        for mistake in self._mistakes:
            try:
                run_source(self._assignment, mistake.source)
            except UsageError as error:
                place = place_of(self._assignment.secrets / "mistakes.toml", mistake.hint[:40])
                raise UsageError(f"{place}: with this edit, {error}") from None

    def _find_short_limits(self) -> dict[str, float]:
        """Little time for endless mutants, provided that the solution needs under half of it."""
        halves = {
            id: 0.25 + 2.5 * seconds for id, seconds in self._grader.reference_seconds.items()
        }
        attempts = self._examine(self._solution, self._questions, SEEDS[0], seconds=halves)
        return {
            id: self._grader.question_seconds[id] if self._lost(id, attempt) else 2 * halves[id]
            for id, attempt in attempts.items()
        }

    def _try_check(self, check: Check) -> Iterator[Trial]:
        question = check.mark.question
        self._suite.bench.seed = SEEDS[0]
        with interrupting(self._grader.question_seconds[question]):
            sound = can_fail(self._suite, check)
        mistakes = (mistake for mistake in self._mistakes if mistake.question == question)
        sound = sound or any(self._objects(check, mistake) for mistake in mistakes)
        yield Trial(question, Kind.CHECK, None if sound else Problem.CANNOT_FAIL, _name(check))

    def _objects(self, check: Check, mistake: Mistake) -> bool:
        try:
            [attempt] = self._examine(mistake.source, [mistake.question], SEEDS[0]).values()
        except GraderFault:  # The mistake's own trial reports it.
            return False
        return check in attempt.verdicts and is_objection(attempt.verdicts[check].failure)

    def _try_right(self, path: Path) -> Iterator[Trial]:
        source, name = path.read_text(encoding="utf-8-sig"), path.name
        try:
            runs = {seed: self._examine(source, self._questions, seed) for seed in SEEDS}
        except GraderFault as fault:
            yield Trial("", Kind.RIGHT, Problem.BREAKS, f"{name}: {fault}")
            return
        for id in self._questions:
            if failing := [seed for seed in SEEDS if self._lost(id, runs[seed][id])]:
                problem = Problem.LUCK if len(failing) < len(SEEDS) else Problem.LOSES_MARKS
                why = _first_failure(runs[failing[0]][id])
                yield Trial(id, Kind.RIGHT, problem, f"{name} fails {_on(failing)}: {why}")
            else:
                yield Trial(id, Kind.RIGHT)

    def _try_mistake(self, mistake: Mistake) -> Iterator[Trial]:
        try:
            problem, more = self._judge_mistake(mistake)
        except GraderFault as fault:
            problem, more = Problem.BREAKS, str(fault)
        yield Trial(mistake.question, Kind.MISTAKE, problem, f'"{mistake.hint}"\n  {more}')

    def _judge_mistake(self, mistake: Mistake) -> tuple[Problem | None, str]:
        question = mistake.question
        [attempt] = self._examine(mistake.source, [question], SEEDS[0]).values()
        if attempt.failed_with(Stopped):
            return Problem.HANGS, ""
        # Before the seed changes, as the diagnoser remembers what it sees.
        with interrupting(self._grader.question_seconds[question]):
            hint = self._grader.diagnoser.diagnose(question, attempt.verdicts)
        passes = self._passing_seeds(mistake.source, (question,), self._lost(question, attempt))
        if len(passes) == len(SEEDS):
            return Problem.MISTAKE_PASSES, ""
        if passes:
            return Problem.LUCK, f"earns full marks {_on(passes)}"
        if hint != mistake.hint:
            return Problem.WRONG_HINT, f'draws "{hint}"' if hint else "draws no hint"
        return None, ""

    def _try_mutant(self, mutant: Mutant) -> Iterator[Trial]:
        dismissed = identity(mutant.diff) in self._dismissed
        try:
            problem, more = self._judge_mutant(mutant, dismissed)
        except GraderFault as fault:
            problem, more = Problem.BREAKS, str(fault)
        kind = Kind.DISMISSED if dismissed else Kind.MUTANT
        yield Trial(mutant.questions[0], kind, problem, f"{mutant.diff}\n{more}")

    def _judge_mutant(self, mutant: Mutant, dismissed: bool) -> tuple[Problem | None, str]:
        limits = None if dismissed else self._short_limits
        lost = self._first_loss(mutant.source, mutant.questions, SEEDS[0], limits)
        if dismissed:
            return (
                (Problem.DISMISSED_FAILS, f"fails {_name(next(iter(lost)))}")
                if lost
                else (None, "")
            )
        if not lost:
            return Problem.SURVIVES, ""
        passes = self._passing_seeds(mutant.source, mutant.questions, lost, limits)
        return (Problem.LUCK, f"earns full marks {_on(passes)}") if passes else (None, "")

    def _passing_seeds(
        self,
        source: str,
        questions: tuple[str, ...],
        lost: _Losses,
        seconds: dict[str, float] | None = None,
    ) -> list[int]:
        """On which seeds an answer earns full marks, given the checks that it lost on the first."""
        draws_otherwise = _signs_of_chance(source) != _signs_of_chance(self._solution)
        for check, verdict in lost.items():
            draws = draws_otherwise or "rng" in check.cases[0].fixturenames
            if not draws or isinstance(verdict.failure, Stopped):
                return []  # That verdict owes nothing to chance.
        others = [s for s in SEEDS[1:] if not self._first_loss(source, questions, s, seconds)]
        return others if lost else [SEEDS[0], *others]

    def _first_loss(
        self, source: str, questions: tuple[str, ...], seed: int, seconds: dict[str, float] | None
    ) -> _Losses:
        """The first check that costs an answer a point, if there is one."""
        for id in questions:
            [attempt] = self._examine(source, [id], seed, seconds=seconds, stop_early=True).values()
            if lost := self._lost(id, attempt):
                return dict(list(lost.items())[:1])
        return {}

    def _examine(
        self,
        source: str,
        questions: list[str],
        seed: int,
        *,
        seconds: dict[str, float] | None = None,
        stop_early: bool = False,
    ) -> dict[str, Attempt]:
        self._suite.bench.seed = seed
        submission = Submission(cells=(Cell("code", source),))
        return self._grader.examine(submission, questions, seconds=seconds, stop_early=stop_early)[
            0
        ]

    def _lost(self, question: str, attempt: Attempt) -> _Losses:
        passed = attempt.passed
        lost = (c for c in self._suite.of(question) if c.mark.points and c not in passed)
        return {check: attempt.verdicts.get(check, Verdict()) for check in lost}


def _signs_of_chance(source: str) -> list[str]:
    """The names in which a change could make code draw other numbers, or unseeded ones."""
    nodes = ast.walk(ast.parse(source))
    words = ("None" if getattr(node, "value", 0) is None else name_of(node) for node in nodes)
    return sorted(word for word in words if re.search("rand|seed|None", word))


def _name(check: Check) -> str:
    return f"{check.place}: {check.title}"


def _on(seeds: list[int]) -> str:
    return f"on seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"


def _first_failure(attempt: Attempt) -> str:
    for check, verdict in attempt.verdicts.items():
        if verdict.failure:
            return f"{_name(check)}\n  {clip(' '.join(verdict.failure.message.split()), 400)}"
    return "an earlier question did not finish."
