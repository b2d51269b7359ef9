import ast

import pytest
from courses import append
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.new import new_assignment
from autograder.authoring.notebooks import fill
from autograder.course.assignment import Assignment
from autograder.course.lesson import read_lesson
from autograder.course.stubs import make_stubs
from autograder.records import Cell


@pytest.mark.parametrize(
    ("solution", "stub"),
    [
        ("def f(x): return x  # secret", "def f(x):\n    raise NotImplementedError"),
        (
            "@cache\ndef f(\n    x: dict = {1: 2},  # µ\n) -> int:"
            '  # secret\n\t# secret\n\tr"""\\µ."""\n\tpass',
            "@cache\ndef f(\n    x: dict = {1: 2},  # µ\n) -> int:"
            '\n\tr"""\\µ."""\n\traise NotImplementedError',
        ),
        (
            'class f(Base):\n    """Doc."""\n    k: int = 3\n    secret = 1\n'
            "    def __init__(self): self.secret = 1\n    def _secret(self): pass\n"
            '    @property\n    def size(self):\n        """Rows."""\n        return 1',
            'class f(Base):\n    """Doc."""\n    k: int = 3\n\n'
            "    def __init__(self):\n        raise NotImplementedError\n\n"
            '    @property\n    def size(self):\n        """Rows."""\n'
            "        raise NotImplementedError",
        ),
        ('# secret\nf = 7\n"""The best\nk."""', "# The best\n# k.\nf = ..."),
        ("f, secret = 7, 8", "f = ..."),
    ],
)
def test_a_stub_keeps_signatures_and_docstrings_alone(tmp_path, solution, stub):
    append(tmp_path / "assignments/a/assignment.toml", 'title = "A"\n[questions.f]')
    append(tmp_path / "solutions/a/solution.py", solution)
    assert make_stubs(Assignment.load(tmp_path / "assignments/a")) == {"f": stub}


def test_only_python_fences_become_code(tmp_path):
    assignment = new_assignment(tmp_path, "a")
    assignment.lesson.write_text(
        "```bash\nls\n```\n\n```\nplain\n```\n\n```text\n<!-- question: a -->\n```\n\n"
        "```Python\n%time x = 1\n```\n\n```py\ny = 2\n```\n"
    )
    cells = read_lesson(assignment)
    assert [cell.kind for cell in cells] == ["text", "code", "code"]
    assert [(cell.source, cell.line) for cell in cells[1:]] == [("%time x = 1", 14), ("y = 2", 18)]


STATEMENTS = [
    "import math; import operator",
    "def helper():\n    return math.floor(2.5)",
    "@staticmethod\ndef unused():\n    pass",
    "def a():\n    return helper()",
    "scale = a() + 1",
    "b, c = operator.mul(scale, 2), 1",
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.permutations("bc"), st.sampled_from(["\n", "\n\n# A comment.\n"]), st.integers(4, 6))
def test_a_filled_template_runs_as_its_source_does(order, gap, count):
    template = [Cell("code", f"{n} = ...", {"autograder": {"stub": n}}) for n in ["a", *order]]
    source = gap.join(STATEMENTS[:count])
    code = "\n".join(cell.source for cell in fill(template, source))
    names = {}
    exec(code, names)
    assert (names["a"](), names["b"]) == (2, 6 if count == 6 else ...)
    assert len(ast.parse(code).body) == len(ast.parse(source).body) + 2 * (count < 6)
