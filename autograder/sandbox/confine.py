"""What a fresh fork gives up before it sees any student code. Linux only."""

import ctypes
import os
import resource
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import pyprctl
from py_landlock import AccessFs, Landlock

from autograder.course.settings import Limits
from autograder.sandbox.policy import DEVICES, OWN_GROUP, Fence, landlock_version, spare_users
from autograder.sandbox.syscalls import build_filter

_CLONE_NEWUSER = 0x10000000
_SIGNAL_SCOPING_VERSION = 6
_READ = AccessFs.READ_FILE | AccessFs.EXECUTE
_SPECIAL_FILES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK
_READ_AND_WRITE = AccessFs(sum(AccessFs)) & ~_SPECIAL_FILES


class Confinement:
    """Prepared once, and applied in each fork."""

    def __init__(self, fence: Fence, root: Path, readable: list[Path]) -> None:
        self._fence, self._root = fence, root
        self._files = _file_rules(readable) if fence == "landlock" else None
        self._users = spare_users()
        scoped = bool(self._users) or landlock_version() >= _SIGNAL_SCOPING_VERSION
        self._filter = build_filter(signals_are_scoped=scoped)
        self._tasks_elsewhere = 0 if self._users else _count_own_tasks()
        pyprctl.set_child_subreaper(True)

    def apply(self, scratch: Path, limits: Limits) -> None:
        with suppress(OSError):  # When memory runs out, the kernel should pick this process.
            Path("/proc/self/oom_score_adj").write_text("1000")
        tasks = limits.processes
        # In a user namespace the limit counts this submission's tasks alone.
        if not self._users and ctypes.CDLL(None).unshare(_CLONE_NEWUSER) != 0:
            tasks += self._tasks_elsewhere + 1024
        _limit(resource.RLIMIT_NPROC, tasks, reserve=limits.processes // 2)
        _limit(resource.RLIMIT_DATA, psutil.Process().memory_info().data + (limits.memory_mb << 20))
        _limit(resource.RLIMIT_FSIZE, limits.disk_mb << 20)
        _limit(resource.RLIMIT_NOFILE, 256, reserve=32)
        _limit(resource.RLIMIT_CORE, 0)

        if self._fence == "chroot":
            os.chroot(self._root)
            scratch = "/" / scratch.relative_to(self._root)
        os.chdir(scratch)
        self._drop_privileges(scratch)
        if self._files:
            # DuckDB will not start without it. A rule on /proc lasts while its file is open.
            with suppress(OSError):
                os.open(OWN_GROUP, os.O_PATH)
                self._files.add_path_rule(OWN_GROUP, access=AccessFs.READ_FILE)
            self._files.add_path_rule(scratch, access=_READ_AND_WRITE).apply()
        # Changing user would undo this, so it comes after.
        _join_family()
        os.register_at_fork(after_in_child=_join_family)
        # The filter feigns success, which `Path.touch` would take to mean that a file exists.
        os.utime = _set_no_times
        self._filter.load()

    def _drop_privileges(self, scratch: Path) -> None:
        kept = set()
        if self._users:
            user = self._users[os.getpid() % len(self._users)]
            for path in scratch, *scratch.rglob("*"):
                os.chown(path, user, user)
            if self._files:
                # Python may lie under /root. Landlock, not file modes, decides what can be read.
                wanted = pyprctl.Cap.DAC_READ_SEARCH, pyprctl.Cap.DAC_OVERRIDE
                kept = set([cap for cap in wanted if pyprctl.cap_permitted.has(cap)][:1])
                with suppress(PermissionError):  # So that `access` agrees with `open`.
                    pyprctl.securebits.no_setuid_fixup = True
            pyprctl.cap_set_ids(uid=user, gid=user, groups=[])
        pyprctl.CapState(effective=kept, permitted=kept, inheritable=kept).set_current()
        for cap in kept:  # So that `!python` finds Python too.
            with suppress(PermissionError):
                pyprctl.cap_ambient.add(cap)


def _file_rules(readable: list[Path]) -> Landlock:
    rules = Landlock(strict=False)
    for path in readable:
        rules.add_path_rule(path, access=_READ | AccessFs.READ_DIR if path.is_dir() else _READ)
    return rules.add_path_rule(*DEVICES, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)


def _limit(kind: int, value: int, reserve: int = 0) -> None:
    _, ceiling = resource.getrlimit(kind)
    hard = value + reserve if ceiling == resource.RLIM_INFINITY else min(value + reserve, ceiling)
    resource.setrlimit(kind, (min(value, hard), hard))


def _set_no_times(path: Any, *_: object, **__: object) -> None:
    os.stat(path)  # noqa: PTH116 - it may be a descriptor.


def _join_family() -> None:
    """Die with the parent, and adopt orphans so that they can be reaped."""
    pyprctl.set_child_subreaper(True)
    pyprctl.set_pdeathsig(signal.SIGKILL)


def _count_own_tasks() -> int:
    processes = (process.info for process in psutil.process_iter(["uids", "num_threads"]))
    mine = (info for info in processes if info["uids"] and info["uids"].real == os.getuid())
    return sum(info["num_threads"] or 1 for info in mine)
