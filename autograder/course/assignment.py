"""Where an assignment's files are."""

from __future__ import annotations

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from autograder.course.files import read_folder
from autograder.course.settings import Settings
from autograder.course.toml import place_of, read_toml
from autograder.errors import UsageError

SETTINGS_FILE = "assignment.toml"
# Columns of `grades.csv`, where each question has one too.
RESERVED_IDS = {"student", "status", "auto_score", "auto_max", "total", "name"}


@dataclass(frozen=True)
class Assignment:
    """`assignments/<name>/`, and beside it `solutions/<name>/`, which a student's copy lacks."""

    folder: Path
    settings: Settings

    @classmethod
    def load(cls, folder: Path) -> Assignment:
        """Read the assignment in a folder that holds `assignment.toml`."""
        path = folder / SETTINGS_FILE
        settings = read_toml(path, Settings)
        for id in [*settings.questions, *settings.written]:
            if id in RESERVED_IDS or (id in settings.questions and id in settings.written):
                raise UsageError(
                    f"{place_of(path, '.' + id)}: the id `{id}` is taken, by another "
                    "question or by a column of grades.csv. Rename it, and give it a `target`."
                )
        graph = {id: question.builds_on for id, question in settings.questions.items()}
        for id, others in graph.items():
            if unknown := set(others) - graph.keys():
                raise UsageError(
                    f"{place_of(path, '.' + id)}: `{id}` builds on `{min(unknown)}`, which is not "
                    "a question. Correct the id."
                )
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            id = error.args[1][0]
            raise UsageError(
                f"{place_of(path, '.' + id)}: `{id}` builds on itself. Break the circle."
            ) from None
        return cls(folder.resolve(), settings)

    @classmethod
    def find(cls, name_or_path: str) -> Assignment:
        """Load an assignment by its name in the current course, or by its folder."""
        known = {folder.name: folder for folder in assignment_folders(Path.cwd())}
        folder = known.get(name_or_path, Path(name_or_path))
        if not (folder / SETTINGS_FILE).is_file():
            advice = f"This course has: {', '.join(known)}." if known else "This is not a course."
            raise UsageError(f"There is no assignment `{name_or_path}`. {advice}")
        return cls.load(folder)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def secrets(self) -> Path:
        """The folder that no student may see."""
        return self.course / "solutions" / self.name

    @property
    def solution(self) -> Path:
        return self.secrets / "solution.py"

    @property
    def lesson(self) -> Path:
        return self.folder / "lesson.md"

    def data_files(self) -> dict[str, bytes]:
        """Everything in `data/`, by the path that a notebook opens it with."""
        return {
            path.relative_to(self.folder).as_posix(): path.read_bytes()
            for path in sorted((self.folder / "data").rglob("*"))
            if path.is_file()
        }

    def course_files(self) -> dict[str, bytes]:
        """All that it takes to grade this elsewhere, by its path in the course."""
        public = read_folder(self.folder) | self.data_files()
        parts = {"assignments": public, "solutions": read_folder(self.secrets)}
        files = {
            f"{part}/{self.name}/{name}": data
            for part, held in parts.items()
            for name, data in held.items()
        }
        shared = "conftest.py", "assignments/conftest.py", "solutions/conftest.py"
        paths = {name: self.course / name for name in shared}
        return files | {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def find_course(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, with `assignments/` and `solutions/`."""
    for folder in (start, *start.parents):
        if (folder / "assignments").is_dir() and (folder / "solutions").is_dir():
            return folder
    return None


def assignment_folders(start: Path) -> list[Path]:
    """The assignments of the course around `start`; none outside a course."""
    course = find_course(start)
    found = course.glob(f"assignments/*/{SETTINGS_FILE}") if course else ()
    return sorted(path.parent for path in found)
