import gzip
import io
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from courses import append, read_notebook, replace, run

from autograder.authoring.new import new_assignment
from autograder.authoring.wheel import make_wheel

SPREAD = "np.sqrt(np.mean((x - x.mean()) ** 2))"


@pytest.fixture
def assignment(tmp_path):
    return new_assignment(tmp_path, "scores")


def refusal(assignment):
    result = run(assignment.course, "build")
    assert result.exit_code != 0
    assert not (assignment.course / "dist").exists()
    assert not (assignment.course / "student_template").exists()
    [line] = result.stderr.splitlines()
    return line


def test_a_new_assignment_builds_the_same_anywhere_and_shows_when_it_is_stale(tmp_path):
    zips = []
    for course in tmp_path / "one", tmp_path / "two [2]":
        course.mkdir()
        assert run(course, "new", "k-means").exit_code == 0
        assert run(course, "build", "--check").exit_code == 1
        append(course / "student_template/k-means/old.csv", "left from an earlier build")
        append(course / "assignments/k-means/__pycache__/junk.pyc", str(course))
        assert run(course, "build").exit_code == 0
        assert run(course, "build", "--check").exit_code == 0
        zips.append((course / "dist/k-means-handout.zip").read_bytes())
    assert zips[0] == zips[1]

    notebook = read_notebook(course / "student_template/k-means/k-means.ipynb")
    nbformat.validate(notebook)
    assert notebook.metadata.otter.assignment_name == "k-means"
    assert not list(course.glob("student_template/*/*.whl"))
    handout = zipfile.ZipFile(io.BytesIO(zips[0]))
    wheel = zipfile.ZipFile(handout.open(f"k-means/{make_wheel()[0]}"))
    for archive in handout, wheel:
        assert not [name for name in archive.namelist() if SPREAD.encode() in archive.read(name)]

    append(course / "assignments/k-means/lesson.md", "\n## More\n")
    assert "k-means/k-means.ipynb is stale" in run(course, "build", "--check").output


def test_the_wheel_is_the_same_when_made_from_its_own_installation(tmp_path):
    name, content = make_wheel()
    (tmp_path / name).write_bytes(content)
    install = ["-m", "uv", "pip", "install", "-q", "--offline", "--no-deps", "--target", "site"]
    subprocess.run([sys.executable, *install, name], cwd=tmp_path, check=True)
    code = (
        "import sys, autograder.authoring.wheel as w; assert '/site/' in w.__file__;"
        "sys.stdout.buffer.write(w.make_wheel()[1])"
    )
    again = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "site")
    assert again == content


@pytest.mark.parametrize(
    ("file", "text", "offset", "words"),
    [
        ("lesson.md", "\n```python\nx = 1\n1 / 0\n```\n", 3, "ZeroDivisionError"),
        ("lesson.md", "\n```python\nx = (\n```\n", 2, "SyntaxError"),
        ("lesson.md", "\n## More\n\n<!-- question: sprad -->\n", 3, "`sprad`"),
        ("lesson.md", "\n## More\n\n<!-- question: spread -->\n", 3, "twice"),
        ("lesson.md", "\n## More\n\n<!-- question: -->\n", 3, "names no"),
        ("lesson.md", "\nWell done.\n", -1, "Put a heading"),
        ("lesson.md", "\n```python\ndef spread(x):\n    return 1\n```\n", 2, "defines `spread`"),
        ("lesson.md", f"\n## Hint\n\nTry `{SPREAD.replace(' ', '')}`.\n", 3, "gives away `spread`"),
        ("test_public.py", f"\ndef mine(x):\n    # return {SPREAD}\n    pass\n", 2, "gives away"),
        ("data/notes.txt", f"notes\n{SPREAD}\n", 1, "gives away"),
        (
            "test_public.py",
            '@check("spread")\ndef test_exists(student):\n    assert callable(student.spread)\n',
            0,
            "blank notebook passes",
        ),
        (
            "test_public.py",
            '@check("spread")\ndef test_no(student):\n    assert student.spread(np.ones(2)) == 5\n',
            0,
            "solution fails",
        ),
    ],
)
def test_a_refusal_names_the_file_and_line(assignment, file, text, offset, words):
    line = append(assignment.folder / file, text) + offset
    message = refusal(assignment)
    assert f"{assignment.folder / file}:{line}: " in message
    assert words in message


def test_a_pasted_hidden_check_is_refused(assignment):
    hidden = (assignment.secrets / "test_hidden.py").read_text()
    last = hidden[hidden.rindex("@check") :].replace("test_equal_values", "test_renamed")
    append(assignment.folder / "test_public.py", f"import pytest\n{last}")
    assert "the hidden `test_equal_values`" in refusal(assignment)


@pytest.mark.parametrize(
    "way", ["link", "hard link", "folder link", "data link", "zip", "gzip", "other's"]
)
def test_secret_files_cannot_travel_as_data(assignment, way):
    data, secret = assignment.folder / "data", assignment.secrets / "held_out.csv"
    secret.write_text("1,2,3\n")
    if way == "data link":
        data.symlink_to(assignment.secrets)
    else:
        data.mkdir()
    if way == "link":
        (data / "a.csv").symlink_to(secret)
    elif way == "hard link":
        os.link(secret, data / "a.csv")
    elif way == "folder link":
        (data / "all").symlink_to(assignment.course)
    elif way == "zip":
        with zipfile.ZipFile(data / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("notes.txt", SPREAD)
    elif way == "gzip":
        (data / "a.gz").write_bytes(gzip.compress(SPREAD.encode()))
    elif way == "other's":
        for path in data / "a.py", assignment.course / "solutions/other/solution.py":
            append(path, "answer = 42\n")
    assert str(data) in refusal(assignment)


def test_a_docstring_may_not_quote_the_answer(assignment):
    replace(assignment.solution, "m >= 1.", f"m >= 1: {SPREAD}.")
    assert f"{assignment.solution}:4: the docstring of `spread`" in refusal(assignment)


def test_the_lesson_may_not_lean_on_the_solutions_helpers(assignment):
    append(assignment.solution, "\nTINY = 1e-9\n")
    line = append(assignment.lesson, "\n```python\nprint(TINY)\n```\n") + 2
    assert f"lesson.md:{line}: students' notebooks have no `TINY`" in refusal(assignment)


def test_public_checks_may_not_lean_on_the_solutions_folder(assignment):
    append(assignment.secrets / "rows.txt", "1 1 5 5")
    append(
        assignment.folder / "test_public.py",
        '@check("spread")\ndef test_rows(student, data):\n'
        '    rows = np.loadtxt(data.resolve().parents[2] / "solutions/scores/rows.txt")\n'
        "    expect.close(student.spread(rows), 2)\n",
    )
    assert "no solutions/ folder" in refusal(assignment)


def test_a_question_needs_a_place_and_an_answer(assignment):
    append(assignment.folder / "assignment.toml", "\n[questions.centre]\n")
    assert "`centre` is not defined" in refusal(assignment)
    append(assignment.solution, "\ncentre = 3\n")
    assert "Add `<!-- question: centre -->`" in refusal(assignment)


def test_files_saved_on_windows_give_the_same_notebook(assignment):
    notebook = assignment.course / "student_template/scores/scores.ipynb"
    assert run(assignment.course, "build").exit_code == 0
    plain = notebook.read_bytes()
    for path in [*assignment.folder.glob("*.*"), *assignment.secrets.glob("*.*")]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert run(assignment.course, "build").exit_code == 0
    assert notebook.read_bytes() == plain


def test_wrong_calls_get_one_line(assignment, tmp_path_factory):
    for call in "new Scores", "new ../up", "build nothing", "build --out .", "demo nothing":
        result = run(assignment.folder, *call.split())
        assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert "autograder new" in run(tmp_path_factory.mktemp("empty"), "build").stderr
    assert run(assignment.folder, "new", "second").exit_code == 0
    assert (assignment.course / "solutions/second/solution.py").exists()


def test_a_library_that_students_will_lack_must_be_required(assignment):
    line = append(assignment.lesson, "\n## More\n\n```python\nimport optuna\n```\n") + 4
    assert f'lesson.md:{line}: students will not have `optuna`. Add "optuna"' in refusal(assignment)


def test_a_misspelt_library_is_not_taken_to_be_forbidden(assignment):
    replace(assignment.folder / "assignment.toml", '"sklearn"', '"sklean"')
    assert "Did you mean `sklearn`?" in refusal(assignment)


def test_a_check_that_the_sandbox_would_fail_is_refused(assignment):
    append(assignment.solution, "\ndef size(path):\n    return len(open(path).read())\n")
    check = '@check("spread")\ndef test_file(student):\n    assert student.size(__file__)\n'
    append(assignment.secrets / "test_hidden.py", check)
    assert "PermissionError" in refusal(assignment)
