"""Putting right answers, known mistakes and mutants through the grader."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from autograder.audit.dismissals import FILE, identity, read_dismissals
from autograder.audit.findings import COLUMNS, SURVIVES, Audit, Trial
from autograder.audit.mutants import Mutant, make_mutants
from autograder.audit.observe import Observer
from autograder.audit.sabotage import can_fail, is_objection
from autograder.audit.workers import Job, interrupting, run_jobs
from autograder.checks.collect import Check
from autograder.course.solution import Mistake, read_mistakes, read_solution
from autograder.errors import GraderFault
from autograder.grading.examination import Attempt
from autograder.grading.grader import AssignmentGrader
from autograder.records import Cell, Submission
from autograder.remote.failure import Stopped
from autograder.remote.link import Link
from autograder.remote.peer import clip

SEEDS = (0, 1, 2)  # Students are graded on the first.
CHECKS, RIGHT, MISTAKES, MUTANTS = COLUMNS
LUCK = "These verdicts change with the seed. Make the check decide them on any data."
BREAKS = "A check breaks on these answers, which would leave a student without a grade."


@dataclass
class Auditor:
    """Audits the assignment of a grader that is not yet entered."""

    grader: AssignmentGrader

    def __post_init__(self) -> None:
        self._assignment, self._suite = self.grader.assignment, self.grader.suite
        self._questions = list(self._assignment.settings.questions)
        self._mistakes = read_mistakes(self._assignment)
        self._dismissed = read_dismissals(self._assignment)
        # Ample for a mutant, which is the solution's own code, yet an endless one costs little.
        self._seconds = dict.fromkeys(self._questions, 0.4)

    def run(self) -> Audit:
        solution = read_solution(self._assignment)
        observer = Observer(solution)
        audit = Audit(self._assignment.name, self._questions, list(self._rehearse(observer)))
        if any(trial.column == RIGHT for trial in audit.trials):
            return audit
        mutants = make_mutants(solution, self._assignment.settings, observer.seen)
        answers = [self._assignment.solution, *sorted(self._assignment.secrets.glob("right/*.py"))]
        jobs: list[Job] = [
            *(partial(self._try_right, path) for path in answers),
            *(partial(self._try_check, check) for check in self._suite.checks),
            *(partial(self._try_mistake, mistake) for mistake in self._mistakes),
            *(partial(self._try_mutant, mutant) for mutant in mutants),
        ]
        with (
            self.grader,
            click.progressbar(
                run_jobs(jobs),
                len(jobs),
                audit.name,
                hidden=not sys.stderr.isatty(),
                file=sys.stderr,
            ) as results,
        ):
            audit.trials += [trial for trials in results for trial in trials]
        known = {identity(mutant.diff) for mutant in mutants}
        stale = f"The solution no longer has these mutants. Remove them from {FILE}."
        gone = (diff for key, diff in self._dismissed.items() if key not in known)
        audit.trials += [Trial("", "", f"{stale}\n{diff}") for diff in gone]
        return audit

    def _rehearse(self, observer: Observer) -> Iterator[Trial]:
        """Watch the solution take each check, and set aside those that the grader would refuse."""
        names = observer.run(self._assignment)
        for check in list(self._suite.checks):
            question, started = check.mark.question, time.thread_time()
            try:
                verdict = self._suite.run(check, Link.local(names))
            except GraderFault as fault:
                self._suite.checks.remove(check)
                yield Trial(question, CHECKS, f"These checks cannot grade anyone.\n{fault}")
                continue
            self._seconds[question] += 3 * (time.thread_time() - started)
            if verdict.failure:
                detail = f"{check.place}: {check.title}\n{verdict.report}"
                yield Trial(question, RIGHT, f"The solution fails these checks.\n{detail}")

    def _examine(
        self,
        source: str,
        questions: list[str],
        seed: int,
        *,
        quick: bool = False,
        short: bool = False,
    ) -> dict[str, Attempt]:
        self._suite.bench.seed = seed
        submission = Submission(cells=(Cell("code", source),))
        seconds = self._seconds if short else None
        return self.grader.examine(submission, questions, seconds=seconds, stop_early=quick)[0]

    def _lost(self, question: str, attempt: Attempt) -> Check | None:
        """The first check whose points were not earned."""
        passed = attempt.passed
        return next(
            (c for c in self._suite.of(question) if c.mark.points and c not in passed), None
        )

    def _try_check(self, check: Check) -> list[Trial]:
        question = check.mark.question
        self._suite.bench.seed = SEEDS[0]
        with interrupting(self._seconds[question]):
            if can_fail(self._suite, check):
                return [Trial(question, CHECKS)]
        for mistake in self._mistakes:
            if mistake.question == question:
                try:
                    attempt = self._examine(mistake.source, [question], SEEDS[0])[question]
                except GraderFault:  # The mistake's own trial reports it.
                    continue
                if check in attempt.verdicts and is_objection(attempt.verdicts[check].failure):
                    return [Trial(question, CHECKS)]
        problem = (
            "These checks accept any result. Compare it, or add a known mistake that they catch."
            f"\n{check.place}: {check.title}"
        )
        return [Trial(question, CHECKS, problem)]

    def _try_right(self, path: Path) -> list[Trial]:
        source, name = (
            path.read_text(encoding="utf-8-sig"),
            path.relative_to(self._assignment.course),
        )
        losses: dict[str, dict[int, str]] = {id: {} for id in self._questions}
        for seed in SEEDS:
            try:
                attempts = self._examine(source, self._questions, seed)
            except GraderFault as fault:
                return [Trial("", RIGHT, f"{BREAKS}\n{name}, seed {seed}: {fault}")]
            for id, attempt in attempts.items():
                if self._lost(id, attempt):
                    losses[id][seed] = _first_failure(attempt)
        trials = []
        for id, lost in losses.items():
            heading = LUCK if len(lost) < len(SEEDS) else "These right answers lose marks."
            problems = (f"{heading}\n{name} fails {_on(lost)}: {why}" for why in lost.values())
            trials.append(Trial(id, RIGHT, next(problems, "")))
        return trials

    def _try_mistake(self, mistake: Mistake) -> list[Trial]:
        question = mistake.question

        def trial(heading: str = "", detail: str = "") -> list[Trial]:
            return [Trial(question, MISTAKES, heading and f'{heading}\n"{mistake.hint}"{detail}')]

        try:
            attempts = {
                seed: self._examine(mistake.source, [question], seed, quick=seed != SEEDS[0])
                for seed in reversed(SEEDS)  # Ending on the seed that diagnosis must use.
            }
        except GraderFault as fault:
            return trial(BREAKS, f"\n  {fault}")
        passes = [seed for seed in SEEDS if not self._lost(question, attempts[seed][question])]
        if len(passes) == len(SEEDS):
            return trial("These known mistakes earn full marks.")
        if passes:
            return trial(LUCK, f" earns full marks {_on(passes)}")
        attempt = attempts[SEEDS[0]][question]
        if attempt.failed_with(Stopped):
            return trial("These known mistakes hang or crash, and would take the grader along.")
        with interrupting(self.grader.question_seconds[question]):
            hint = self.grader.diagnoser.diagnose(question, attempt.verdicts)
        if hint != mistake.hint:
            heading = "These known mistakes do not draw their hint. Add a check to tell them apart."
            return trial(heading, f'\n  draws "{hint}"' if hint else "\n  draws none")
        return trial()

    def _try_mutant(self, mutant: Mutant) -> list[Trial]:
        question, dismissed = mutant.questions[0], identity(mutant.diff) in self._dismissed

        def trial(heading: str = "", detail: str = "") -> list[Trial]:
            problem = heading and f"{heading}\n{mutant.diff}{detail}"
            return [Trial(question, MUTANTS, problem, dismissed)]

        def catcher(seed: int) -> Check | None:
            for id in mutant.questions:
                source = f"import numpy as np\n{mutant.source}"
                attempt = self._examine(source, [id], seed, quick=True, short=not dismissed)[id]
                if check := self._lost(id, attempt):
                    return check
            return None

        try:
            if not (check := catcher(SEEDS[0])):
                return trial("" if dismissed else SURVIVES)
            if dismissed:
                heading = f"These lose marks, though {FILE} calls them right. Mend it or the check."
                return trial(heading, f"\nfails {check.place}: {check.title}")
            by_chance = "rng" in check.cases[0].fixturenames or mutant.family == "seed"
            passes = [seed for seed in SEEDS[1:] if by_chance and not catcher(seed)]
        except GraderFault as fault:
            return trial(BREAKS, f"\n{fault}")
        return trial(LUCK, f"\nearns full marks {_on(passes)}") if passes else trial()


def _on(seeds: list[int] | dict[int, str]) -> str:
    return f"on seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"


def _first_failure(attempt: Attempt) -> str:
    failed = ((c, v.failure) for c, v in attempt.verdicts.items() if v.failure)
    reports = (
        f"{c.title} ({c.place})\n  {clip(' '.join(f.message.split()), 400)}" for c, f in failed
    )
    return next(reports, "an earlier question did not finish.")
