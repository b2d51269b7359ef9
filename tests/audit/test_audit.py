import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import autograder
from autograder.audit.findings import Problem
from autograder.audit.sabotage import can_fail
from autograder.checks.suite import Suite
from autograder.course.assignment import Assignment

HEADER = "import numpy as np, pytest\nfrom autograder import check, expect\n"
SIZE = "def size(x):\n    return x if x >= 0 else -x\n"
POSITIVE = '@check("size")\ndef test_positive(student):\n    expect.close(student.size(3), 3)\n'
NEGATIVE = '@check("size")\ndef test_negative(student):\n    expect.close(student.size(-3), 3)\n'


def write_course(root, public, solution=SIZE, **secrets):
    files = {
        "assignments/a/assignment.toml": 'title = "A"\n[questions.size]\n',
        "assignments/a/test_public.py": HEADER + public,
        "solutions/a/solution.py": solution,
        **{f"solutions/a/{name}": text for name, text in secrets.items()},
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def audit(folder, *arguments):
    command = [sys.executable, "-m", "autograder", "audit", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def under(problem, output):
    return "".join(re.findall(rf"(?s){re.escape(problem.value)}\n(.*?)\n\n", output))


def mistake(hint, new):
    return f'[[mistake]]\nquestion = "size"\nhint = "{hint}"\nnew = """{new}"""\n'


def test_the_example_is_clean(tmp_path):
    shutil.copytree(Path(autograder.__file__).parent / "example", tmp_path / "course")
    run = audit(tmp_path / "course")
    assert (run.returncode, run.stdout.split()[-2:]) == (0, ["example:", "clean."]), run.stdout


def test_survivors_are_shown_until_their_diffs_are_dismissed(tmp_path):
    write_course(tmp_path, POSITIVE + NEGATIVE)
    run = audit(tmp_path, "a")
    diffs = under(Problem.SURVIVES, run.stdout)
    assert run.returncode == 1
    assert "-    return x if x >= 0 else -x\n  +    return x if x > 0 else -x" in diffs

    dismissal = f"[[mutant]]\nreason = 'Whole numbers only.'\ndiff = '''\n{diffs}\n'''\n"
    write_course(tmp_path, POSITIVE + NEGATIVE, f"\n\n{SIZE}", **{"equivalent.toml": dismissal})
    assert audit(tmp_path, "a").returncode == 0


def test_every_flaw_is_reported_in_one_run(tmp_path):
    checks = """
@check("size")
def test_only_calls(student):
    student.size(1)

@check("size")
def test_never_calls(student):
    assert 1 + 1 == 2

@check("size")
def test_by_chance(student, rng):
    seed = rng.bit_generator.seed_seq.entropy[1]
    x = 100 if seed == 1 else 4
    assert student.size(x) == x

@check("size")
def test_fragile(student):
    if student.size(7) != 7:
        raise RuntimeError
"""
    secrets = {
        "right/small.py": "def size(x):\n    return min(abs(x), 50)",
        "right/negative.py": "def size(x):\n    return -x if x != 7 else 7",
        "mistakes.toml": mistake("Passes.", "def size(x): return x")
        + mistake("Hangs.", "def size(x):\n    while True: pass")
        + mistake("First.", "def size(x): return 7")
        + mistake("Twin.", "def size(x): return 3 + 4")
        + mistake("Breaks.", "def size(x): return x % 5"),
        "equivalent.toml": "[[mutant]]\nreason = 'So I say.'\ndiff = '''\n"
        "@@ size\n- return x if x >= 0 else -x\n+ return None\n@@ gone\n- a\n+ b'''",
    }
    write_course(tmp_path, POSITIVE + checks, **secrets)
    with (tmp_path / "assignments/a/assignment.toml").open("a") as settings:
        settings.write("[limits]\nquestion_seconds = 0.5\n")
    run = audit(tmp_path)
    assert run.returncode == 1
    for problem, words in {
        Problem.CANNOT_FAIL: "Only calls",
        Problem.UNUSABLE: "never uses `student`",
        Problem.LUCK: "small.py fails on seed 1",
        Problem.LOSES_MARKS: "negative.py fails on seeds 0, 1, 2",
        Problem.MISTAKE_PASSES: "Passes.",
        Problem.HANGS: "Hangs.",
        Problem.WRONG_HINT: '"Twin."\n    draws "First."',
        Problem.BREAKS: "Breaks.",
        Problem.SURVIVES: "+    return x\n",
        Problem.DISMISSED_FAILS: "return None",
        Problem.STALE: "@@ gone",
    }.items():
        assert words in under(problem, run.stdout), run.stdout + run.stderr


def test_a_failing_solution_ends_the_audit(tmp_path):
    write_course(tmp_path, NEGATIVE, "def size(x):\n    return x")
    run = audit(tmp_path)
    assert run.returncode == 1
    assert "should be 3" in under(Problem.SOLUTION_FAILS, run.stdout)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "equivalent.toml",
            "[[mutant]]\nreason = ' '\ndiff = '@@ size'",
            "equivalent.toml:3: `reason`",
        ),
        ("mistakes.toml", mistake("Unclosed.", "def size(x): return (x"), "mistakes.toml:3"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, text, words):
    write_course(tmp_path, POSITIVE, **{name: text})
    run = audit(tmp_path)
    assert run.returncode == 2
    assert words in run.stderr


def test_outside_a_course_nothing_passes_for_clean(tmp_path):
    assert audit(tmp_path).returncode == 2


SOUND = [
    "expect.close(student.size(X), X)",
    "assert student.size(X).shape == (3,)",
    "assert np.isfinite(student.size(X)).all()",
    "assert (student.size(X) >= 0).all()",
    "np.testing.assert_allclose(student.size(X), student.size(X))",
    "with pytest.raises(TypeError): student.size('a')",
    "assert student.Box().full",
    "box = student.Box(); assert box.fit() is box",
    "expect.accuracy(student.Box().labels, ['cat', 'dog'], at_least=1)",
    "expect.equal(student.Box().table, {'cat': 1})",
    "seen = []; student.apply(lambda x: seen.append(x)); assert seen == [1]",
]
HOLLOW = [
    "student.size(X)",
    "a, b, c = student.size(X)",
    "np.allclose(student.size(X), X)",
    "got = student.size(X); expect.close(got, got)",
    "student.size(X); expect.close(X, X)",
    "student.size(student.size(X))",
    "assert callable(student.size)",
    "assert student.size(X) is not None",
]


def test_only_checks_that_compare_can_fail(tmp_path):
    solution = """
def size(x): return abs(x)
def apply(function): function(1)
import numpy as np
class Box:
    full, labels, table = True, np.array(["cat", "dog"]), {"cat": 1}
    def fit(self): return self
"""
    tests = (
        f'@check("size")\ndef test_{n}(student):\n    {body}\n'
        for n, body in enumerate(SOUND + HOLLOW)
    )
    write_course(tmp_path, "X = np.array([1.0, 2, 3])\n" + "".join(tests), solution)
    suite = Suite(Assignment.load(tmp_path / "assignments/a"))
    verdicts = zip(SOUND + HOLLOW, suite.checks, strict=True)
    assert [body for body, check in verdicts if can_fail(suite, check)] == SOUND
