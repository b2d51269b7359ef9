"""Real forked workers, under a grader that fails as each submission tells it to."""

import os
import signal

from gradebook_samples import OUTLINE, graded

from autograder.batch.graders import common_imports
from autograder.batch.outcome import grade_locally
from autograder.intake.uploads import find_uploads


class Obedient:
    outline = OUTLINE

    def __init__(self, folder):
        self.folder = folder

    def grade(self, submission):
        name = submission.filename
        if name == "always.py" or (name == "once.py" and not (self.folder / "once-py").exists()):
            (self.folder / name.replace(".", "-")).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if name == "raises.py":
            raise ValueError("A bug of ours")
        return graded()


def uploads_of(folder, files):
    for name, code in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code)
    return find_uploads([folder], OUTLINE).uploads


def test_a_dying_worker_costs_nobody_else_a_grade(tmp_path):
    names = ["always", "fine", "once", "raises", "then"]
    uploads = uploads_of(tmp_path, {f"{name}.py": "x = 1" for name in names})
    outcomes = grade_locally(Obedient(tmp_path), uploads, jobs=2)
    results = {upload.student: result for upload, result, _ in outcomes}
    assert [results[name].score for name in names] == [None, 10, 10, None, 10]
    assert "died 3 times" in results["always"].attention[0]
    assert "A bug of ours" in results["raises"].attention[0]


def test_only_libraries_that_several_import_are_preloaded(tmp_path):
    code = "import numpy as np, helper\n  from sklearn.svm.base import SVC\nfrom . import x\n"
    files = {"a.py": "import rare\n", "broken.ipynb": "{"}
    for student in "bc":
        files |= {f"{student}/main.py": code + "def add(): ...", f"{student}/helper.py": "y = 1"}
    uploads = uploads_of(tmp_path, files)
    assert common_imports(uploads, OUTLINE) == ("numpy", "sklearn", "sklearn.svm")
