"""Gradescope's Export Submissions, which names its students in a YAML file."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import yaml

from autograder.errors import UsageError
from autograder.intake.downloads import Attempt, Download, parse_time
from autograder.intake.files import File, by_top, inside
from autograder.intake.people import Person

METADATA = "submission_metadata.yml"
_BULKY = re.compile(r""" +['"]?:(results|history)['"]?:""")


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    """Reads every scalar as text, so that the student number 000123 is not taken for octal."""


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
    for keep in (_without_results, iter):
        with (
            suppress(yaml.YAMLError, ValueError),
            io.TextIOWrapper(file.open(), "utf-8-sig", "replace") as lines,
        ):
            # Some exports end a YAML document between entries.
            text = "".join(line for line in keep(lines) if line.rstrip() not in ("...", "---"))
            if isinstance(entries := yaml.load(text, _Loader), dict):
                return entries
    raise UsageError(f"Gradescope's {METADATA} is damaged. Export the submissions again.")


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Earlier test output is nearly all of the file, and would take minutes to parse."""
    nested: tuple[str, ...] = ()
    for line in lines:
        if not line.startswith(nested):
            indent = line[: len(line) - len(line.lstrip(" "))]
            nested = (f"{indent} ", f"{indent}- ", "\n", "'\n") if _BULKY.match(line) else ()
            if not nested:
                yield line
