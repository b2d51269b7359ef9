"""Stopping before a missing package costs anyone a mark."""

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
