"""Runs a command as another kind of user, or on a poorer kernel: confined_as.py MODE COMMAND..."""

import ctypes
import errno
import os
import subprocess
import sys
from pathlib import Path

import pyseccomp

ORDINARY_USER = 54321
CLONE_NEWNS = 0x20000


def without_landlock_or_namespaces():
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in "landlock_create_ruleset", "unshare", "mount":
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    rules.load()


def become_ordinary():
    """Python may lie in root's home, so show this user just those paths, in a private namespace."""
    if os.geteuid() != 0:
        return
    needed = {
        Path(path).resolve() for path in (sys.prefix, sys.base_prefix, Path(__file__).parents[2])
    }
    closed = {up for path in needed for up in (path, *path.parents) if not up.stat().st_mode & 1}
    if closed:
        assert ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    for folder in sorted(closed):
        original = os.open(folder, os.O_PATH)
        names = os.listdir(folder)  # noqa: PTH208
        subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "none", folder], check=True)
        for name in names:
            if folder in needed or any(path.is_relative_to(folder / name) for path in needed):
                source = Path(f"/proc/{os.getpid()}/fd/{original}/{name}")
                (folder / name).mkdir() if source.is_dir() else (folder / name).touch()
                subprocess.run(["mount", "-c", "--bind", source, folder / name], check=True)
    os.setgroups([])
    os.setresgid(*[ORDINARY_USER] * 3)
    os.setresuid(*[ORDINARY_USER] * 3)


if __name__ == "__main__":
    mode, *command = sys.argv[1:]
    if "user" in mode:
        become_ordinary()
    if "bare" in mode:
        without_landlock_or_namespaces()
    os.execv(command[0], command)
