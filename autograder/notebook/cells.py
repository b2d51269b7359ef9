"""Running a submission's cells, so that a statement that fails costs only itself."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from autograder.notebook.session import Interrupted, Session
from autograder.notebook.statements import Ending, Kind
from autograder.remote.failure import Failure, NotAttempted, Stopped
from autograder.remote.link import StudentError
from autograder.sandbox.meter import OutOfTime
from autograder.sandbox.sandbox import Sandbox
from autograder.text import clip

MAX_NOTES = 10
RETRIES = 2
BUDGET = 10  # The time for a whole notebook, in statement limits.
RESTART_SECONDS = 0.2  # Charged to that time, so that crashing again and again uses it up.

_Found = list[tuple[int, Kind, tuple[str, ...]]]
_COLAB = re.compile(r"google\.colab|drive\.mount|files\.(upload|download)")
_COLAB_NOTICE = "Colab's own features do nothing here."


@dataclass(frozen=True)
class Code:
    """A cell to run. Its `name`, such as "cell 3", is unique and appears in tracebacks."""

    name: str
    source: str


@dataclass(frozen=True)
class _Statement:
    index: int
    cell: Code
    position: int  # Within the cell; -1 stands for reading the cell.
    line: int = 1
    kind: Kind = "definition"
    names: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, int]:
        return self.cell.name, self.position

    @property
    def text(self) -> str:
        return "".join(self.cell.source.split("\n")[max(self.line, 1) - 1 :][:1]).strip()


class Restart(BaseException):
    """The process is lost, and whoever raises this knows what to leave out next time."""


@dataclass
class NotebookRun:
    """Entering runs the cells; if the process dies, again without the statement at fault.

    Raises `Stopped` if no process can be had at all.
    """

    sandbox: Sandbox
    cells: Sequence[Code]
    files: dict[str, bytes]
    seconds: float  # For one statement.
    names: tuple[str, ...] = ()  # What the checks will ask for.
    # Jupyter's rules: an error ends its cell, and nothing is tried again or given less time.
    as_jupyter: bool = False
    # Called before each cell, and with None after the last; all over again after a restart.
    before_cell: Callable[[Session, Code | None], None] = lambda *_: None
    budget: float = math.inf  # Seconds for the whole notebook, if fewer than `BUDGET` allows.

    def __post_init__(self) -> None:
        self._notes: dict[tuple[str, int], str] = {}
        self._skipped: set[tuple[str, int]] = set()
        self.changed: dict[str, list[str]] = {}  # As in `Ending`.
        self.defined_in: dict[str, dict[int, str]] = defaultdict(dict)  # Places, by statement.
        self._spent = 0.0  # By processes that are gone.
        self._overran = False
        self._stack = ExitStack()

    def __enter__(self) -> NotebookRun:
        while True:
            with ExitStack() as stack:
                process = stack.enter_context(self.sandbox.spawn(self.files))
                try:
                    self.session = self._run_cells(Session.of(process), stack)
                except Restart:
                    self._spent += process.meter.spent + RESTART_SECONDS
                    continue
                except (Failure, StudentError) as error:
                    raise Stopped(f"Your notebook could not be run: {error}") from None
                self._stack = stack.pop_all()
                return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def notes(self) -> list[str]:
        """For the student: what went wrong, and where."""
        notes = list(dict.fromkeys(self._notes.values()))
        extra = len(notes) - MAX_NOTES
        return notes[:MAX_NOTES] + [f"And {extra} more like these."] * (extra > 0)

    def again(self, cells: Sequence[Code]) -> NotebookRun:
        """A new run that passes over what this one had to stop, and repeats none of its output."""
        run = replace(self, cells=cells)
        run._skipped = set(self._skipped)
        return run

    @contextmanager
    def fork(
        self, forbidden: tuple[str, ...] | None = None, seed: int = 0, *, name: str = ""
    ) -> Iterator[Session]:
        """A process in the state that the cells left, even if the last fork killed its parent."""
        with ExitStack() as stack:
            try:
                fork = stack.enter_context(self.session.fork(forbidden, seed, name=name))
            except Failure:
                self._stack.close()
                fork = stack.enter_context(
                    self.__enter__().session.fork(forbidden, seed, name=name)
                )
            yield fork

    def _run_cells(self, session: Session, stack: ExitStack) -> Session:
        if not self.as_jupyter:
            session.ask(type(None), "forgive", list(self.names))
        count = 0
        too_early: list[_Statement] = []
        for cell in self.cells:
            statements = self._split(session, cell, count)
            count += len(statements)
            for statement in statements:
                error = self._run(session, statement)
                if error and self.as_jupyter and not _COLAB.search(statement.text):
                    break
                if not error and statement.names:
                    too_early = [old for old in too_early if old.names != statement.names]
                if isinstance(error, NameError) and statement.kind != "other":
                    too_early.append(statement)
        # Cells that were run out of order may need what a later one defines.
        for _ in range(0 if self.as_jupyter else RETRIES):
            too_early = [statement for statement in too_early if self._run(session, statement)]
        self.before_cell(session, None)

        session.allow(self.seconds)
        ending = Ending([], {}, has_threads=True)
        with suppress(StudentError):  # Whatever they did to it, the answers may be sound.
            ending = session.ask(Ending, "finish")
        self.changed = ending.changed
        for name in sorted(set(ending.restored) & set(self.names)):
            self._notes[name, 0] = f"The name `{name}` is reused; your own `{name}` was graded."
        session.tidy()
        session.process.meter.settle()
        # A fork has none of the threads, and stops its parent when it tidies.
        if ending.has_threads:
            session = stack.enter_context(session.fork())
            session.tidy()
        return session

    def _split(self, session: Session, cell: Code, count: int) -> list[_Statement]:
        reading = _Statement(count, cell, -1)
        if not self._may_run(session, reading):
            return []
        try:
            self.before_cell(session, cell)
            session.allow(self.seconds)
            found = session.ask(_Found, "split", cell.name, cell.source)
        except (Failure, StudentError) as error:
            self._note(reading, f"This cell could not be read: {error}")
            self._skipped.add(reading.key)
            raise Restart from None
        return [_Statement(count + at, cell, at, *rest) for at, rest in enumerate(found)]

    def _run(self, session: Session, statement: _Statement) -> BaseException | None:
        if not self._may_run(session, statement):
            return None
        try:
            notice = session.ask(str, "run", statement.index)
        except Stopped as error:
            self._note(statement, error.message)
            self._skipped.add(statement.key)
            self._overran |= isinstance(error, OutOfTime)
            if isinstance(error, Interrupted):
                return error
            raise Restart from None
        except NotAttempted as error:  # The question's own verdict says so.
            return error
        except (Failure, StudentError) as error:
            self._note(statement, _COLAB_NOTICE if _COLAB.search(statement.text) else str(error))
            if isinstance(error, MemoryError) and not self.as_jupyter:  # It may still hold it all.
                self._skipped.add(statement.key)
                raise Restart from None
            return error
        self._notes.pop(statement.key, None)
        if notice:
            self._note(statement, notice)
        elif statement.kind == "definition" and statement.names:
            place = f"{statement.cell.name}, line {statement.line}"
            self.defined_in[statement.names[0]][statement.index] = place
        return None

    def _may_run(self, session: Session, statement: _Statement) -> bool:
        """Start a statement's time limit. Once time is short, it goes to what the checks need."""
        if statement.key in self._skipped:
            if statement.key not in self._notes:
                self._note(statement, "This crashed, or passed the limit on time or memory.")
            return False
        essential = statement.kind == "definition" or bool({*statement.names} & {*self.names})
        spent = self._spent + session.process.meter.spent
        budgets = spent / min(BUDGET * self.seconds, self.budget)
        if budgets > (3 if essential else 2 if statement.kind == "assignment" else 1):
            self._notes["", 0] = "The notebook used up its time, so some lines were not run."
            return False
        # A function that never ends is likely to be called again.
        hurry = (self._overran or budgets > 1) and not essential and not self.as_jupyter
        session.allow(self.seconds / 5 if hurry else self.seconds)
        return True

    def _note(self, statement: _Statement, what: str) -> None:
        place = f"{statement.cell.name}, line {statement.line}: {clip(statement.text, 200)}"
        lines = [line for line in clip(what, 1200).splitlines() if line.strip() != place.strip()]
        self._notes[statement.key] = "\n".join([f"In {place}", *lines])
