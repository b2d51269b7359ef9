"""Refusing to hand out what belongs in `solutions/`. This catches slips, not paraphrases."""

import ast
import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.handout import public_files
from autograder.course.assignment import Assignment
from autograder.course.files import read_folder
from autograder.course.lesson import read_lesson
from autograder.course.stubs import first_line, is_docstring, make_stubs
from autograder.course.toml import place_of
from autograder.errors import UsageError
from autograder.intake.definitions import answers_in, defined_names

MIN_CHARACTERS = 20  # Shorter code turns up by chance.
ANSWER_SHARE = 0.75  # So much of an answer gives it away.
_SECRET_NAME = re.compile(r"(?i)(^|/)(solution\.py|mistakes\.toml|test_hidden[^/]*)$")
_LAYOUT = b" \t\r\n\\'\""


@dataclass(frozen=True)
class _Secret:
    """The lines of a function, which has leaked if a file holds this `share` of their text."""

    what: str
    lines: list[bytes]
    share: float

    def found_in(self, squashed: bytes) -> bytes:
        """Its longest line in the text, if it has leaked there."""
        found = [line for line in self.lines if line in squashed]
        needed = max(MIN_CHARACTERS, self.share * sum(map(len, self.lines)))
        return max(found, key=len) if sum(map(len, found)) >= needed else b""


def refuse_leaks(assignment: Assignment) -> None:
    """Raise if a solution or a hidden check would reach the handout."""
    solutions = assignment.secrets.parent
    for path in [*assignment.folder.rglob("*"), *(assignment.folder / "data").rglob("*")]:
        if path.is_symlink() and path.resolve().is_relative_to(solutions.resolve()):
            raise UsageError(f"{path} links into {solutions}. Remove the link.")
        if path.is_symlink() and not path.is_file() and path != assignment.folder / "data":
            raise UsageError(f"{path} links to a folder, or to nothing. Copy the files instead.")

    for cell in read_lesson(assignment):
        if cell.kind == "code" and (
            given := answers_in(cell.source) & {*assignment.settings.names}
        ):
            raise UsageError(
                f"{assignment.lesson}:{cell.line}: this cell defines `{min(given)}`, "
                "which students are to write. Remove it, or use another name."
            )

    secrets = list(_secrets(assignment))
    private = {content: name for name, content in read_folder(solutions).items() if content.strip()}
    for place, content in _everything_given(assignment):
        if content in private or _SECRET_NAME.search(place):
            raise UsageError(
                f"{place} belongs in {solutions} alone, as students get it. Remove it."
            )
        squashed = _squash(content)
        for secret in secrets:
            if line := secret.found_in(squashed):
                rows = enumerate(content.splitlines(), 1)
                number = next((number for number, row in rows if line in _squash(row)), 1)
                raise UsageError(
                    f"{place}:{number}: this gives away {secret.what}. Remove it, or rewrite it."
                )

    for name, stub in make_stubs(assignment).items():
        for secret in secrets:
            if secret.found_in(_squash(stub.encode())):
                raise UsageError(
                    f"{place_of(assignment.solution, name)}: the docstring of `{name}` gives away "
                    f"{secret.what}. Say it in words or as mathematics."
                )


def _everything_given(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    for name, content in public_files(assignment).items():
        path = (assignment.folder / name).as_posix()
        yield path, content
        with suppress(Exception):  # It is no archive, or none that a student could open.
            yield path, gzip.decompress(content)
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield from ((f"{path}/{each}", archive.read(each)) for each in archive.namelist())


def _secrets(assignment: Assignment) -> Iterator[_Secret]:
    for path in [assignment.solution, *sorted(assignment.secrets.glob("right/*.py"))]:
        tree, lines = _read(path)
        for top in tree.body:
            # The solution may repeat a helper that the lesson gives, under a public name.
            if any(n in assignment.settings.names or n[0] == "_" for n in defined_names(top)):
                for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                    if isinstance(node, ast.FunctionDef):
                        what, body = f"`{node.name}` of {path.name}", _code(node.body, lines)
                        yield _Secret(what, body, ANSWER_SHARE)
    for path in sorted(assignment.secrets.glob("test_*.py")):
        tree, lines = _read(path)
        for test in ast.walk(tree):
            if isinstance(test, ast.FunctionDef) and test.name.startswith("test"):
                # A public check may well share a hidden one's steps, but not its cases too.
                cases = [each for each in test.decorator_list if "parametrize" in ast.dump(each)]
                steps: list[ast.stmt | ast.expr] = [*cases, *test.body]
                yield _Secret(f"the hidden `{test.name}`", _code(steps, lines), 1)


def _read(path: Path) -> tuple[ast.Module, list[str]]:
    source = path.read_text(encoding="utf-8-sig")
    try:
        return ast.parse(source), source.split("\n")
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno}: {error.msg}. Mend it.") from None


def _code(nodes: Sequence[ast.stmt | ast.expr], lines: list[str]) -> list[bytes]:
    """The nodes' lines, as they would still read if pasted elsewhere."""
    spans = (
        lines[first_line(node) - 1 : node.end_lineno] for node in nodes if not is_docstring(node)
    )
    bare = (re.sub(r"^\s*return\b|(^|\s)#.*", "", line) for span in spans for line in span)
    return [squashed for line in bare if (squashed := _squash(line.encode()))]


def _squash(text: bytes) -> bytes:
    return text.translate(None, _LAYOUT)
