"""Writing Otter bundles and notebooks for tests."""

import json
import zipfile

from autograder.records import Cell, Submission

SETUP = "import otter\ngrader = otter.Notebook()"


def ok_file(name, *cases, **header):
    """A case is a doctest, which is public, or a dictionary."""
    cases = [case if isinstance(case, dict) else {"code": case, "hidden": False} for case in cases]
    return f"OK_FORMAT = True\ntest = {dict(name=name, suites=[{'cases': cases}], **header)!r}"


def function_file(name, body):
    return f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n{body}"


def write_bundle(path, tests, members=(), **config):
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr("otter_config.json", json.dumps(config))
        for stem, source in tests.items():
            bundle.writestr(f"tests/{stem}.py", source)
        for name, content in dict(members).items():
            bundle.writestr(name, content)
    return path


def submission(*cells, **fields):
    cells = (Cell("code", cell) if isinstance(cell, str) else cell for cell in (SETUP, *cells))
    return Submission(cells=tuple(cells), filename="hw.ipynb", **fields)


def passes(result):
    """Each question's verdicts, such as "+-" for a pass and a failure."""
    assert result.status == "graded", result.attention
    return {
        question.id: "".join("+" if c.outcome == "passed" else "-" for c in question.checks)
        for question in result.questions
    }
