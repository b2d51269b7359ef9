"""`results.json` is true whatever happens to the run. The rehearsal covers the container."""

import json
from contextlib import suppress

import pytest
from gradescope_samples import LOOPING, RIGHT, bundle, example, scores, unzip, visible

from autograder.errors import GraderFault
from autograder.gradescope import run as runner
from autograder.grading.grader import AssignmentGrader
from autograder.grading.pace import Pace
from autograder.records import Cell, Submission
from autograder.sandbox.policy import Policy

HIDDEN = "source/course/solutions/example/test_hidden.py"
MARKED = RIGHT + "_right = spread\ndef spread(x): return 11 if len(x) == 11 else _right(x)"
LAST_CHECK = """
@check("standardize")
def test_last(student, record_property):
    if student.spread(np.ones(11)) == 11:  # Not for the solution, which has to pass.
        {}
"""


@pytest.fixture
def run(tmp_path):
    """`last_check` is a line that the grader's own process runs after all other checks."""

    def run(source, settings="", last_check="", metadata=None):
        root = tmp_path / "autograder"
        unzip(bundle(example(tmp_path / "course", settings)), root / "source")
        for name in "submission", "results":
            (root / name).mkdir()
        (root / "submission/hw.py").write_text(source)
        (root / "submission_metadata.json").write_text(json.dumps(metadata))
        if last_check:
            (root / HIDDEN).write_text((root / HIDDEN).read_text() + LAST_CHECK.format(last_check))
        with suppress(GraderFault):
            runner.run(root, Policy(private=(root,)))
        return json.loads((root / "results/results.json").read_text())

    return run


def test_finished_questions_survive_the_deadline(run, monkeypatch):
    def poll(connection, timeout):
        """The deadline comes when `spread` is finished, however slow the machine."""
        polls.append(timeout)
        return len(polls) <= 3

    polls = []
    monkeypatch.setattr(runner.Connection, "poll", poll)
    results = run(MARKED, last_check="__import__('time').sleep(999)")
    assert 0 < polls[-1] < 540
    assert scores(results) == {"spread": 3, "standardize": 1}
    assert results["score"] == 4
    assert "ran out of time" in results["output"]


def test_a_deadline_before_any_check_is_our_fault(run):
    results = run(RIGHT, "[gradescope]\ntimeout_minutes = 1e-6")
    assert "score" not in results
    assert "our fault" in results["output"]


@pytest.mark.parametrize("fault", ["__import__('os')._exit(9)", "__import__('secret_module')"])
def test_a_fault_of_ours_gives_no_score(run, fault):
    results = run(MARKED, last_check=fault)
    assert "score" not in results
    assert "our fault" in results["output"]
    assert "secret" not in json.dumps(results)


def test_settings_reach_the_results(run):
    settings = """[gradescope]
        hidden_visibility = "after_due_date"
        leaderboard = [{ name = "accuracy" }]"""
    results = run(MARKED, settings, "record_property('accuracy', 0.5)")
    assert results["leaderboard"] == [{"name": "accuracy", "value": 0.5, "order": "desc"}]
    assert {test["visibility"] for test in results["tests"]} == {"visible", "after_due_date"}
    assert "ran out of time" not in visible(results)


def test_a_submission_over_the_limit_is_not_run(run):
    earlier = {"submission_time": "2030-03-04T09:00:00Z", "score": 2, "results": None}
    metadata = {"created_at": "2030-03-04T10:00:00Z", "previous_submissions": [earlier]}
    results = run(RIGHT, "[gradescope.rate_limit]\nsubmissions = 1", metadata=metadata)
    assert results["score"] == 2


def test_loops_get_a_share_of_the_time_left_not_their_whole_limit(tmp_path):
    assignment = example(tmp_path / "course", "[limits]\nquestion_seconds = 900")
    cells = Cell("code", LOOPING), *[Cell("code", "spread(1)")] * 50
    with AssignmentGrader(assignment, Policy()) as grader:
        result = grader.grade(Submission(cells=cells), pace=Pace(lambda: 3))
    assert [question.score for question in result.questions] == [0, 4]
    assert "stopped after 1 s" in result.questions[0].checks[0].message
    assert "The notebook used up its time, so some lines were not run." in result.notes
