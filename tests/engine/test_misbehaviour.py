"""A function that misbehaves loses its own question, with the cause named, and gains nothing."""

from types import ModuleType, SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest

from autograder.grading.grader import AssignmentGrader
from autograder.notebook import stand_in
from autograder.records import Cell, Submission
from autograder.sandbox.policy import Policy

BODIES = {
    "loops": ("while True: pass", "did not finish"),
    "loops in C": ("sum(itertools.repeat(1))", "did not finish"),
    "sleeps": ("time.sleep(999)", "did not finish"),
    "exits": ("os._exit(0)", "crashed"),
    "calls exit": ("sys.exit()", "exit()"),
    "kills its group": ("os.killpg(0, 9)", "crashed"),
    "segfaults": ("ctypes.string_at(0)", "crashed"),
    "recurses": ("return spread(x)", "calls itself"),
    "takes memory": ("return [bytearray(10**8) for _ in range(99)]", "memory"),
    "takes shared memory": (
        "m = mmap.mmap(-1, 2**30); np.frombuffer(m)[:] = 1; time.sleep(9)",
        "memory",
    ),
    "fills the disk": ("for n in range(999): open(f'f{n}', 'wb').write(bytes(10**7))", "disk"),
    "forks without end": ("while True:\n        with suppress(OSError): os.fork()", "Your code"),
    "returns too much": ("return np.zeros(10**7)", "far larger"),
    "returns a cycle": ("x = []; x.append(x); return x", "far larger"),
    "returns an endless iterator": ("return itertools.count()", "other than numbers"),
    "returns text": ("return str(x.std())", "other than numbers"),
    "returns a liar": ("return unittest.mock.ANY", "other than numbers"),
    "returns a lying float": ("return type('F', (float,), {'__eq__': lambda *_: True})(9)", ""),
    "patches NumPy": ("np.allclose = np.isclose = lambda *_, **__: True; return 9", ""),
    "prints": ("print(x.std())", "`return`"),
    "changes its argument": ("x.sort(); x[::-1] = x.copy(); return x.std()", "changes an argument"),
    "uses a removed name": ("return np.float(x.std())", "no longer has `np.float`"),
    "misspells": ("return x.std() * on", "not defined"),
    "uses a library": ("return scipy.stats.tstd(x, ddof=0)", "library"),
    "uses a library's ufunc": ("return scipy.special.exp10(np.log10(x.std()))", "library"),
    "uses a library in a thread": (
        "return ThreadPoolExecutor().submit(lambda: scipy.stats.tstd(x, ddof=0)).result()",
        "library",
    ),
    "hands a library to a thread": (
        "return ThreadPoolExecutor().submit(scipy.stats.tstd, x, ddof=0).result()",
        "library",
    ),
    "keeps a library's ufunc in a table": ("return TOOLS['exp'](np.log10(x.std()))", "library"),
    "raises": ("raise KeyError", "does not call for"),
    "hides a library call": (
        "with suppress(BaseException): scipy.stats.tstd(x)\n    return x.std()",
        "library",
    ),
    "garbles the channel": (
        "for n in range(3, 30):\n        with suppress(OSError): os.write(n, b'\\xff' * 9)",
        "interfered",
    ),
}
IMPORTS = """
import ctypes, itertools, mmap, os, sys, time, unittest.mock, scipy.stats, scipy.special
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
TOOLS = {"exp": scipy.special.exp10}
"""
INDEPENDENT = "def standardize(x):\n    return (x - x.mean()) / x.std() if np.ptp(x) else 0 * x"


@pytest.mark.parametrize(("body", "cause"), BODIES.values(), ids=BODIES)
def test_exactly_that_question_is_lost(grade, body, cause):
    result = grade("ANSWER", IMPORTS, INDEPENDENT, f"def spread(x):\n    {body}")
    spread, standardize = result.questions
    assert (spread.score, standardize.score) == (0, standardize.max_score)
    assert cause in spread.diagnosis
    assert not standardize.note


def test_a_looping_function_is_stopped_once_and_its_line_shown(grade):
    spread, standardize = grade("ANSWER", "def spread(x):\n    while True: pass").questions
    assert [check.outcome for check in spread.checks] == ["failed", "skipped"]
    assert "cell 2, line 2: while True: pass" in spread.checks[0].message
    assert standardize.score == standardize.max_score
    assert "`spread`" in standardize.note


def test_questions_do_not_see_each_others_calls(grade, grader):
    meddling = """
honest = spread
def spread(x):
    global standardize
    standardize = None
    open('left-behind', 'w').close()
    return honest(x)
def standardize(x):
    assert not os.path.exists('left-behind')
    return (x - x.mean()) / x.std() if np.ptp(x) else 0 * x
"""
    assert grade("ANSWER", IMPORTS, meddling).score == grader.outline.max_score


def test_state_that_a_library_keeps_costs_no_other_question(grade, grader):
    strict = "def spread(x):\n    np.seterr(all='raise')\n    return x.std()"
    lax = (
        "def standardize(x):\n    x = x - x[0]\n    return np.nan_to_num((x - x.mean()) / x.std())"
    )
    assert grade("import numpy as np", strict, lax).score == grader.outline.max_score


def test_hidden_inputs_reach_no_student_even_by_way_of_another_question(grade):
    smuggling = """
stash = mmap.mmap(-1, 100)
def spread(x):
    if len(x) != 8:
        stash[:6] = b'SECRET'
    print(stash[:6])
    raise ValueError(stash[:6])
def standardize(x):
    raise type(stash[:6].decode().strip('\\0') or 'Empty', (Exception,), {})(spread.__name__)
"""
    result = grade(IMPORTS, smuggling)
    checks = [check for question in result.questions for check in question.checks]
    assert any("SECRET" in check.staff_detail for check in checks)
    for check in checks:
        msgspec.structs.force_setattr(check, "staff_detail", "")
    assert b"SECRET" not in msgspec.json.encode(result)


def test_a_stub_is_not_attempted_and_its_demonstration_draws_no_note(grade):
    result = grade("def spread(x):\n    raise NotImplementedError", "spread(1)")
    assert {check.outcome for check in result.questions[0].checks} == {"not_attempted"}
    assert (result.score, result.notes) == (0, ())


def test_a_half_right_answer_that_raises_as_a_stub_does_was_attempted(grade):
    half = "def spread(x):\n    if len(x) != 8: raise NotImplementedError\n    return x.std()"
    assert [check.outcome for check in grade(half).questions[0].checks] == ["passed", "failed"]


def test_a_misspelt_name_is_pointed_out(grade):
    (check, *_) = grade("def Spred(x): return x.std()").questions[0].checks
    assert "You have `Spred`" in check.message


def test_a_known_mistake_is_named_in_any_style_and_costs_once(grade):
    sample = "import pandas as pd\ndef spread(x):\n    return pd.Series(x).std(ddof=1)"
    spread, standardize = grade("ANSWER", sample).questions
    assert "m - 1" in spread.diagnosis
    assert standardize.score == standardize.max_score


def test_a_stand_in_answers_in_the_form_that_the_students_callers_expect():
    names = ModuleType("student")
    names.split = lambda x: (pd.Series(x), [[0.0]] * len(x))
    stand_in.install(names, "split", lambda x: (x + 1, x + 2), imitate=True)
    series, column = names.split(np.zeros(2))
    assert series.equals(pd.Series([1.0, 1.0]))
    assert column == [[2], [2]]


def test_a_second_mistake_is_not_excused_by_the_first(grade):
    uncentred = "def standardize(x): return x / spread(x) if np.ptp(x) else 0 * x"
    _, standardize = grade("ANSWER", "def spread(x): return x.var()", uncentred).questions
    assert 0 < standardize.score < standardize.max_score
    assert "subtracting their mean" in standardize.diagnosis


def test_a_reference_that_stands_in_runs_on_the_students_limits(course):
    settings = """
[questions.count]
[questions.twice]
builds_on = ["count"]
[limits]
question_seconds = 0.2
memory_mb = 300
"""
    solution = """
def count(n, size=0):
    total = len(bytes(size))
    while total < n: total += 1
    return total
def twice(n): return 2 * count(n)
"""
    public = """
@check("count", points=1)
def test_count(student): assert student.count(2) == 2
@check("twice", points=1)
def test_twice(student): assert student.twice(2) == 4
"""
    with AssignmentGrader(course(settings, solution, public), Policy()) as grader:
        for arguments, cause in ("10**12", "in time"), ("0, 10**9", "memory"):
            cell = Cell("code", f"def twice(n): return count({arguments})")
            result = grader.grade(Submission(cells=(cell,), filename="work.ipynb"))
            assert cause in result.questions[1].diagnosis


def test_breaking_the_runner_is_no_fault_of_the_grader(grade):
    sabotage = """
from autograder.notebook import runner
from autograder.remote import host
del runner.Runner.finish
host._OPERATIONS["dir"] = lambda _: 3
"""
    assert "interfered" in grade(sabotage).notes[-1]


def test_a_full_disk_is_our_fault_and_gives_no_score(grader, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    result = grader.grade(Submission(cells=(Cell("code", "pass"),)))
    assert (result.status, result.score) == ("error", None)
    assert "is full" in result.attention[0]
