import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from sandbox.attempts import ALLOWED, FORBIDDEN

from autograder.course.settings import Limits
from autograder.errors import UsageError
from autograder.notebook.session import PROGRAM
from autograder.sandbox.folders import make_root, remove
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox

HERE = Path(__file__).parent
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can switch users")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def attempts(mode, *arguments):
    command = [sys.executable, HERE / "confined_as.py", mode, sys.executable, HERE / "attempts.py"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, cwd="/")


def outcome(mode, *arguments):
    run = attempts(mode, *arguments)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize(
    ("mode", "fence"),
    [
        pytest.param("root", "landlock", marks=needs_root),
        ("user", "landlock"),
        pytest.param("bare root", "chroot", marks=needs_root),
    ],
)
def test_student_code_can_do_its_work_and_nothing_else(mode, fence):
    found = outcome(mode)
    assert found["fence"] == fence
    assert [name for name in FORBIDDEN if found["worked"][name] is True] == []
    assert {name: found["worked"][name] for name in ALLOWED} == dict.fromkeys(ALLOWED, True)
    assert not found["left"]


@needs_root
def test_every_attempt_works_when_submissions_are_trusted():
    """The control: a guard's test proves nothing if the attempt would fail anyway."""
    assert outcome("bare root", "trusted")["worked"] == dict.fromkeys(ALLOWED | FORBIDDEN, True)


def test_without_any_confinement_grading_is_refused_with_advice():
    message = attempts("bare user").stderr.splitlines()[-1]
    assert all(word in message for word in ("cannot be confined", "WSL", "Dockerfile", "--trusted"))


def test_secrets_inside_the_python_installation_are_refused():
    policy = Policy(private=(Path(pytest.__file__).parent / "solutions",))
    with (
        pytest.raises(UsageError, match="which student code may read"),
        Sandbox(policy, Limits(), PROGRAM),
    ):
        pass


def test_a_killed_runs_folder_is_swept_and_a_live_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (dead, dead_lock), (live, live_lock) = make_root(), make_root()
    os.close(dead_lock)
    os.close(make_root()[1])
    assert (dead.exists(), live.exists()) == (False, True)
    os.close(live_lock)


def test_a_tree_too_deep_for_python_is_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(1500):
        os.mkdir("deep")  # noqa: PTH102
        os.chdir("deep")
    os.chdir(tmp_path)
    remove(tmp_path / "deep")
    assert list(tmp_path.iterdir()) == []
