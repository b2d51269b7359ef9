"""What student code may reach, and which of the kernel's means will hold it to that."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

import autograder
from autograder.errors import UsageError

# What keeps student code from files. Every fence but "none" comes with the system-call filter.
Fence = Literal["landlock", "chroot", "file modes", "none"]

PACKAGE = Path(autograder.__file__).resolve().parent
OWN_GROUP = Path("/proc/self/cgroup")
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom")
# Programs for shell lines, shared libraries, and what numerical libraries read as they start.
_SYSTEM = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /etc/ld.so.cache /etc/localtime
    /etc/mime.types /etc/os-release /usr/share/fonts /usr/share/zoneinfo /proc/cpuinfo /proc/meminfo
    /proc/stat /sys/devices/system/cpu"""
_QUOTAS = "cpu.max cpu.cfs_quota_us cpu.cfs_period_us memory.max memory.limit_in_bytes"

_HOW_TO_CONFINE = (
    "Grade on Linux 5.13 or newer (on Windows, in WSL 2) or in the container that the Dockerfile "
    "builds. If you trust every submission as you would your own code, pass --trusted."
)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """How to run student code."""

    trusted: bool = False  # Run it unconfined.
    private: tuple[Path, ...] = ()  # Refuse to start if student code could read any of these.
    preload: tuple[str, ...] = ()  # Modules worth importing once, if they are installed.
    # The machine is a throwaway whose file modes the caller has tightened, as on Gradescope.
    file_modes_suffice: bool = False


def choose_fence(policy: Policy) -> Fence:
    """The strongest fence that this machine offers. Refuses if there is none."""
    if not hasattr(os, "fork"):
        raise UsageError("Grading needs Linux or macOS. On Windows, run it in WSL 2.")
    if policy.trusted:
        return "none"
    if sys.platform != "linux":
        raise UsageError(f"Student code cannot be confined on this system. {_HOW_TO_CONFINE}")
    if landlock_version():
        return "landlock"
    if spare_users():
        return "file modes" if policy.file_modes_suffice else "chroot"
    raise cannot_confine("the kernel has no Landlock, and you are not root")


def cannot_confine(cause: str) -> UsageError:
    return UsageError(f"Student code cannot be confined here: {cause}. {_HOW_TO_CONFINE}")


def landlock_version() -> int:
    """The kernel's Landlock ABI, or 0."""
    import py_landlock

    try:
        return int(py_landlock.get_abi_version())
    except (py_landlock.LandlockError, OSError):
        return 0


def spare_users() -> range:
    """Ids that no account has and that this process may switch to. Only root has any."""
    import pyprctl

    caps = pyprctl.cap_effective
    if not (os.geteuid() == 0 and caps.setuid and caps.setgid and caps.chown and caps.kill):
        return range(0)
    maps = [map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()]
    mapped = [range(first, first + count) for first, _, count in maps]
    # A rootless container has only the first 65,536.
    for ids in range(1_900_000_000, 1_900_000_000 + 2**22), range(61_184, 65_520):
        if any(ids[0] in known and ids[-1] in known for known in mapped):
            return ids
    return range(0)


def import_paths() -> list[str]:
    """`sys.path` without the projects that an editable install or the current folder put on it."""
    stdlib = sysconfig.get_path("stdlib")
    sites = {*site.getsitepackages(), site.getusersitepackages()}

    def installed(entry: str) -> bool:
        holds_packages = entry in sites or any(Path(entry).glob("*.dist-info"))
        return Path(entry).is_relative_to(stdlib) or holds_packages

    return [entry for entry in sys.path if Path(entry).is_absolute() and installed(entry)]


def readable_paths() -> list[Path]:
    """Everything outside its scratch folder that student code may read."""
    # Not the prefixes whole: a course may lie in one, as after `python -m venv .`.
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    python = [prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]
    # Wheels keep data files there. The system's own is far too large to mirror.
    python += [prefix / "share" for prefix in prefixes if prefix != Path("/usr")]
    paths = [*map(Path, [*_SYSTEM.split(), *import_paths()]), *python, *_quotas(), PACKAGE]
    return sorted({path for path in paths if os.path.exists(path)})  # noqa: PTH110 - never raises.


def _quotas() -> Iterator[Path]:
    """Where libraries look up how many cores, and how much memory, they may use."""
    lines = OWN_GROUP.read_text().splitlines() if OWN_GROUP.exists() else []
    groups = {"", *(line.split(":", 2)[2] for line in lines)}
    for part, group, name in product(("", "cpu", "memory"), groups, _QUOTAS.split()):
        yield Path("/sys/fs/cgroup", part, group.lstrip("/"), name)
