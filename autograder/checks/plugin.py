"""The pytest plugin: the fixtures that checks use.

Under plain `pytest` the solution plays the student, in the same process, so it can be debugged.
pytest loads this in every project, so it imports little until a fixture is used.
"""

from __future__ import annotations

import sys
import zlib
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    import numpy as np

    from autograder.course.assignment import Assignment
    from autograder.remote.link import Link


@dataclass
class Bench:
    """What the fixtures hand out, for the checks of one assignment."""

    assignment: Assignment
    seed: int = 0
    link: Link | None = None
    _solution: ModuleType | None = field(default=None, repr=False)
    _reference: Any = field(default=None, repr=False)

    @property
    def solution(self) -> ModuleType:
        from autograder.course.solution import read_solution, run_source

        if self._solution is None:
            self._solution = run_source(self.assignment, read_solution(self.assignment))
        return self._solution

    @property
    def reference(self) -> Any:
        from autograder.checks.reference import Reference

        if self._reference is None:
            self._reference = Reference(self.solution)
        return self._reference


BENCHES = pytest.StashKey[dict[Path, Bench]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check(question, points): a graded check")
    config.stash[BENCHES] = {}


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Let public and hidden checks import the modules that lie beside the public ones."""
    if folder := _assignment_folder(module_path):
        sys.path += [
            str(path) for path in {folder, module_path.parent} if str(path) not in sys.path
        ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Under plain `pytest` too, checks run in the folder that holds `data/`."""
    if not (folder := _assignment_folder(item.path)):
        return (yield)
    from autograder.course.files import working_in

    with working_in(folder):
        return (yield)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The names that the submission defines."""
    if link := _bench(request).link:
        return link.student

    from autograder.remote.link import Link

    link = Link.local(vars(_bench(request).solution), capture=False)
    mark = request.node.get_closest_marker("check")
    link.in_place = bool(mark and mark.kwargs.get("in_place"))
    return link.student


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest) -> Any:
    """The names that the solution defines. For hidden checks only."""
    return _bench(request).reference


@pytest.fixture(scope="module")
def data() -> Path:
    """The assignment's `data/` folder. It is relative, so the student's code can open it too."""
    return Path("data")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """A generator of this case's own, the same for every student."""
    import numpy as np

    return np.random.default_rng([zlib.crc32(request.node.name.encode()), _bench(request).seed])


def _bench(request: pytest.FixtureRequest) -> Bench:
    benches = request.config.stash[BENCHES]
    if request.path not in benches:
        from autograder.course.assignment import Assignment

        folder = _assignment_folder(request.path)
        if folder is None:
            pytest.fail("Checks belong in assignments/<name>/ or solutions/<name>/.", pytrace=False)
        benches[request.path] = Bench(Assignment.load(folder))
    return benches[request.path]


def _assignment_folder(checks: Path) -> Path | None:
    here = checks.parent
    folders = here, here.parent.parent / "assignments" / here.name
    return next((folder for folder in folders if (folder / "assignment.toml").exists()), None)
