"""What the bundle installs, and at which versions. Nothing here needs the network."""

from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

# `make pins` resolves this for the image's Python, whichever one builds the bundle.
PINS = Path(__file__).with_name("pins.txt")
PYTHON = "3.10.12"
_IMAGE = {
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_system": "Linux",
    "python_full_version": PYTHON,
    "python_version": "3.10",
    "sys_platform": "linux",
}
_FOR_STAFF = "beautifulsoup4 click filelock jinja2 pyyaml rapidfuzz rich".split()


def requirements(own: Iterable[str]) -> list[str]:
    """What grading needs, then an assignment's own requirements."""
    ours = _on_image(metadata.requires("ml-autograder") or ())
    return [*(str(each) for each in ours if canonicalize_name(each.name) not in _FOR_STAFF), *own]


def pins(own: Iterable[str]) -> list[str]:
    """pip constraints: our versions and, for what those do not cover, the ones installed here."""
    versions = dict(line.split("==") for line in PINS.read_text().split())
    waiting, seen = list(_on_image(own)), set()
    while waiting:
        wanted = waiting.pop(0)
        name = canonicalize_name(wanted.name)
        if wanted.url or not wanted.specifier.contains(versions.get(name, "0"), prereleases=True):
            versions.pop(name, None)
        if wanted.url or name in versions or str(wanted) in seen:
            continue
        seen.add(str(wanted))
        if installed := _usable(wanted):
            versions[name] = Version(installed.version).public
            waiting += _on_image(installed.requires or (), wanted.extras)
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _on_image(lines: Iterable[str], extras: Iterable[str] = ()) -> Iterator[Requirement]:
    for each in map(Requirement, lines):
        settings = (_IMAGE | {"extra": extra} for extra in ("", *extras))
        if not each.marker or any(map(each.marker.evaluate, settings)):
            yield each


def _usable(wanted: Requirement) -> metadata.Distribution | None:
    """The installed release, if the image can have it too."""
    for installed in metadata.distributions(name=wanted.name):
        pythons = SpecifierSet(",".join(installed.metadata.get_all("Requires-Python") or ()))
        fits = PYTHON in pythons and wanted.specifier.contains(installed.version, prereleases=True)
        return installed if fits else None
    return None
