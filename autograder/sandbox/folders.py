"""The sandbox's temporary folders: making them, measuring them, and leaving none behind."""

import fcntl
import os
import shutil
import stat
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.policy import DEVICES

PREFIX = "autograder-sandbox-"
MAX_FILES = 20_000


def make_root() -> tuple[Path, int]:
    """A folder for one run, and its lock. Removes those of runs that were killed."""
    for marker in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if marker.lstat().st_uid == os.geteuid() and (marker / "locked").exists():
                os.close(_lock(marker))
                remove(marker)
    root = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    lock = _lock(root)
    (root / "locked").touch()
    root.chmod(0o711)
    return root, lock


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def make_scratch(root: Path, files: dict[str, bytes]) -> Path:
    """A private folder that holds the files. Of two whose paths clash, the later one stays."""
    scratch = Path(tempfile.mkdtemp(dir=root))
    for name, content in reversed(files.items()):
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
    return scratch


def remove(path: Path) -> None:
    """Remove a file or a tree, however deep or unreadable a student made it."""
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # Folders alone: a chroot's files are links to the system's own.
        unlock = ["-type", "d", "!", "-perm", "-700", "-execdir", "chmod", "u+rwx", "{}", ";"]
        for command in ["find", str(path), *unlock], ["rm", "-rf", str(path)]:
            subprocess.run(command, capture_output=True, env={"PATH": os.defpath}, check=False)


def disk_use(folder: Path) -> float:
    """The bytes in a tree; infinite if it is too large or too hidden to count."""
    total, count, folders = 0, 0, [str(folder)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    total += entry.stat(follow_symlinks=False).st_blocks * 512
                    if (count := count + 1) > MAX_FILES:
                        return float("inf")
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")
    return total


def furnish_chroot(root: Path, readable: list[Path]) -> None:
    """Mirror the readable paths under `root`, by hard links where the file system allows."""
    real = {path.resolve() for path in readable if path.parts[1] not in ("proc", "sys")}
    for path in real:
        if not real.intersection(path.parents):
            for how in "-al", "-an":
                copy = ["cp", how, "--parents", "--no-preserve=xattr", str(path), str(root)]
                if subprocess.run(copy, capture_output=True, check=False).returncode == 0:
                    break
    for path in readable:
        mirrored = root / path.relative_to("/")
        if path.resolve() != path and path.resolve() in real and not os.path.lexists(mirrored):
            mirrored.parent.mkdir(parents=True, exist_ok=True)
            mirrored.symlink_to(os.path.relpath(path.resolve(), path.parent))
    for folder in {parent for path in real for parent in path.parents[:-1]}:
        (root / folder.relative_to("/")).chmod(0o755)
    (root / "dev").mkdir(mode=0o755)
    for device in DEVICES:
        with suppress(PermissionError):
            os.mknod(f"{root}{device}", stat.S_IFCHR, Path(device).stat().st_rdev)
            Path(f"{root}{device}").chmod(0o666)
