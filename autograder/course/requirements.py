"""Stopping before a missing package costs anyone a mark, and telling staff if one may have."""

import re
import shlex
from collections.abc import Iterable
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement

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
