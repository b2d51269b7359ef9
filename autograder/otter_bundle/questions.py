"""Reading Otter's test files, in either format. Each is a question."""

from __future__ import annotations

import ast
import doctest
from collections.abc import Sequence
from textwrap import dedent
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.errors import UsageError
from autograder.otter_bundle.declarations import declarations
from autograder.otter_bundle.decorator import Decorator
from autograder.otter_bundle.slicing import excerpt, needed_for, subjects_of


class Case(Struct, frozen=True, kw_only=True):
    """A doctest's `examples`, or else the name of a `function` in the test file."""

    name: str
    points: float
    hidden: bool
    success_message: str = ""
    failure_message: str = ""
    examples: tuple[doctest.Example, ...] = ()
    function: str = ""


class Question(Struct, frozen=True, kw_only=True):
    """A test file."""

    name: str
    cases: tuple[Case, ...]
    all_or_nothing: bool
    source: str  # What runs beside the student's code before the cases do.
    public_source: str  # As much of that as the public cases need.

    @property
    def points(self) -> float:
        return sum(case.points for case in self.cases)


class _Entry(Struct):
    code: str
    name: str | None = None
    points: float | None = None
    hidden: Any = True
    success_message: Any = None
    failure_message: Any = None


class _Suite(Struct):
    cases: list[_Entry]
    type: Literal["doctest"] = "doctest"
    setup: str | None = None
    teardown: str | None = None


class _Header(Struct, kw_only=True):
    name: str | int
    points: float | list[float | None] | None = None
    all_or_nothing: Any = False


class _OkTest(_Header, kw_only=True):
    suites: Annotated[list[_Suite], Meta(min_length=1, max_length=1)]


def read_question(filename: str, content: bytes, support: dict[str, bytes]) -> Question:
    """Parse a test file, or say what is wrong with it."""
    try:
        source = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        names = declarations(source, filename, support)
        return (_read_ok if names["OK_FORMAT"] else _read_functions)(names, source)
    except Exception as error:
        raise UsageError(f"{filename} cannot be read: {type(error).__name__}: {error}.") from None


def _read_ok(names: dict[str, Any], source: str) -> Question:
    test = msgspec.convert(names.get("test"), _OkTest)
    (suite,) = test.suites
    if suite.setup or suite.teardown:
        raise ValueError("Otter runs no `setup` or `teardown`")
    cases = _cases(test, suite.cases)
    for at, entry in enumerate(suite.cases):
        examples = doctest.DocTestParser().get_examples(dedent(entry.code), cases[at].name)
        run = (example for example in examples if not example.options.get(doctest.SKIP))
        cases[at] = replace(cases[at], examples=tuple(run))
    # A line such as `np.random.seed(0)` above the dictionary counts; expected output stays here.
    body = [node for node in ast.parse(source).body if "test" not in subjects_of(node)]
    calls = {name for node in body if isinstance(node, ast.Expr) for name in subjects_of(node)}
    effects = excerpt(source, needed_for({"*", *calls}, body)).rstrip()
    public = "" if any(case.hidden for case in cases) else effects
    return _question(test, cases, effects, public)


def _read_functions(names: dict[str, Any], source: str) -> Question:
    header = msgspec.convert(names, _Header)
    functions = {key: value for key, value in names.items() if isinstance(value, Decorator)}
    cases = [
        replace(case, function=key)
        for key, case in zip(functions, _cases(header, list(functions.values())), strict=True)
    ]
    public = source
    if hidden := {case.function for case in cases if case.hidden}:
        body = [node for node in ast.parse(source).body if hidden.isdisjoint(subjects_of(node))]
        public = excerpt(source, needed_for({"*", *functions} - hidden, body))
    return _question(header, cases, source, public)


def _question(header: _Header, cases: list[Case], source: str, public_source: str) -> Question:
    return Question(
        name=str(header.name),
        cases=tuple(cases),
        all_or_nothing=bool(header.all_or_nothing),
        source=source,
        public_source=public_source,
    )


def _cases(header: _Header, entries: Sequence[_Entry | Decorator]) -> list[Case]:
    points = share_points(header.points, [entry.points for entry in entries])
    return [
        Case(
            name=str(entry.name or f"{header.name} - {at + 1}"),
            points=points[at],
            hidden=bool(entry.hidden),
            success_message=str(entry.success_message or ""),
            failure_message=str(entry.failure_message or ""),
        )
        for at, entry in enumerate(entries)
    ]


def share_points(total: float | list[float | None] | None, own: list[float | None]) -> list[float]:
    """Cases without points of their own share what is left of the file's total."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise ValueError(f"it lists {len(total)} points for {len(own)} cases")
        return share_points(None, total)
    given = sum(points or 0 for points in own)
    if total is None:
        total = given if any(own) else 1
    if given > total + 1e-9:
        raise ValueError(f"its cases have {given:g} points, more than its total of {total:g}")
    share = max(total - given, 0) / (own.count(None) or 1)
    return [share if points is None else float(points) for points in own]
