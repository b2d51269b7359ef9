"""Gradescope's image and containers, as layers in memory over this machine's own root.

Needs root and a mount namespace of its own. Nothing written inside reaches the machine.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

CONFINED_AS = Path(__file__).parents[1] / "sandbox" / "confined_as.py"
PYTHON = "/opt/python3.10"
PATH = f"{PYTHON}/bin:/usr/sbin:/usr/bin:/sbin:/bin"
DOCKER_CAPABILITIES = """-all +audit_write +chown +dac_override +fowner +fsetid +kill +mknod
    +net_bind_service +net_raw +setfcap +setgid +setpcap +setuid +sys_chroot""".split()


def shell(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


@contextmanager
def mounted(target, *arguments):
    target.mkdir(parents=True, exist_ok=True)
    shell("mount", *arguments, target)
    try:
        yield target
    finally:
        shell("umount", "--lazy", target)


def find_python(scratch):
    """The prefix of a Python 3.10: one that is installed, or else conda-forge's."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [shutil.which("python3.10"), *pyenv.glob("*/3.10*/bin/python3")]):
        ask = [python, "-c", "import sys; print(sys.base_prefix)"]
        if prefix := subprocess.run(ask, capture_output=True, text=True).stdout.strip():
            return Path(prefix)
    assert shutil.which("micromamba"), "Install Python 3.10, or micromamba, which can fetch it."
    own = {"HOME": str(scratch), "MAMBA_ROOT_PREFIX": str(scratch / "mamba")}
    create = ["micromamba", "create", "-qyp", scratch / "python", "-c", "conda-forge"]
    shell(*create, "python=3.10", env=os.environ | own)
    return scratch / "python"


@contextmanager
def container(folder, python, image=None):
    """A root whose changes go to `folder/changes`. Another's changes can be its `image`."""
    for name in "changes", "work":
        (folder / name).mkdir(parents=True)
    for name in () if image else ("tmp", "var/tmp"):  # Hide the machine's, which keep changing.
        empty = folder / "changes" / name
        empty.mkdir(parents=True)
        empty.chmod(0o1777)
        os.setxattr(empty, "trusted.overlay.opaque", b"y")
    layers = f"lowerdir={f'{image}:' if image else ''}/,upperdir={folder}/changes"
    with ExitStack() as stack:
        overlay = "-t", "overlay", "-o", f"{layers},workdir={folder}/work", "overlay"
        root = stack.enter_context(mounted(folder / "root", *overlay))
        stack.enter_context(mounted(root / PYTHON[1:], "-o", "bind,ro", python))
        stack.enter_context(mounted(root / "dev", "-t", "tmpfs", "-o", "mode=755", "tmpfs"))
        stack.enter_context(mounted(root / "dev/shm", "-t", "tmpfs", "tmpfs"))
        shell("cp", "-a", "/dev/null", "/dev/zero", "/dev/urandom", root / "dev")
        shell("cp", "--remove-destination", "/etc/hosts", "/etc/resolv.conf", root / "etc")
        yield root


def execute(root, command, env):
    """Run a command as Docker would, with no Landlock or namespaces. Returns its peak MB."""
    confined = [
        *("unshare", "--pid", "--kill-child", f"--mount-proc={root}/proc"),
        *(sys.executable, CONFINED_AS, "bare", shutil.which("setpriv")),
        f"--bounding-set={','.join(DOCKER_CAPABILITIES)}",
        *("chroot", root, "bash", "-ec", f"cd /autograder; {command}"),
    ]
    process, peak = psutil.Popen(confined, env=env | {"PATH": PATH, "HOME": "/root"}), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in process.children(True)))
        time.sleep(0.05)
    assert process.returncode == 0
    return peak >> 20
