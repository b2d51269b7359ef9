"""Gradescope's Export Submissions, which names its students in a YAML file."""

from __future__ import annotations

import base64
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from zipfile import BadZipFile

import yaml

from autograder.errors import Unreadable, UsageError
from autograder.intake.downloads import Attempt, Download, parse_time
from autograder.intake.files import MAX_FILE_BYTES, MB, File, by_top, inside
from autograder.intake.people import Person

METADATA = "submission_metadata.yml"
MAX_METADATA_BYTES = 2048 * MB
_BULKY = re.compile(r""" +['"]?:(results|history)['"]?:""")


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):  # type: ignore[misc]
    """Reads every scalar as text, so that the student number 000123 is not taken for octal.

    It parses in C but nests in Python, where too deep a file is an error and not a crash.
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        super(yaml.composer.Composer, self).__init__(text)


_Loader.add_constructor(
    "!binary", lambda _, node: base64.b64decode(node.value).decode(errors="replace")
)


def recognise(files: Sequence[File]) -> Download | None:
    """The export that these files are, if they are one."""
    metadata = next((file for file in files if file.name == METADATA), None)
    folders = by_top(files) if metadata else {}
    if not metadata or not any(re.fullmatch(r"submission_\d+", name) for name in folders):
        return None
    del folders[METADATA]
    attempts = []
    for folder, entry in _read_metadata(metadata).items():
        match entry:
            case {":submitters": [*submitters]}:
                if people := tuple(_person(one) for one in submitters if isinstance(one, dict)):
                    found = folders.pop(folder, [])
                    attempts.append(
                        Attempt(
                            people=people,
                            source=folder,
                            files=tuple(inside(found) or found),
                            submitted_at=parse_time(str(entry.get(":created_at"))),
                        )
                    )
    return Download("Gradescope", attempts, [file for rest in folders.values() for file in rest])


def _person(submitter: dict[str, Any]) -> Person:
    name, sid, email = (
        "" if (value := str(submitter.get(key, ""))) in ("null", "~") else value.strip()
        for key in (":name", ":sid", ":email")
    )
    return Person(name, {kind: id for kind, id in (("sid", sid), ("email", email)) if id})


def _read_metadata(file: File) -> dict[str, Any]:
    # The short way fails only if what we keep is an alias of something in what we skip.
    for keep in (_without_results, iter) if file.size <= MAX_METADATA_BYTES else ():
        with (
            suppress(
                yaml.YAMLError, ValueError, RecursionError, Unreadable, BadZipFile, zlib.error
            ),
            io.TextIOWrapper(file.open(), "utf-8-sig", "replace") as stream,
        ):
            text = io.StringIO()
            for line in keep(iter(partial(stream.readline, MAX_FILE_BYTES), "")):
                # Some exports end a YAML document between entries.
                text.write("" if line.rstrip() in ("...", "---") else line)
                if text.tell() > MAX_FILE_BYTES:
                    raise ValueError
            if isinstance(entries := yaml.load(text.getvalue(), _Loader), dict):
                return entries
    raise UsageError(f"Gradescope's {METADATA} is damaged or too large. Export it again.")


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Earlier test output is nearly all of the file, and would take minutes to parse."""
    nested: tuple[str, ...] = ()
    for line in lines:
        if not line.startswith(nested):
            indent = line[: len(line) - len(line.lstrip(" "))]
            nested = (f"{indent} ", f"{indent}- ", "\n", "'\n") if _BULKY.match(line) else ()
            if not nested:
                yield line
