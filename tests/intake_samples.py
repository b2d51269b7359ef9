"""A two-question assignment, and ways to hand it in."""

import io
import json
import zipfile

from autograder.records import Outline, Written

BLANK = '''def add(a, b):
    """Their sum."""
    raise NotImplementedError


class Mean:
    def __init__(self):
        self.value = None

    def fit(self, values):
        raise NotImplementedError
'''
HALF = BLANK.replace("raise NotImplementedError", "return a + b", 1)
SOLVED = HALF.replace("raise NotImplementedError", "self.value = sum(values) / len(values)")
OUTLINE = Outline(
    name="sums",
    title="Sums and Means",
    questions={"add": 4, "mean": 6},
    max_score=10,
    written={
        "why": Written("Why does the order\nnot matter?", 3),
        "when": Written("When is a mean misleading?", 2),
    },
    names=("add", "Mean"),
    starter=BLANK,
)


def text(source, **metadata):
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


def notebook(*cells, **metadata):
    """A notebook's JSON. A plain string is a code cell."""
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [
        {**code, "source": cell.splitlines(keepends=True)} if isinstance(cell, str) else cell
        for cell in cells
    ]
    return json.dumps(
        {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1
    )


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(path, content):
    """Write text or bytes as a file, and a dict as a folder or, if so named, as a zip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict) and path.suffix != ".zip":
        path.mkdir(exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner)
    elif isinstance(content, dict):
        path.write_bytes(zipped(content))
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
