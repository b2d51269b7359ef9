"""Collecting an assignment's checks with pytest, once, to be run many times."""

from __future__ import annotations

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import msgspec
import pytest

from autograder.checks import plugin
from autograder.course.assignment import Assignment
from autograder.course.files import working_in
from autograder.course.stubs import first_line
from autograder.errors import UsageError
from autograder.intake.definitions import parse
from autograder.records import Visibility

# None of these bears on a verdict, and each costs time on every case.
_UNUSED_PLUGINS = """cacheprovider doctest faulthandler logging pastebin setuponly
    setupplan stepwise subtests threadexception unittest unraisableexception warnings""".split()
_IS_MARK = re.compile(r"check\b")
_LOCAL_FIXTURES = {"capfd", "caplog", "recwarn", "tmp_path", "tmpdir"}


class Mark(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments of `autograder.check`."""

    question: str
    points: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 1
    hint: str = ""
    visibility: Visibility | None = None
    in_place: bool = False


@dataclass(frozen=True, eq=False)
class Check:
    """A test function, with a case for each of its parameters."""

    mark: Mark
    title: str
    hidden: bool
    place: str  # `file:line`
    cases: tuple[pytest.Function, ...]


class _Collector:
    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error = call.excinfo.value.__cause__ or call.excinfo.value
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == node.path]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        cause = " ".join(str(error).split())
        raise UsageError(f"{node.path}:{line}: {type(error).__name__}: {cause}. Mend it.")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            raise UsageError(f"{report.nodeid}: these checks skip themselves. Remove the skip.")


def collect(bench: plugin.Bench, *, hidden: bool) -> list[Check]:
    """The public checks, then the hidden ones if asked for, each in the order of the questions."""
    assignment = bench.assignment
    folders = [assignment.folder, assignment.secrets][: 1 + hidden]
    files = [file for folder in folders for file in sorted(folder.glob("test_*.py"))]
    none = UsageError(f"{assignment.folder} has no checks. Write them in test_public.py.")
    if not files:
        raise none
    root = assignment.course if hidden else assignment.folder
    arguments = [
        *(str(file.relative_to(root)) for file in files),  # pytest reads a `[` above as a case.
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
        *("--disable-plugin-autoload", "--assert=plain", "--capture=no", "--import-mode=importlib"),
        *("--rootdir=.", "--confcutdir=.", "-c", str(Path(__file__).parent / "pytest.ini")),
    ]
    with _forgetting_imports(folders), working_in(root):
        config = pytest.Config.fromdictargs({}, arguments)
        config.pluginmanager.register(plugin)
        config.pluginmanager.register(_Collector())
        config._do_configure()
        config.pluginmanager.unregister(name="terminalreporter")
        config.stash[plugin.BENCHES] = dict.fromkeys(files, bench)
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        items = [item for item in session.perform_collect() if isinstance(item, pytest.Function)]

    if not items:
        raise none
    items.sort(key=lambda item: (files.index(item.path), item.location[1] or 0))
    functions = groupby(items, lambda item: (item.parent, item.originalname))
    checks = [_check(assignment, tuple(cases)) for _, cases in functions]
    if hidden:
        _refuse_lost_checks(folders, checks)
    order = list(assignment.settings.questions)
    return sorted(checks, key=lambda check: (check.hidden, order.index(check.mark.question)))


def _check(assignment: Assignment, cases: tuple[pytest.Function, ...]) -> Check:
    case = cases[0]
    place = f"{case.path}:{(case.location[1] or 0) + 1}"
    marks = [each.get_closest_marker("check") for each in cases]
    if (found := marks[0]) is None or any(other != found for other in marks):
        raise UsageError(f'{place}: give this test one `@check("question", points=1)`.')
    try:
        mark = msgspec.convert(
            dict(zip(["question"], found.args, strict=False)) | dict(found.kwargs), Mark
        )
    except msgspec.ValidationError as error:
        raise UsageError(f"{place}: {error}. Correct the `@check`.") from None
    if any(each.get_closest_marker(name) for each in cases for name in ("skip", "skipif", "xfail")):
        raise UsageError(
            f"{place}: a check is worth points, so it must run. Remove its skip or xfail."
        )
    if mark.question not in assignment.settings.questions:
        raise UsageError(
            f"{place}: there is no question `{mark.question}`. Correct the id, "
            f"or add `[questions.{mark.question}]` to assignment.toml."
        )
    hidden = case.path.parent != assignment.folder
    if not hidden and "reference" in case.fixturenames:
        raise UsageError(
            f"{place}: students have no `reference`. Write out the expected value, "
            "or move this check to the hidden ones."
        )
    if local := _LOCAL_FIXTURES.intersection(case.fixturenames):
        raise UsageError(
            f"{place}: `{min(local)}` does not reach the student's code, which runs in another "
            "process and folder. Pass values, or the path of a file in `data`."
        )
    name = case.originalname.removeprefix("test_").replace("_", " ").capitalize()
    title = " ".join((inspect.getdoc(case.function) or name).partition("\n\n")[0].split())
    return Check(mark, title, hidden, place, cases)


def _refuse_lost_checks(folders: list[Path], checks: list[Check]) -> None:
    """pytest passes over some slips in silence, and their points would be gone."""
    found = {check.place for check in checks}
    for path in sorted(path for folder in folders for path in folder.glob("*.py")):
        tree = parse(source) if "@check" in (source := path.read_text("utf-8-sig")) else None
        for node in tree.body if tree else ():
            marks = (ast.unparse(each) for each in getattr(node, "decorator_list", ()))
            is_check = isinstance(node, ast.FunctionDef) and any(map(_IS_MARK.match, marks))
            if is_check and (place := f"{path}:{first_line(node)}") not in found:
                raise UsageError(
                    f"{place}: this check would never run. It needs a name of its own that starts "
                    'with `test`, a file named `test_*.py`, and `@check("question")` above it.'
                )


@contextmanager
def _forgetting_imports(folders: list[Path]) -> Iterator[None]:
    """Undo the import of check files, whose names the next assignment uses too."""
    path, known, writes = list(sys.path), set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, writes
        for name in set(sys.modules) - known:
            file = vars(sys.modules[name]).get("__file__")
            parent = name.partition(".")[0] in {"assignments", "solutions"}
            if parent or (file and Path(file).parent in folders):
                del sys.modules[name]
