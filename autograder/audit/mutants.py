"""Copies of the solution with one small change each, and the questions that should notice."""

import ast
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from autograder.audit.dismissals import identity
from autograder.audit.observe import Seen
from autograder.audit.operators import IDLE_KEYWORDS, Context, change_expression, name_of
from autograder.audit.statements import change_statement
from autograder.course.settings import Settings
from autograder.course.solution import find_definition
from autograder.intake.definitions import defined_names

# Words for people, and types: no contract turns on them.
_UNCHANGED_FIELDS = {"annotation", "returns", "decorator_list", "exc", "msg", "pattern", "bases"}


@dataclass(frozen=True)
class Mutant:
    """It is caught if any of its `questions` loses a point."""

    questions: tuple[str, ...]
    source: str
    diff: str  # Headed by the definition's name, so that it holds whatever happens elsewhere.


def make_mutants(
    solution: str, settings: Settings, seen: Callable[[ast.expr], Seen]
) -> list[Mutant]:
    """Distinct mutants of every definition that a question uses."""
    tree = ast.parse(solution)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    texts = {node: ast.unparse(node) for node in tree.body}
    repeats: Counter[str] = Counter()
    mutants = []
    definitions = list(_definitions(tree, "", settings))
    for name, scope, definition in definitions:
        if not (questions := _users(definition, definitions, tree, settings)):
            continue
        top = next(node for node in tree.body if definition in ast.walk(node))
        before = ast.unparse(definition)
        versions = {before}
        for family, line, after in _mutate(scope, definition, seen):
            if after in versions or not _compiles(after):
                continue
            versions.add(after)
            changed = texts | {top: after if top is definition else ast.unparse(top)}
            source = "\n".join(["import numpy as np", *changed.values()])
            lines = _changed_lines(before, after)
            key = identity(f"@@ {name}\n{lines}")
            repeats[key] += 1
            nth = f" #{repeats[key]}" * (repeats[key] > 1)
            heading = f"@@ {name}{nth} @@ line {line}, {family}"
            mutants.append(Mutant(questions, source, f"{heading}\n{lines}"))
    return mutants


_Definition = tuple[str, ast.Module | ast.ClassDef, ast.stmt]


def _definitions(
    scope: ast.Module | ast.ClassDef, prefix: str, settings: Settings
) -> Iterator[_Definition]:
    """Top-level definitions, with a class taken apart if its methods are questions."""
    targets = [settings.target(id) for id in settings.questions]
    for node in scope.body:
        if names := defined_names(node):
            name = prefix + min(names)
            if isinstance(node, ast.ClassDef) and any(t.startswith(f"{name}.") for t in targets):
                yield from _definitions(node, f"{name}.", settings)
            else:
                yield name, scope, node


def _users(
    definition: ast.stmt, definitions: list[_Definition], tree: ast.Module, settings: Settings
) -> tuple[str, ...]:
    """The question that a definition answers, or else those that use it through helpers alone."""
    answers = {id: find_definition(tree, settings.target(id)) for id in settings.questions}
    reached = [definition]
    for used in reached:
        scope = next(parent for _, parent, node in definitions if node is used)
        names = defined_names(used)
        # What a constructor sets up may show only in the other methods.
        is_special = isinstance(scope, ast.ClassDef) and min(names).startswith("__")
        if used in answers.values() and not is_special:
            continue
        for _, parent, node in definitions:
            mentions = not names.isdisjoint(map(name_of, ast.walk(node)))
            if node not in reached and (parent is scope if is_special else mentions):
                reached.append(node)
    scopes = [parent for _, parent, node in definitions if node in reached]
    users = [id for id, node in answers.items() if node in reached or node in scopes]
    return tuple(sorted(users, key=lambda id: answers[id] is not definition))


def _mutate(
    scope: ast.AST, definition: ast.stmt, seen: Callable[[ast.expr], Seen]
) -> Iterator[tuple[str, int, str]]:
    """Change the tree in each way in turn, giving the family, the line and the new definition."""
    for field, node, at in _places(Context(scope, None, seen), "body", definition):
        original = getattr(at.parent, field)
        if isinstance(node, ast.stmt):
            changes = list(change_statement(node, at))
        else:
            changes = list(change_expression(node, at))
        for family, text in changes:
            try:
                new: list[ast.AST] = [*ast.parse(text).body]
            except SyntaxError:  # As a starred argument gives, out of its call.
                continue
            if isinstance(node, ast.expr):
                new = [ast.parse(text, mode="eval").body]
            if isinstance(original, list):
                index = original.index(node)
                setattr(at.parent, field, [*original[:index], *new, *original[index + 1 :]])
            else:
                setattr(at.parent, field, new[0])
            changed = new if node is definition else [definition]
            yield family, node.lineno, "\n".join(map(ast.unparse, changed))
            setattr(at.parent, field, original)


def _places(
    at: Context, field: str, node: ast.AST
) -> Iterator[tuple[str, ast.stmt | ast.expr, Context]]:
    is_print = isinstance(node, ast.Expr) and name_of(node.value) == "print"
    is_styling = isinstance(node, ast.keyword) and node.arg in IDLE_KEYWORDS
    if is_print or is_styling or isinstance(node, ast.JoinedStr | ast.Assert):
        return
    is_written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    if isinstance(node, ast.stmt | ast.expr) and not is_written and field != "func":
        yield field, node, at
    inside = Context(node, node if isinstance(node, ast.FunctionDef) else at.function, at.seen)
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_free_length = name_of(node) == "reshape" and isinstance(child, ast.UnaryOp)
            if isinstance(child, ast.AST) and name not in _UNCHANGED_FIELDS and not is_free_length:
                yield from _places(inside, name, child)


def _compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python can tell that some mutants will crash.
            compile(source, "mutant", "exec", dont_inherit=True)
    except SyntaxError:  # A `break` that has left its loop, or a keyword given twice.
        return False
    return True


def _changed_lines(before: str, after: str) -> str:
    old, new = before.splitlines(), after.splitlines()
    start = _count_alike(old, new)
    end = _count_alike(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    context = [] if removed else [f" {old[start - 1]}"]
    return "\n".join([*context, *(f"-{line}" for line in removed), *(f"+{line}" for line in added)])


def _count_alike(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, old, new))))
