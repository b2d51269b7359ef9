"""A submission as Otter would lay it out: the cells to run, and the files around them."""

import re
from collections import Counter

from autograder.notebook.cells import Code
from autograder.records import Submission

_CHECK = re.compile(r"""(?m)^[^#\n]{0,200}?\.check\(\s*["']([^"'\n]+)["']""")


def otter_metadata(metadata: dict[str, object]) -> dict[str, object]:
    """What a notebook or a cell says to Otter."""
    found = metadata.get("otter")
    return found if isinstance(found, dict) else {}


def cells_to_run(submission: Submission) -> list[Code]:
    """The code cells that are not to be ignored, and the checks that their metadata asks for."""
    cells = []
    for number, cell in enumerate(submission.cells, 1):
        tags, otter = cell.metadata.get("tags"), otter_metadata(cell.metadata)
        if otter.get("ignore") or (isinstance(tags, list) and "otter_ignore" in tags):
            continue
        if cell.kind == "code":
            name = "your script" if submission.is_script else f"cell {number}"
            cells.append(Code(name, cell.source))
        if isinstance(tests := otter.get("tests"), list) and tests:
            checks = (f"__import__('otter').Notebook().check({str(test)!r})" for test in tests)
            cells.append(Code(f"the checks after cell {number}", "\n".join(checks)))
    return cells


def expected_checks(cells: list[Code]) -> Counter[str]:
    """How often each question seems to be checked. A wrong guess costs only a second run."""
    return Counter(stem for cell in cells for stem in _CHECK.findall(cell.source))


def files_around(submission: Submission, support: dict[str, bytes]) -> dict[str, bytes]:
    """As in Otter, support files replace the student's, but not inside a folder that they sent."""
    own = {name: data for name, data in submission.files.items() if not name.startswith("tests/")}
    on_top = {name: data for name, data in support.items() if "/" not in name}
    return support | own | {submission.filename: submission.content} | on_top
