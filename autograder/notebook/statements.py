"""Cutting a cell into top-level statements, so that one bad line costs no other."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from copy import copy, deepcopy
from itertools import pairwise
from textwrap import dedent
from typing import Literal, NamedTuple

from autograder.intake.definitions import imported_name, is_stub

Kind = Literal["definition", "stub", "assignment", "other"]
Statement = ast.stmt | SyntaxError

# Cell magics that only watch their body, which can then be cut up like any other cell.
_WATCHING = r"%%(?:time|prun.*|capture(?: +--\S+)*|debug)[ \t]*$"
_WATCHING_MAGIC = re.compile(rf"(?m)\A\s*(?:#.*\n\s*)*{_WATCHING}")
# Colab's export to a script comments out the whole of such a cell.
_COLAB_CELL = re.compile(rf"(?m)^# Commented out IPython magic.*\n# {_WATCHING}((?:\n#.*)*)")
_CONTINUES_A_STATEMENT = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")
_FUNCTION = re.compile(r"(?m)^(?:[ \t]*@.*\n)*([ \t]*)def +(\w+)")
_MAIN_GUARD = "__name__ == '__main__'"


class Ending(NamedTuple):
    """What the student's process says when the last statement has run."""

    restored: list[str]  # Names that had been reused.
    changed: dict[str, list[str]]  # By answer: what later cells changed under it, in words.
    has_threads: bool


def to_python(source: str, transform: Callable[[str], str]) -> str:
    """A cell with its magics translated, and its lines where they were."""
    source = _WATCHING_MAGIC.sub(lambda found: "\n" * found[0].count("\n"), source)
    source = _COLAB_CELL.sub(lambda found: "\n" + re.sub("\n# ?", "\n", found[1]), source)
    blank = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return "\n" * blank + transform(source)
    except Exception:  # IPython tokenizes, and gives up on some syntax errors.
        return source


def parse(python: str, filename: str, *, main: bool = True) -> list[Statement]:
    """The statements that parse, after an error for each one that does not.

    With `main`, those under `if __name__ == "__main__"` count as top-level.
    """
    found = list(_recover(python.replace("\0", ""), 0, filename))
    errors = [each for each in found if isinstance(each, SyntaxError)]
    return [*errors, *_flatten([each for each in found if isinstance(each, ast.stmt)], main)]


def _parse(text: str, offset: int, filename: str) -> list[ast.stmt] | SyntaxError:
    try:
        body = ast.parse("\n" * offset + text, filename).body
        # Only the compiler objects to a misplaced `break` or `return`.
        classes: list[ast.stmt] = [node for node in body if isinstance(node, ast.ClassDef)]
        compile(ast.Module(classes, []), filename, "exec")
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError):
        return SyntaxError("this is nested too deeply", (filename, offset + 1, 0, ""))
    return body


def _recover(text: str, offset: int, filename: str) -> Iterator[Statement]:
    """Take the fewest lines that make a statement, again and again."""
    if isinstance(whole := _parse(text, offset, filename), list):
        yield from whole
        return
    lines, start = text.split("\n"), 0
    cuts = [
        at
        for at, (above, line) in enumerate(pairwise(lines), 1)
        if not _CONTINUES_A_STATEMENT.match(line) and not above.startswith("@")
    ]
    cuts.append(len(lines))
    for position, cut in enumerate(cuts):
        if cut <= start:
            continue
        first = None
        for end in cuts[position:]:
            found = _parse("\n".join(lines[start:end]), offset + start, filename)
            first = first or found
            if isinstance(found, list) or not _UNFINISHED.search(found.msg):
                break
        if isinstance(found, list):
            yield from found
        elif "unicode error" in found.msg:  # A bad escape, in a string that may span many lines.
            yield found
        elif isinstance(first, SyntaxError):
            end = cut
            yield first
            yield from _salvage(lines[start:end], offset + start, first)
        start = end


def _salvage(lines: list[str], offset: int, error: SyntaxError) -> Iterator[Statement]:
    """What is left of a statement with a syntax error."""
    text, filename, at = "\n".join(lines), str(error.filename), (error.lineno or 1) - 1 - offset
    if re.search(r"(?m)^(def|class) ", text):
        if isinstance(mended := _parse(_mend(text, offset, filename), offset, filename), list):
            for node in mended:
                vars(node)["is_mended"] = True
                yield node
    elif "unexpected indent" in error.msg:
        for start, part in (0, lines[:at]), (at, lines[at:]):
            if isinstance(found := _parse(dedent("\n".join(part)), offset + start, filename), list):
                yield from found


def _mend(text: str, offset: int, filename: str) -> str:
    """A function or class in which each function with a syntax error only raises that error."""
    heads = list(_FUNCTION.finditer(text))
    heads = [head for head in heads if len(head[1]) <= len(heads[0][1]) + 1]
    mended = text[: heads[0].start()] if heads else text
    if heads and heads[0][1] and isinstance(_parse(f"{mended}{heads[0][1]}0", 0, ""), SyntaxError):
        mended = _only(mended, mended.find("\n"))  # Of what precedes the methods, the class's line.
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), None], strict=False):
        function = text[head.start() : end]
        after = re.search(rf"(?s)def .*?(?=\n {{0,{len(head[1])}}}[^\s#)])", function)
        if after and isinstance(_parse(mended + function, offset, filename), SyntaxError):
            function = _only(function, after.end())  # The fault may lie between two methods.
        if isinstance(error := _parse(mended + function, offset, filename), SyntaxError):
            stub = f"def {head[2]}(*_, **__): raise SyntaxError({str(error)!r})"
            function = heads[0][1] + stub + "\n" * function.count("\n")
        mended += function
    return mended


def _only(text: str, length: int) -> str:
    """The start of a text, with the rest of its lines left blank."""
    return text[:length] + "\n" * text[length:].count("\n")


def forgiving(node: ast.stmt) -> ast.stmt:
    """A definition in which a stray line, a default or a decorator that fails costs only itself."""
    instead: ast.stmt = ast.Pass()
    if isinstance(node, ast.ClassDef):
        node = copy(node)
        node.body = [forgiving(part) for part in node.body]
    elif isinstance(node, ast.FunctionDef):
        bare = instead = deepcopy(node)
        bare.decorator_list = [d for d in bare.decorator_list if ast.unparse(d) in vars(builtins)]
        bare.args.defaults = [
            ast.Constant(None) if any(isinstance(n, ast.Name) for n in ast.walk(value)) else value
            for value in bare.args.defaults
        ]
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [instead])
    return ast.fix_missing_locations(ast.copy_location(ast.Try([node], [handler], [], []), node))


def is_mended(node: Statement) -> bool:
    """Whether it is what is left of a definition with a syntax error."""
    return hasattr(node, "is_mended")


def _flatten(body: list[ast.stmt], main: bool) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        elif main and isinstance(node, ast.If) and ast.unparse(node.test) == _MAIN_GUARD:
            yield from _flatten(node.body, main)
        else:
            yield node


def definitions_in(node: Statement) -> Iterator[tuple[str, ast.stmt]]:
    """The imports, functions and classes in the body of a `try` or a `with`, by name."""
    for part in _flatten(node.body if isinstance(node, ast.Try | ast.With) else [], main=False):
        match part:
            case ast.Import([alias]) | ast.ImportFrom(_, [alias]):
                yield imported_name(alias), part
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield name, part


def kind_of(node: Statement) -> Kind:
    if is_stub(node):
        return "stub"
    if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
        return "definition"
    return "assignment" if isinstance(node, ast.Assign | ast.AnnAssign) else "other"
