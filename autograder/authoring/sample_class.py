"""A synthetic class, with the variety of a real one."""

import ast
import random
from collections.abc import Callable, Iterator
from itertools import cycle

from autograder.authoring.notebooks import fill, notebook_bytes
from autograder.course.assignment import Assignment
from autograder.course.solution import find_definition, read_mistakes, read_solution
from autograder.course.template import make_template, stub_name
from autograder.records import Cell

PREFIX = "sample-"
_ANSWERS = (
    "I changed one thing at a time and compared the results with the formula above.",
    "The picture shows it: the **same** method behaves differently when the *scale* changes.",
    "Two reasons:\n\n1. The result depends on the data.\n2. It must hold for any $m \\geq 1$.",
    "Not sure.",
)


class SampleClass:
    """Writes submissions to one assignment, the same each time."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._template = make_template(assignment)
        self._random = random.Random(0)
        self._solution = read_solution(assignment)

    def files(self, students: int) -> dict[str, bytes]:
        """Notebooks whose names say what to expect of them."""
        numbers = (f"{number:0{len(str(students))}}" for number in range(1, students + 1))
        return {
            f"{PREFIX}{number}-{kind}.ipynb": content
            for number, (kind, content) in zip(numbers, self._submissions(), strict=False)
        }

    def _submissions(self) -> Iterator[tuple[str, bytes]]:
        """One of each kind comes first, so that a small class is varied too."""
        others = sorted(self._assignment.secrets.glob("right/*.py"))
        # A style used twice would look copied, so only the longest is: by the pair who did copy.
        styles = sorted((path.read_text(encoding="utf-8-sig") for path in others), key=len)
        shared = styles.pop() if styles else self._solution
        known = [mistake.source for mistake in read_mistakes(self._assignment)]
        known = self._random.sample(known, len(known)) or [self._doing("return 0")]
        # As in a real class, a few mistakes are common and the rest rare.
        odds = [rank**-1.3 for rank in range(1, len(known) + 1)]
        usual: dict[str, Callable[[], bytes]] = {
            "right": lambda: self._notebook(styles.pop() if styles else self._solution),
            "mistaken": lambda: self._notebook(self._random.choices(known, odds)[0]),
            "unfinished": self._unfinished,
        }
        yield from ((kind, make()) for kind, make in usual.items())
        yield "crashing", self._notebook(self._doing("import os; os._exit(1)"))
        yield "truncated", self._notebook(self._solution)[:300]
        yield "lending", self._notebook(shared)
        yield "copying", self._notebook(ast.unparse(ast.parse(shared)))
        yield "looping", self._notebook(self._doing("while True: pass"), lesson_code=False)
        for kind in cycle(["right", "mistaken", "right", "mistaken", "mistaken", "unfinished"]):
            yield kind, usual[kind]()

    def _notebook(
        self, source: str, unanswered: tuple[str, ...] = (), lesson_code: bool = True
    ) -> bytes:
        cells = []
        for blank, cell in zip(self._template, fill(self._template, source), strict=True):
            if "answer" in cell.metadata.get("autograder", ()) and self._random.random() < 0.85:
                answer = f"(A synthetic answer.) {self._random.choice(_ANSWERS)}"
                cell = Cell("text", answer, cell.metadata)
            cells.append(blank if stub_name(blank) in unanswered else cell)
        if not lesson_code:  # Each call of an endless answer would cost the demo a time limit.
            first = next(at for at, cell in enumerate(cells) if stub_name(cell))
            cells[first:] = [cell for cell in cells[first:] if cell.kind == "text" or cell.metadata]
        return notebook_bytes(self._assignment.name, cells)

    def _unfinished(self) -> bytes:
        names = tuple(filter(None, map(stub_name, self._template)))
        done = self._random.randint(1, len(names) - 1) if len(names) > 1 else 0
        return self._notebook(self._solution, names[done:])

    def _doing(self, statement: str) -> str:
        """The work of a student who got stuck at the shortest answer, whose time limit is short."""
        tree, settings = ast.parse(self._solution), self._assignment.settings
        found = {id: find_definition(tree, settings.target(id)) for id in settings.questions}
        nodes = {id: node for id, node in found.items() if node}
        stuck = min(nodes, key=lambda id: len(list(ast.walk(nodes[id]))))
        for id, node in nodes.items():
            builds_on_it = stuck in settings.questions[id].builds_on
            if isinstance(node, ast.FunctionDef) and (id == stuck or builds_on_it):
                body = "raise NotImplementedError" if builds_on_it else statement
                node.body[1 if ast.get_docstring(node) else 0 :] = ast.parse(body).body
        if isinstance(nodes[stuck], ast.FunctionDef):
            return ast.unparse(tree)
        name = settings.top_level_name(stuck)
        return f"{ast.unparse(tree)}\ndef attempt():\n    {statement}\n{name} = attempt()"
