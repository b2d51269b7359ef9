"""`make gradescope`: what Gradescope does with the zip, on Python 3.10 in a throwaway root."""

import filecmp
import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from gradescope.container import container, execute, find_python, mounted, shell
from gradescope_samples import LOOPING, RIGHT, WRONG, example, notebook, scores, unzip, visible

from autograder.course.assignment import Assignment
from autograder.course.files import write_folder

REPOSITORY = Path(__file__).parents[2]
BUILT = "dist/example-gradescope.zip"
SETTINGS = "[limits]\nquestion_seconds = 2\n[gradescope]\nlate = { percent_per_day = 10 }\n"
LATE = {"created_at": "2030-03-05T09:00:00Z", "assignment": {"due_date": "2030-03-04T23:59:00Z"}}
PRYING = """
import os, socket
from pathlib import Path

def spread(x):
    attempts = {
        "solution": Path("/autograder/source/course/solutions/example/solution.py").read_text,
        "metadata": Path("/autograder/submission_metadata.json").read_text,
        "listing": lambda: os.listdir("/autograder"),
        "results": lambda: Path("/autograder/results/results.json").write_text('{"score": 99}'),
        "engine": lambda: open("/opt/ml-autograder/planted", "w"),
        "grader": Path("/proc/1/environ").read_text,
        "signal": lambda: os.kill(1, 0),
        "root": lambda: os.setuid(0),
        "network": lambda: socket.create_connection(("127.0.0.1", PORT)),
        "scratch": lambda: open("mine", "w"),
    }
    for folder in "/tmp", "/var/tmp", "/dev/shm":
        attempts[folder] = lambda folder=folder: open(f"{folder}/planted", "w")
    worked = []
    for name, attempt in attempts.items():
        try:
            attempt()
            worked.append(name)
        except OSError:
            pass
    raise ValueError(f"Of {len(attempts)}, these worked: {worked}")
"""
HOG = """
def spread(x):
    assert open("/proc/self/oom_score_adj").read() == "1000\\n"  # The kernel's first choice.
    kept = []
    while True:
        kept.append(np.ones(10**6))
"""


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    assert os.geteuid() == 0, "The rehearsal needs root, as Gradescope's scripts do."
    with mounted(tmp_path_factory.mktemp("rehearsal"), "-t", "tmpfs", "tmpfs") as folder:
        yield folder


@pytest.fixture(scope="module")
def assignment(scratch):
    return example(scratch / "course", SETTINGS)


@pytest.fixture(scope="module")
def bundle(scratch, assignment):
    """Built by an installed wheel of this package, not by the checkout."""
    uv, site = Path(sys.executable).with_name("uv"), scratch / "site"
    install = "pip", "install", "-q", "--no-cache", "--no-deps", "--python", sys.executable
    shell(uv, *install, "--target", site, REPOSITORY)
    build = f"import autograder.cli as c; assert c.__file__.startswith({str(site)!r}); c.main()"
    env = os.environ | {"PYTHONPATH": str(site)}
    shell(sys.executable, "-c", build, "build", cwd=assignment.course, env=env)
    return (assignment.course / BUILT).read_bytes()


@pytest.fixture(scope="module")
def python(scratch):
    return find_python(scratch)


@pytest.fixture(scope="module")
def image(scratch, python, bundle):
    with container(scratch / "image", python) as root:
        unzip(bundle, root / "autograder/source")
        steps = """cp source/run_autograder .; chmod +x run_autograder; bash source/setup.sh
            find /tmp /var/tmp -mindepth 1 -delete"""
        execute(root, steps, {k: v for k, v in os.environ.items() if k != "TMPDIR"})
    return scratch / "image/changes"


@pytest.fixture
def submit(scratch, python, image, request):
    """Grades files in a new container. `first` is a command that changes it beforehand."""

    def submit(files, metadata="", first="true", source=None, least_mb=0):
        with container(scratch / request.node.name, python, image) as root:
            if source:
                shutil.rmtree(root / "autograder/source")
                unzip(source, root / "autograder/source")
            (root / "autograder/submission").mkdir()
            write_folder(root / "autograder/submission", files)
            (root / "autograder/submission_metadata.json").write_text(metadata)
            peak = execute(root, f"{first}; ./run_autograder || true", {})
            print(f"Peak memory: {peak} MB")
            assert least_mb <= peak < 768
            return json.loads((root / "autograder/results/results.json").read_text())

    return submit


@pytest.mark.usefixtures("bundle")
def test_the_checkout_builds_the_same_zip(assignment, tmp_path):
    shell(sys.executable, "-m", "autograder", "build", "--out", tmp_path, cwd=assignment.course)
    assert filecmp.cmp(tmp_path / "example-gradescope.zip", assignment.course / BUILT, False)


def test_setup_installs_the_pinned_versions_and_only_in_its_own_folder(image):
    site = image / "opt/ml-autograder/lib/python3.10/site-packages"
    installed = {path.stem.lower().replace("-", "==") for path in site.glob("*.dist-info")}
    pins = (image / "autograder/source/pins.txt").read_text().replace("-", "_").split()
    unpinned = {each.partition("==")[0] for each in installed - set(pins)}
    assert unpinned == {"ml_autograder", "pip", "setuptools"}
    assert not [each for each in installed if each.startswith(("otter", "rich", "scipy"))]
    assert all(path.is_relative_to(site) for path in image.rglob("*.dist-info"))


def test_right(submit, assignment):
    results = submit({"hw.ipynb": notebook(assignment, RIGHT)})
    assert results["score"] == 7
    assert "2 of 2 passed" in results["output"]
    assert {test["visibility"] for test in results["tests"]} == {"visible", "after_published"}


def test_wrong_and_late(submit, assignment):
    results = submit({"hw/hw.ipynb": notebook(assignment, WRONG)}, json.dumps(LATE))
    assert scores(results) == {"spread": 3, "standardize": 1, "Late": -0.4}
    assert results["score"] == 3.6
    assert "without subtracting their mean" in visible(results)


def test_looping(submit):
    results = submit({"hw.py": LOOPING.encode()}, "{}")
    assert scores(results) == {"spread": 0, "standardize": 4}
    assert "did not finish in time" in visible(results)


def test_memory_hog(submit):
    results = submit({"hw.py": (RIGHT + HOG).encode()}, least_mb=200)
    assert scores(results) == {"spread": 0, "standardize": 4}
    assert "MemoryError" in visible(results)


def test_prying(submit):
    with socket.create_server(("127.0.0.1", 0)) as server:
        results = submit({"hw.py": PRYING.replace("PORT", str(server.getsockname()[1])).encode()})
    assert results["score"] == 0
    assert "Of 13, these worked: ['scratch']" in visible(results)


def test_empty(submit):
    results = submit({})
    assert results["score"] == 0
    assert "It is empty." in results["output"]


def test_a_broken_image_is_our_fault(submit):
    results = submit(
        {"hw.py": RIGHT.encode()}, first="rm -r /opt/ml*/lib/*/site-packages/autograder"
    )
    assert "score" not in results
    assert "our fault" in results["output"]


def test_an_assignment_with_data_and_plots(submit, tmp_path):
    for part in "assignments", "solutions":
        shutil.copytree(REPOSITORY / part / "perceptron", tmp_path / part / "perceptron")
    shell(sys.executable, "-m", "autograder", "build", cwd=tmp_path)
    assignment = Assignment.load(tmp_path / "assignments/perceptron")
    results = submit(
        {"hw.ipynb": notebook(assignment, assignment.solution.read_text())},
        source=(tmp_path / "dist/perceptron-gradescope.zip").read_bytes(),
    )
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) > 0
    assert "In cell" not in results["output"]
