"""What a student is given of the solution: signatures and docstrings."""

import ast
import inspect
import io
import textwrap
import tokenize

from autograder.course.assignment import Assignment
from autograder.course.solution import find_definition, read_solution
from autograder.errors import UsageError


def parse_solution(assignment: Assignment) -> ast.Module:
    try:
        return ast.parse(read_solution(assignment))
    except SyntaxError as error:
        raise UsageError(f"{assignment.solution}:{error.lineno}: {error.msg}. Mend it.") from None


def make_stubs(assignment: Assignment) -> dict[str, str]:
    """A cell's source for each top-level name that a submission should define."""
    tree, settings = parse_solution(assignment), assignment.settings
    for id in settings.questions:
        if find_definition(tree, settings.target(id)) is None:
            raise UsageError(
                f"{assignment.solution}:1: `{settings.target(id)}` is not defined. Define it, or "
                f"name what answers `{id}` with `target` in assignment.toml."
            )
    lines = read_solution(assignment).split("\n")
    stubs = {}
    for name in settings.names:
        node = find_definition(tree, name)
        assert node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            stubs[name] = _definition(node, lines)
        else:
            stubs[name] = _variable(name, tree.body[tree.body.index(node) + 1 :])
    return stubs


def is_docstring(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def first_line(node: ast.stmt | ast.expr) -> int:
    """Where a statement starts, counting its decorators."""
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


def _definition(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> str:
    indent = " " * node.col_offset + "    "
    if lines[node.body[0].lineno - 1][: node.body[0].col_offset].isspace():
        indent = lines[node.body[0].lineno - 1][: node.body[0].col_offset]
    parts = [_header(node, lines)]
    if is_docstring(node.body[0]):
        parts.append(f"{indent}{ast.get_source_segment(chr(10).join(lines), node.body[0])}")
    if isinstance(node, ast.FunctionDef):
        return "\n".join([*parts, f"{indent}raise NotImplementedError"])
    for member in node.body:
        if isinstance(member, ast.AnnAssign):  # A dataclass's fields are its signature.
            parts.append(indent + ast.unparse(member))
        elif isinstance(member, ast.FunctionDef) and _is_public(member.name):
            parts.append("\n" * (len(parts) > 1) + _definition(member, lines))
    return "\n".join(parts if len(parts) > 1 else [*parts, f"{indent}pass"])


def _header(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> str:
    """The author's own lines, up to the colon that opens the body."""
    own = lines[first_line(node) - 1 : node.end_lineno]
    depth = 0
    for token in tokenize.generate_tokens(io.StringIO("\n".join(own)).readline):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
            if token.string == ":" and not depth:
                break
    row, column = token.end
    return "\n".join([*own[: row - 1], own[row - 1][:column]])


def _is_public(name: str) -> bool:
    return name.endswith("__") or not name.startswith("_")


def _variable(name: str, following: list[ast.stmt]) -> str:
    """The string below a variable is its docstring."""
    doc = ast.get_docstring(ast.Module(following, [])) or ""
    comment = textwrap.indent(inspect.cleandoc(doc), "# ")
    return f"{comment}\n{name} = ...".lstrip()
