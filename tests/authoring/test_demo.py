import csv

from courses import append, run

from autograder.authoring.new import new_assignment


def rows(folder):
    lines = (folder / "grades.csv").read_text("utf-8-sig").splitlines()
    return {row["student"].split("-", 1)[1]: row for row in csv.DictReader(lines)}


def test_outside_a_course_the_example_is_graded_and_a_second_demo_replaces_the_first(tmp_path):
    assert run(tmp_path, "demo", "--students", 7).exit_code == 0
    found = rows(tmp_path / "demo")
    assert found.pop("5-truncated")["status"] == "unreadable"
    full = {key for key, row in found.items() if float(row["auto_score"]) == 7}
    assert full == {"1-right", "6-lending", "7-copying"}

    assert run(tmp_path, "demo", "--students", 2).exit_code == 0
    assert list(rows(tmp_path / "demo")) == ["1-right", "2-mistaken"]
    assert len(list(tmp_path.glob("demo/s*/sample-*"))) == 4


def test_without_a_sandbox_a_course_is_still_shown(tmp_path, monkeypatch):
    assignment = new_assignment(tmp_path, "scores")
    append(assignment.folder / "assignment.toml", "\n[limits]\nquestion_seconds = 0.5\n")
    (assignment.secrets / "mistakes.toml").unlink()
    monkeypatch.setattr("autograder.sandbox.policy.landlock_version", lambda: 0)
    monkeypatch.setattr("autograder.sandbox.policy.spare_users", lambda: range(0))
    assert run(tmp_path, "demo", "--students", 8, "--out", "out").exit_code == 0
    found = rows(tmp_path / "out")
    assert [found[key]["auto_score"] for key in ("1-right", "8-looping")] == ["7", "0"]
    assert float(found["2-mistaken"]["auto_score"]) < 7


def test_real_grades_are_left_alone(tmp_path):
    assignment = new_assignment(tmp_path, "scores")
    append(tmp_path / "ada.py", assignment.solution.read_text())
    assert run(tmp_path, "grade", "scores", "ada.py", "--out", "demo").exit_code == 0
    before = (tmp_path / "demo/grades.csv").read_bytes()
    assert "real grades" in run(tmp_path, "demo").stderr
    assert (tmp_path / "demo/grades.csv").read_bytes() == before
