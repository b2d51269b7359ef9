"""What the zip holds and pins."""

import io
import zipfile

import pytest
from gradescope_samples import bundle, example
from packaging.requirements import Requirement

from autograder.errors import UsageError
from autograder.gradescope import pins
from autograder.gradescope.selftest import selftest


def install(folder, name, version, *headers):
    info = folder / f"{name}-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("\n".join([f"Name: {name}", f"Version: {version}", *headers]))


def test_the_zip_is_laid_out_as_gradescope_wants(tmp_path):
    assignment = example(tmp_path / "course")
    (assignment.course / "solutions/conftest.py").write_text("SHARED = 1")
    (assignment.course / "solutions/other").mkdir()
    (assignment.course / "solutions/other/solution.py").write_text("")
    archive = zipfile.ZipFile(io.BytesIO(bundle(assignment)))
    for script in "setup.sh", "run_autograder":
        assert archive.getinfo(script).external_attr >> 16 & 0o111
    assert archive.read("course/solutions/conftest.py") == b"SHARED = 1"
    assert not [name for name in archive.namelist() if "other" in name]


def test_the_pins_are_up_to_date():
    versions = dict(line.split("==") for line in pins.pins(()))
    for each in map(Requirement, pins.requirements(())):
        assert versions[each.name] in each.specifier, "Run `make pins`."


def test_own_requirements_are_pinned_to_what_the_image_can_have(tmp_path, monkeypatch):
    needs = ["helper", "modern", "pandas<2", "fancy; extra == 'x'", "mac; sys_platform == 'darwin'"]
    install(tmp_path, "trees", "1.0+cpu", *(f"Requires-Dist: {each}" for each in needs))
    install(tmp_path, "helper", "2.0", "Requires-Python: >=3.9", "Requires-Dist: trees")
    install(tmp_path, "modern", "3.0", "Requires-Python: >=3.11")
    for name in "fancy", "mac":
        install(tmp_path, name, "4.0")
    monkeypatch.syspath_prepend(tmp_path)
    ours, chosen = set(pins.pins(())), set(pins.pins(["Trees[x]>=1", "scikit-learn>=1.4"]))
    assert chosen - ours == {"trees==1.0", "helper==2.0", "fancy==4.0"}
    assert [line.partition("==")[0] for line in ours - chosen] == ["pandas"]


def test_setup_fails_if_the_lesson_needs_what_is_not_installed(tmp_path):
    assignment = example(tmp_path / "course")
    assignment.lesson.write_text(
        assignment.lesson.read_text() + "\n```python\nimport absent\n```\n"
    )
    with pytest.raises(UsageError, match="imports `absent`"):
        selftest(assignment)
