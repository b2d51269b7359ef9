"""Stopping before a missing package costs anyone a mark, and telling staff if one may have."""

import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.errors import UsageError


def require_installed(requirements: Iterable[str]) -> None:
    """Raise with the install command unless this environment meets every requirement."""
    if missing := [line for line in requirements if not _is_met(line)]:
        command = f"pip install {shlex.join(missing)}"
        raise UsageError(f"The assignment needs packages that are missing here. Run: {command}")


def missing_modules(reports: Iterable[str]) -> list[str]:
    """The modules that these reports of errors say could not be imported."""
    found = re.findall(r"No module named '(\w{1,80})'", "\n".join(reports))
    return sorted(set(found) - {"google"})


def import_doubts(modules: list[str]) -> list[str]:
    """What staff should know of them."""
    return [
        f"`{module}` could not be imported. If it is allowed, install it and grade again."
        for module in modules[:5]
    ]


@cache
def installed_modules() -> dict[str, set[str]]:
    """The packages that provide each top-level module."""
    found = metadata.packages_distributions()
    return {module: set(map(canonicalize_name, found[module])) for module in found}


def brought_by(requirements: Iterable[str]) -> set[str]:
    """The packages that installing these would bring, going by the installed versions."""
    waiting, seen = list(map(Requirement, requirements)), set()
    for wanted in waiting:
        for extra in "", *wanted.extras:
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                waiting += _needs(wanted.name, extra)
    return {name for name, _ in seen}


def _needs(package: str, extra: str) -> Iterator[Requirement]:
    with suppress(metadata.PackageNotFoundError):
        for need in map(Requirement, metadata.requires(package) or ()):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                yield need


def _is_met(line: str) -> bool:
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
        return wanted.specifier.contains(metadata.version(wanted.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False
    except InvalidRequirement:
        raise UsageError(f"`{line}` is not a requirement. Write it as pip would take it.") from None
