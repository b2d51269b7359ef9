"""The contents of `assignment.toml`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.records import Visibility, Written

Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Id = Annotated[str, Meta(pattern=r"^[A-Za-z_][\w-]*$")]


def _require_importable(names: tuple[str, ...] | None) -> None:
    for name in names or ():
        if not all(map(str.isidentifier, name.split("."))):
            raise ValueError(f"`forbid` takes what code imports, such as `sklearn`, not `{name}`")


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A TOML table, in which a misspelt key is an error."""


class Question(Table, frozen=True):
    """An autograded question."""

    target: str | None = None  # What answers it, such as `Perceptron.train`. Its id by default.
    builds_on: tuple[str, ...] = ()
    forbid: tuple[str, ...] | None = None  # In place of the assignment's list.

    def __post_init__(self) -> None:
        _require_importable(self.forbid)


class Limits(Table, frozen=True):
    """What one submission may use. Times are CPU seconds; unset, they follow the reference's."""

    question_seconds: Seconds | None = None
    statement_seconds: Seconds | None = None
    memory_mb: Count = 2048
    disk_mb: Count = 512
    processes: Count = 64


class Leaderboard(Table, frozen=True):
    """A leaderboard column, filled by a check's `record_property(name, number)`."""

    name: str
    order: Literal["asc", "desc"] = "desc"


class RateLimit(Table, frozen=True):
    """At most so many graded submissions in any stretch of so many hours."""

    submissions: Count
    hours: Annotated[float, Meta(gt=0, le=100_000)] = 24


class Late(Table, frozen=True):
    """What each day begun after the student's due date costs, as a share of the points earned."""

    percent_per_day: Percent
    max_percent: Percent = 100
    grace_minutes: Annotated[float, Meta(ge=0, le=100_000)] = 0


class Gradescope(Table, frozen=True):
    """How the Gradescope bundle behaves."""

    hidden_visibility: Visibility = "after_published"
    leaderboard: tuple[Leaderboard, ...] = ()
    rate_limit: RateLimit | None = None
    late: Late | None = None
    # As chosen on Gradescope, which does not tell the autograder.
    timeout_minutes: Annotated[float, Meta(gt=0, le=40)] = 10
    container_mb: Annotated[int, Meta(ge=768)] = 768


class Settings(Table, frozen=True, kw_only=True):
    """One assignment's settings."""

    title: str
    questions: Annotated[dict[Id, Question], Meta(min_length=1)]
    written: dict[Id, Written] = {}
    requirements: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()  # Modules that may not do a graded function's job.
    limits: Limits = Limits()
    gradescope: Gradescope = Gradescope()

    def __post_init__(self) -> None:
        _require_importable(self.forbid)

    def target(self, question: str) -> str:
        """The dotted name of the function, class, method or variable that answers a question."""
        return self.questions[question].target or question

    def top_level_name(self, question: str) -> str:
        """The name that holds a question's answer: for a method, its class's."""
        return self.target(question).partition(".")[0]

    def forbidden(self, question: str) -> tuple[str, ...]:
        """The modules that may not do this question's job."""
        own = self.questions[question].forbid
        return self.forbid if own is None else own

    @property
    def names(self) -> tuple[str, ...]:
        """The top-level names that a submission should define."""
        return tuple(dict.fromkeys(map(self.top_level_name, self.questions)))
