"""What an author can write in a check, and what happens when the check is at fault."""

import subprocess
import sys

import pytest

from autograder.errors import GraderFault, UsageError
from autograder.grading.grader import AssignmentGrader
from autograder.records import Cell, Submission
from autograder.sandbox.policy import Policy

SETTINGS = """
[questions.apply]
[questions.step]
target = "Counter.step"
[questions.twice]
target = "Counter.twice"
builds_on = ["step"]
[questions.ANSWER]
"""
SOLUTION = """
ANSWER = 42
def apply(function, value):
    if value is None:
        raise ValueError("nothing to apply it to")
    return function(value)
def first_line(path):
    print("Read it.")
    return path.read_text()
class Counter:
    def __init__(self):
        self.count = 0
    def step(self):
        self.count += 1
    def twice(self):
        self.step()
        self.step()
"""
PUBLIC = """
import pandas as pd

class Spy:
    secret = "never seen"
    def fit(self, rows):
        self.rows = rows
        return self

@pytest.fixture(scope="module")
def table():
    return pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]}, index=[7, 3])

@check("apply", points=2)
def test_passing_things(student, table, record_property, capsys, data):
    "Functions, tables and objects go in and come back."
    assert student.apply(lambda rows: rows, table).equals(table)
    spy = Spy()
    assert student.apply(spy.fit, [1]) is spy and spy.rows == [1]
    with pytest.raises(ValueError, match="nothing"):
        student.apply(abs, None)
    assert student.apply(student.first_line, data / "n.txt") == (data / "n.txt").read_text()
    assert capsys.readouterr().out == "Read it.\\n"
    assert isinstance(student.Counter(), student.Counter)
    record_property("accuracy", 0.5)

@check("step")
@pytest.mark.parametrize("start", [0, 5])
def test_step(student, start):
    counter = student.Counter()
    counter.count = start
    counter.step()
    assert counter.count == start + 1

@check("twice")
def test_twice(student):
    counter = student.Counter()
    counter.twice()
    assert counter.count == 2
"""
HIDDEN = """
@check("ANSWER")
def test_answer(student, reference):
    if student.ANSWER == 13:
        open("a file that the author forgot")
    assert student.ANSWER == reference.ANSWER
"""
PRYING = """
honest = apply
def apply(function, value):
    import gc
    from autograder.remote.host import Host
    host = [each for each in gc.get_objects() if isinstance(each, Host)][-1]
    found = []
    for target in range(len(host._proxies)):
        for name in "__globals__", "__self__", "__class__", "secret":
            reply = host.transport(host.request("getattr", target, name), host.answer)
            found.append(reply.raised is None)
        found.append(host.transport(host.request("dir", target), host.answer).raised is None)
    assert found and not any(found)
    return honest(function, value)
"""


@pytest.fixture
def assignment(course):
    assignment = course(SETTINGS, SOLUTION, PUBLIC, HIDDEN)
    (assignment.folder / "data").mkdir()
    (assignment.folder / "data" / "n.txt").write_text("5")
    return assignment


def test_checks_reach_functions_objects_and_variables(assignment):
    with AssignmentGrader(assignment, Policy()) as grader:

        def grade(source):
            return grader.grade(Submission(cells=(Cell("code", source),)))

        right = grade(SOLUTION)
        assert (right.score, right.metrics) == (5, {"accuracy": 0.5})
        assert grade(SOLUTION + PRYING).score == 5

        _, step, twice, _ = grade(SOLUTION.replace("+= 1", "+= 3")).questions
        assert (step.score, twice.score) == (0, 1)
        assert step.checks[0].message.splitlines()[:3] == [
            ">>> Counter()",
            ">>> counter.count = 0",
            ">>> counter.step()",
        ]

        assert grade(f"{SOLUTION}from unittest.mock import ANY as ANSWER").score == 4

        faulted = grade(SOLUTION.replace("42", "13"))
        assert (faulted.status, faulted.score) == ("error", None)
        assert "test_hidden.py:8: the check itself raised FileNotFoundError" in faulted.attention[0]


def test_pytest_alone_runs_the_checks_on_the_solution(assignment):
    command = [sys.executable, "-m", "pytest", "-q", "assignments/a", "solutions/a"]
    run = subprocess.run(command, cwd=assignment.course, capture_output=True, text=True)
    assert "5 passed" in run.stdout


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("assert student.f() == 2", "the solution fails this check"),
        ("assert True", "never uses `student`"),
        ("student.f(); pytest.skip('later')", "the check itself raised Skipped"),
    ],
)
def test_a_faulty_check_stops_grading_before_anyone_gets_a_zero(course, body, complaint):
    assignment = course(
        "[questions.f]", "def f(): return 1", f'@check("f")\ndef test(student):\n    {body}'
    )
    with pytest.raises(GraderFault, match=complaint), AssignmentGrader(assignment, Policy()):
        pass


CHECK = '@check("f")\ndef test(student): assert student.f()'


@pytest.mark.parametrize(
    ("settings", "public", "complaint"),
    [
        ("[questions.f]\nbuild_on = []", CHECK, r"assignment.toml:3: .*Did you mean `builds_on`"),
        (
            "[questions.f]\n[limits]\nmemory_mb = 'lots'",
            CHECK,
            r"assignment.toml:4: Expected `int`",
        ),
        ("[questions.f\n", CHECK, r"assignment.toml:2: .*syntax"),
        ("[questions.f]\nbuilds_on = ['g']", CHECK, r"assignment.toml:2: `f` builds on `g`"),
        ("[questions.total]", CHECK, r"assignment.toml:2: the id `total` is taken"),
        ("[questions.f]\n[questions.g]", CHECK, r"assignment.toml:3: `g` has no checks"),
        ("requirements = ['nonesuch']\n[questions.f]", CHECK, "pip install nonesuch"),
        ("[questions.f]", "", "has no checks"),
        ("[questions.g]", CHECK, r"test_public.py:4: there is no question `f`"),
        ("[questions.f]", "def test(student): pass", r"test_public.py:4: give this test one"),
        ("[questions.f]", "\ndef test(:", r"test_public.py:5: SyntaxError"),
        ("[questions.f]", f"@pytest.mark.xfail\n{CHECK}", "Remove its skip or xfail"),
        ("[questions.f]", f"{CHECK}\n{CHECK}", r"test_public.py:4: this check would never run"),
        ("[questions.f]", f"{CHECK}\n{CHECK.replace('test', 'f')}", "would never run"),
        ("[questions.f]", f"{CHECK}\n@check\ndef test_2(student): pass", "would never run"),
        ("[questions.f]", CHECK.replace("student)", "student, tmp_path)"), "`tmp_path` does not"),
        ("forbid = ['scikit-learn']\n[questions.f]", CHECK, "such as `sklearn`"),
        ("[questions.f]", "import nonesuch", r"test_public.py:4: ModuleNotFoundError"),
        ("[questions.f]", CHECK.replace("student)", "student, reference)"), "no `reference`"),
        ("[questions.f]", CHECK.replace('"f"', '"f", points=-1'), r"test_public.py:4: .*points"),
    ],
)
def test_an_authors_error_is_one_line_that_names_the_place(course, settings, public, complaint):
    with pytest.raises(UsageError, match=complaint) as caught:
        AssignmentGrader(course(settings, "def f(): return 1", public), Policy())
    assert "\n" not in str(caught.value)


def test_a_constructor_that_crashes_costs_only_itself(course):
    settings = """
[questions.init]
target = "Counter.__init__"
[questions.step]
target = "Counter.step"
builds_on = ["init"]
"""
    checks = """
@check("init")
def test_init(student):
    assert student.Counter().count == 0
@check("step")
def test_step(student):
    counter = student.Counter()
    counter.step()
    assert counter.count == 1
"""
    own = SOLUTION.replace("self.count = 0", "self.by = 1; oops").replace("+= 1", "+= self.by")
    with AssignmentGrader(course(settings, SOLUTION, checks), Policy()) as grader:
        result = grader.grade(Submission(cells=(Cell("code", own),)))
    assert [question.score for question in result.questions] == [0, 1]
