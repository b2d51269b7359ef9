import pytest
from courses import append, replace

from autograder.authoring.new import new_assignment
from autograder.course.assignment import Assignment

# Libraries choose what suits their system, so only our own imports are refused.
LIKE_WINDOWS = """
import builtins, os, signal

ABSENT = "fcntl grp pty pwd py_landlock pyprctl pyseccomp resource termios autograder.sandbox"
real_import = builtins.__import__

def guarded(name, globals=None, *args, **kwargs):
    ours = (globals or {}).get("__name__", "").startswith("autograder")
    if ours and any(f"{name}.".startswith(f"{absent}.") for absent in ABSENT.split()):
        raise ModuleNotFoundError(name)
    return real_import(name, globals, *args, **kwargs)

builtins.__import__ = guarded
del os.fork, os.forkpty, os.sched_getaffinity, os.geteuid, signal.setitimer, signal.alarm
"""


@pytest.fixture(scope="module")
def like_windows(tmp_path_factory):
    """Environment variables under which Python has no fork, Unix modules or sandbox."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(LIKE_WINDOWS)
    return {"PYTHONPATH": str(folder)}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    """The example, with a graded variable that is a loss curve."""
    example = new_assignment(tmp_path_factory.mktemp("course"), "scores")
    replace(example.folder / "assignment.toml", '"scipy"', '"statistics"')
    append(example.folder / "assignment.toml", "\n[questions.losses]\n")
    append(example.lesson, "\n<!-- question: losses -->\n")
    append(example.solution, "\nlosses = [4, 2, 1]\n")
    append(
        example.folder / "test_public.py",
        '@check("losses")\ndef test_falls(student):\n'
        "    expect.falls(student.losses, expected=[4, 2, 1])\n",
    )
    return Assignment.load(example.folder)
