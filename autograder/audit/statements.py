"""The ways to make a statement wrong: its flow, its parameters and what it returns."""

import ast
from collections.abc import Iterator

from autograder.audit.operators import OTHER_OPERATOR, Changes, Context, code, name_of


def change_statement(node: ast.stmt, at: Context) -> Changes:
    """Every wrong version of one statement, as the statements to put in its place."""
    match node:
        case ast.FunctionDef():
            for family, line in _parameters(node, at):
                yield family, code(node, body=[*ast.parse(line).body, *node.body])
        case ast.For() | ast.While():
            yield from _loop(node, at)
        case ast.If():
            yield from (("condition", code(node, test=ast.Constant(b))) for b in (True, False))
        case ast.Return(value) if value and name_of(value) != "self":
            yield from _result(value, at)
        case ast.Raise(exc) if exc and name_of(exc) != "Exception":
            yield "wrong exception", "raise Exception"
        case ast.Break():
            yield "early stop", "continue"
        case ast.Continue():
            yield "early stop", "break"
        case ast.Expr(ast.Call()):
            yield "dropped statement", "pass"
        case ast.AugAssign(target, op, value):
            yield "dropped statement", "pass"
            yield "dropped term", f"{ast.unparse(target)} = {code(value)}"
            if type(op) in OTHER_OPERATOR:
                family, other = OTHER_OPERATOR[type(op)]
                yield family, code(node, op=other())
        case ast.Assign([ast.Subscript() | ast.Attribute()]):
            yield "dropped statement", "pass"
    if isinstance(node, ast.Assign | ast.Return):
        yield from _in_place(node, at)


def _in_place(node: ast.Assign | ast.Return, at: Context) -> Changes:
    match node.value:
        case ast.BinOp(ast.Name(name) as left, op, right) if not isinstance(op, ast.MatMult):
            if at.seen(left).array and _is_shared(name, at):
                rest = code(node, value=left)
                update = code(ast.AugAssign(left, op, right))
                yield "in-place update", update + f"\n{rest}" * (rest != f"{name} = {name}")


def _is_shared(name: str, at: Context) -> bool:
    """Whether an array is the caller's, or is kept in a history."""
    for node in ast.walk(at.function) if at.function else ():
        match node:
            case ast.arg(arg) if arg == name:
                return True
            case ast.Call(ast.Attribute(attr="append"), [ast.Name(id)]) if id == name:
                return True
    return False


def _reads(function: ast.FunctionDef | None) -> Iterator[ast.Name]:
    """The first use of each parameter that is used."""
    if function:
        names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
        reads = [node for node in names if isinstance(node.ctx, ast.Load)]
        reads.sort(key=lambda node: (node.lineno, node.col_offset))
        for parameter in (
            *function.args.posonlyargs,
            *function.args.args,
            *function.args.kwonlyargs,
        ):
            yield from [node for node in reads if node.id == parameter.arg][:1]


def _parameters(function: ast.FunctionDef, at: Context) -> Changes:
    """Lines to start a function with. A parameter is stuck at the first value that it was given."""
    reads = list(_reads(function))
    for read in reads:
        if (first := at.seen(read).first) is not None:
            yield "ignored parameter", f"{read.id} = {first!r}"
    if len(reads) > 1 and all(at.seen(read).array for read in reads[:2]):
        one, two = reads[0].id, reads[1].id
        yield "swapped arguments", f"{one}, {two} = {two}, {one}"


def _loop(loop: ast.For | ast.While, at: Context) -> Changes:
    yield "early stop", code(loop, body=[*loop.body, ast.Break()])
    if len(loop.body) > 1 and not isinstance(loop.body[-1], ast.If):
        yield "indentation", f"{code(loop, body=loop.body[:-1])}\n{code(loop.body[-1])}"
    steps = (step for step in map(_step, loop.body) if step and at.seen(step).floats)
    if step := next(steps, None):
        stop = ast.parse(f"if np.all(np.abs({code(step)}) < 1e-6): break").body
        yield "early stop", code(loop, body=[*loop.body, *stop])


def _step(statement: ast.stmt) -> ast.expr | None:
    """What an update adds to its variable, or takes from it."""
    match statement:
        case ast.AugAssign(_, ast.Add() | ast.Sub(), step):
            return step
        case ast.Assign([target], ast.BinOp(left, ast.Add() | ast.Sub(), step)):
            return step if code(target) == code(left) else None
    return None


def _result(value: ast.expr, at: Context) -> Changes:
    yield "dropped statement", "return None"
    parts = [ast.unparse(part) for part in value.elts] if isinstance(value, ast.Tuple) else []
    if len(parts) > 1:
        yield "swapped results", f"return {', '.join([*parts[:-2], parts[-1], parts[-2]])}"
    for index, part in enumerate(value.elts if isinstance(value, ast.Tuple) else [value]):
        for family, text in _spoilt(part, at):
            yield family, f"return {', '.join([*parts[:index], text, *parts[index + 1 :]])}"


def _spoilt(result: ast.expr, at: Context) -> Changes:
    seen, text = at.seen(result), code(result)
    if seen.matrix:
        yield "transposition", f"{text}.T"
    if not seen.floats or name_of(result).startswith(("zeros", "ones")):
        return
    yield "rounding", f"np.round({text}, 4)"
    # Clipping a fraction to 0 and 1 would change nothing, and cost its author a dismissal.
    inner = (
        result.args[0] if isinstance(result, ast.Call) and name_of(result) == "float" else result
    )
    if seen.negative or isinstance(getattr(inner, "op", None), ast.Sub):
        yield "clipping", f"np.maximum({text}, 0)"
    if seen.above_one:
        yield "clipping", f"np.minimum({text}, 1)"
    given = next((read for read in _reads(at.function) if read.id != "self"), None)
    if seen.array and given and at.seen(given).array:
        yield "dtype", f"{text}.astype(np.asarray({given.id}).dtype)"
