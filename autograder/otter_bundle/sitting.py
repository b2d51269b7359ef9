"""One run of a notebook, in which `grader.check` has us run a test file in its process."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from autograder.notebook.cells import Code, NotebookRun, Restart
from autograder.notebook.session import Interrupted, Session
from autograder.otter_bundle.bundle import Bundle
from autograder.otter_bundle.events import Event
from autograder.otter_bundle.questions import Case
from autograder.otter_bundle.verdicts import Verdict, judge_examples, judge_function
from autograder.remote.failure import Failure, Stopped
from autograder.remote.link import TAMPERED, StudentError
from autograder.sandbox.meter import OutOfTime

UNLOADABLE = "The test file could not start. It may need a file or a module of yours."
MAX_CHECKS = 20  # Of one question. Each restarts the clock, so a loop of them would never end.
HURRY = 10  # Once a case has run out of time, the rest of its file get a tenth as much.
_AT_THE_END = 0  # In place of a check's number, for a question that the notebook never checks.

Step = tuple[str, int, int | str]  # A test file's stem, which check of it, and which case.


@dataclass
class Sitting:
    """Otter counts a question's last check, and `last` says which that is expected to be.

    Hidden cases are sent at that check alone. From then on the process may have kept anything, so
    its words are not for the student. A sitting that is run for its words sends no hidden case.
    """

    bundle: Bundle
    notebook: NotebookRun
    last: Counter[str]
    case_seconds: float
    stopped: dict[Step, Stopped] = field(default_factory=dict)  # These are never run again.
    words_up_to: int = 0  # If it is run for its words: a cell, or the tests after the last.

    def run(self) -> Sitting:
        """Fill in `verdicts`, with as many as were reached if the process is `lost`."""
        self.lost = ""
        self.cells_to_repeat = 0  # To have again, clean, all the words that are not to be shown.
        self._session: Session | None = None
        self._fault: Exception | None = None
        self._positions = {cell: at for at, cell in enumerate([*self.notebook.cells, None], 1)}
        self._position = 0
        self._notes = self.notebook.notes
        self._start_over()
        self.notebook.before_cell = self._before_cell
        try:
            with self.notebook:
                pass
        except Stopped as stop:
            self.lost = stop.message
        self._watch_notes()
        if self._fault:
            raise self._fault
        return self

    @property
    def went_as_expected(self) -> bool:
        """Whether each verdict comes from the last check of its question."""
        return all(self.checks[stem] == number for stem, number in self._counted.items())

    def _start_over(self) -> None:
        self.verdicts: dict[str, dict[int, Verdict]] = {}
        self.checks: Counter[str] = Counter()
        self.unloadable: dict[str, str] = {}
        self._counted: dict[str, int] = {}
        self._exposed = self._busy = False

    def _before_cell(self, session: Session, cell: Code | None) -> None:
        self._watch_notes()
        if session is not self._session:
            self._session = session
            self._start_over()
            config = self.bundle.config
            session.allow(self.notebook.seconds)
            session.ask(type(None), "begin", self._check, config.seed, config.seed_variable)
        self._position = self._positions[cell]
        if cell is None and self.words_up_to in (0, self._position):
            for stem in self.bundle.questions:
                if stem not in self._counted:
                    self._run_file(session, stem, _AT_THE_END)

    def _watch_notes(self) -> None:
        if (notes := self.notebook.notes) != self._notes and self._exposed:
            self._repeat_this_far()
        self._notes = notes

    def _repeat_this_far(self) -> None:
        self.cells_to_repeat = max(self.cells_to_repeat, self._position)

    def _check(self, stem: object) -> bool:
        """`grader.check`. The student's code sees what this returns or raises."""
        if not isinstance(stem, str) or stem not in self.bundle.questions:
            raise FileNotFoundError(f"Test {stem} does not exist")
        if self._busy or not self._session:  # A case has called a function that checks.
            return False
        self.checks[stem] += 1
        if MAX_CHECKS < self.checks[stem] != self.last[stem]:
            return False
        self._busy = True
        try:
            passed = self._run_file(self._session, stem, self.checks[stem])
        except Exception as error:  # Ours, so it must not pass for an error in the cell.
            self._fault, passed = error, False
        self._busy = False
        self._session.allow(self.notebook.seconds)
        if stem in self.unloadable:
            raise RuntimeError(UNLOADABLE)
        return passed

    def _run_file(self, session: Session, stem: str, number: int) -> bool:
        question = self.bundle.questions[stem]
        has_hidden = any(case.hidden for case in question.cases)
        counts = number in (self.last[stem], _AT_THE_END) or not has_hidden
        reveal = has_hidden and counts and not self.words_up_to
        source = question.source if reveal else question.public_source

        def load(step: str, source: str) -> Verdict:
            return self._attempt(session, (stem, number, step), partial(_load, session, source))

        self.unloadable.pop(stem, None)
        self._exposed |= reveal and bool(source)
        if source and not (loaded := load("start", source)).passed:
            self.unloadable[stem] = loaded.report
            return False
        verdicts = {}
        for at, case in enumerate(question.cases):
            if reveal or not case.hidden:
                self._exposed |= case.hidden
                quotable = source if case.hidden else question.public_source
                run = partial(_run_case, session, case, quotable)
                verdict = self._attempt(session, (stem, number, at), run)
                verdicts[at] = verdict._replace(quotes=verdict.quotes and self._exposed)
                if counts and verdicts[at].quotes and not case.hidden:
                    self._repeat_this_far()
        if source and reveal:
            load("forget", "")
        if counts:
            self.verdicts[stem], self._counted[stem] = verdicts, number
        return all(verdict.passed for verdict in verdicts.values())

    def _attempt(self, session: Session, step: Step, run: Callable[[], Verdict]) -> Verdict:
        """Within a time limit of its own. If that costs the process, start again without it."""
        if step not in self.stopped:
            late = (stem for (stem, *_), why in self.stopped.items() if isinstance(why, OutOfTime))
            session.allow(self.case_seconds / (HURRY if step[0] in late else 1))
            try:
                return run()
            except Stopped as stop:
                self.stopped[step] = stop
                if not isinstance(stop, Interrupted):
                    raise Restart from None
            except (Failure, StudentError):
                return Verdict(False, TAMPERED)
        return Verdict(False, self.stopped[step].hint)


def _load(session: Session, source: str) -> Verdict:
    return judge_function(session.ask(Event, "load_test", source).thrown, source)


def _run_case(session: Session, case: Case, source: str) -> Verdict:
    if case.function:
        return judge_function(session.ask(Event, "call_case", case.function).thrown, source)
    events = session.ask(list[Event], "run_examples", [each.source for each in case.examples])
    if len(events) != len(case.examples):
        return Verdict(False, TAMPERED)
    return judge_examples(case.examples, events)
