"""The ways to make an expression wrong. Each gives a family's name and the code to put instead."""

import ast
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

from autograder.audit.observe import Seen

Changes = Iterator[tuple[str, str]]

OTHER_OPERATOR: dict[type, tuple[str, type]] = {
    ast.Add: ("sign", ast.Sub),
    ast.Sub: ("sign", ast.Add),
    ast.Mult: ("operator", ast.Div),
    ast.Div: ("operator", ast.Mult),
    ast.FloorDiv: ("operator", ast.Div),
    ast.Mod: ("operator", ast.FloorDiv),
    ast.Pow: ("operator", ast.Mult),
    ast.MatMult: ("operator", ast.Mult),
    ast.BitAnd: ("operator", ast.BitOr),
    ast.BitOr: ("operator", ast.BitAnd),
}
_NEUTRAL: dict[type, int] = {ast.Add: 0, ast.Sub: 0, ast.USub: 0, ast.Mult: 1, ast.Pow: 1}
_OTHER_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_MIX_UPS = {
    "mean against sum": "mean>sum sum>mean average>sum mean>median",
    "rounding": "ceil>floor ceil>round floor>ceil floor>round",
    "in-place update": "array>asarray",
    "wrong routine": """min>max max>min minimum>maximum maximum>minimum argmin>argmax argmax>argmin
        any>all all>any std>var var>std zeros>ones ones>zeros zeros_like>ones_like log>log2
        unique>sort random>standard_normal standard_normal>random normal>uniform uniform>normal
        rand>randn randn>rand floor_divide>divide sin>cos cos>sin""",
}
_OPPOSITE_TEXT = {"maximize": "minimize", "minimize": "maximize", "left": "right", "right": "left"}
# Calls that a learner may forget, leaving the first argument, or the object, as it was.
_FORGETTABLE = """abs absolute sqrt square exp log log1p tanh sign cumsum sort sorted reversed flip
    unique clip maximum minimum round nan_to_num copy deepcopy astype transpose""".split()
# Arguments that guard against a bug, or style a plot.
IDLE_KEYWORDS = """strict alpha c cmap color edgecolor edgecolors figsize fontsize label
    linestyle linewidth lw marker s""".split()
_FAMILIES = {"copy": "in-place update", "astype": "dtype", "clip": "clipping", "ddof": "off by one"}
_LIBRARIES = {"np", "numpy", "math", "copy"}
_REDUCTIONS = {"sum", "mean", "min", "max", "std", "var", "argmin", "argmax"}


@dataclass(frozen=True)
class Context:
    """Where a node stands, and what the solution's expressions were seen to hold."""

    parent: ast.AST
    function: ast.FunctionDef | None
    seen: Callable[[ast.expr], Seen]


def code(node: ast.AST, **changes: Any) -> str:
    """A node's source with some fields changed, safe to put inside any expression."""
    node = copy(node)
    vars(node).update(changes)
    return f"({ast.unparse(node)})" if isinstance(node, ast.expr) else ast.unparse(node)


def name_of(node: ast.AST) -> str:
    """The last part of a dotted name, or of the one that is called."""
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", getattr(node, "id", "")))


def change_expression(node: ast.expr, at: Context) -> Changes:
    """Every wrong version of one expression, leaving its parts to be changed in their turn."""
    match node:
        case ast.BinOp():
            yield from _arithmetic(node, at)
        case ast.Compare():
            yield from _comparison(node, at)
        case ast.Call():
            yield from _call(node, at)
            yield from _options(node, at)
        case ast.Constant():
            yield from _constant(node.value, at)
        case ast.BoolOp(op, values):
            yield "operator", code(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for value in values:
                yield "dropped term", code(node, values=[v for v in values if v is not value])
        case ast.UnaryOp(op, operand) if not isinstance(op, ast.UAdd):
            yield "sign", code(operand)
        case ast.IfExp(_, body, orelse):
            yield from (("condition", code(branch)) for branch in (body, orelse))
        case ast.Attribute(value, "T"):
            yield "transposition", code(value)
        case ast.Subscript(ast.Attribute(attr="shape"), ast.Constant()):
            yield from _size(node, at)
        case ast.Subscript(value, ast.Slice(lower, upper) as cut):
            yield "dropped term", code(value)
            for side, bound in ("lower", lower), ("upper", upper):
                if bound and not isinstance(bound, ast.Constant | ast.UnaryOp):
                    moved = copy(cut)
                    setattr(moved, side, ast.BinOp(bound, ast.Add(), ast.Constant(1)))
                    yield "off by one", code(node, slice=moved)
    is_seed = isinstance(node, ast.Name | ast.Attribute) and _is_seed(name_of(node))
    if is_seed and isinstance(at.parent, ast.keyword | ast.Call):
        yield from (("seed", text) for text in ("None", f"{code(node)} or None"))


def _is_seed(name: str) -> bool:
    return name.endswith("seed") or name == "random_state"


def _size(node: ast.expr, at: Context) -> Changes:
    yield "off by one", f"{code(node)} - 1"
    if (first := at.seen(node).first) is not None:
        yield "fixed size", repr(first)


def _arithmetic(node: ast.BinOp, at: Context) -> Changes:
    left, right = node.left, node.right
    if type(node.op) in OTHER_OPERATOR:
        family, other = OTHER_OPERATOR[type(node.op)]
        yield family, code(node, op=other())
    yield "dropped term", code(left)
    if not isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod | ast.Pow):
        yield "dropped term", code(right)
    # What is squared, or made absolute, is the same either way round.
    is_even = name_of(at.parent) in {"abs", "square"} or isinstance(
        getattr(at.parent, "op", None), ast.Pow
    )
    if isinstance(node.op, ast.Sub) and not is_even:
        yield "sign", code(node, left=right, right=left)
    if isinstance(node.op, ast.MatMult) and at.seen(right).matrix:
        yield "transposition", f"{code(left)} @ {code(right)}.T"
    if isinstance(node.op, ast.Div):
        yield "dtype", code(node, op=ast.FloorDiv())
        is_sum = isinstance(getattr(right, "op", None), ast.Add) or name_of(right) == "sum"
        if at.seen(right).floats and not is_sum:
            yield "clipping", f"{code(left)} / ({code(right)} + 1e-8)"


def _comparison(node: ast.Compare, at: Context) -> Changes:
    for index, op in enumerate(node.ops):
        for other in _OTHER_COMPARISONS[type(op)]:
            yield "comparison", code(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], [right]) if at.seen(left).floats:
            close = f"np.isclose({code(left)}, {code(right)})"
            yield "rounding", close if isinstance(op, ast.Eq) else f"~{close}"
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            if isinstance(at.seen(left).first, int | float):
                zero = f"not {code(left)}" if isinstance(op, ast.Is) else code(left)
                yield "zero taken for None", zero


def _call(node: ast.Call, at: Context) -> Changes:
    name, args = name_of(node), node.args
    owner = getattr(node.func, "value", None)
    subject = owner if owner and name_of(owner) not in _LIBRARIES else next(iter(args), None)
    for family, pairs in _MIX_UPS.items():
        for other in (pair.split(">")[1] for pair in pairs.split() if pair.startswith(f"{name}>")):
            if other == "asarray" and not (subject and at.seen(subject).array):
                continue
            function = ast.Attribute(owner, other) if owner else ast.Name(other)
            if other in {"median", "round"} and subject:
                rest = args[1:] if subject in args else args
                yield family, code(node, func=ast.Name(f"np.{other}"), args=[subject, *rest])
            else:
                yield family, code(node, func=function)
    if name in _FORGETTABLE and subject and not isinstance(subject, ast.Starred):
        yield _FAMILIES.get(name, "dropped term"), code(subject)
    if name in {"std", "var"}:
        yield (
            "off by one",
            code(node, keywords=[*node.keywords, ast.keyword("ddof", ast.Name("1"))]),
        )
    if name == "len":
        yield from _size(node, at)
    if name == "permutation" and args:
        yield "dropped term", f"np.sort({code(node)}, axis=0)"
    if name == "where" and len(args) == 3:
        yield "condition", code(node, args=[args[0], args[2], args[1]])
        yield from (
            ("condition", code(node, args=[ast.Name(f"np.{fill}_like{code(args[0])}"), *args[1:]]))
            for fill in ("zeros", "ones")
        )
    if name == "range" and len(args) == 1:
        end = code(args[0])
        yield from (("off by one", f"range({text})") for text in (f"1, {end}", f"{end} + 1"))
        yield "off by one", f"range({end} - 1)"
        if isinstance(args[0], ast.Name | ast.Attribute):
            yield "early stop", f"range(min({end}, 100))"


def _options(node: ast.Call, at: Context) -> Changes:
    """Changes to keyword arguments, and to what stands for them."""
    for keyword in node.keywords:
        name, rest = keyword.arg or "", [k for k in node.keywords if k is not keyword]
        if name in {"axis", "dtype", "ddof"}:
            yield _FAMILIES.get(name, name), code(node, keywords=rest)
        is_computed = isinstance(keyword.value, ast.Name | ast.Call | ast.Attribute)
        if is_computed and name not in {"", "axis", "dtype", *IDLE_KEYWORDS} and not _is_seed(name):
            yield "ignored parameter", code(node, keywords=rest)
        if name == "dtype" and "float" in name_of(keyword.value):
            yield "dtype", code(node, keywords=[*rest, ast.keyword("dtype", ast.Name("int"))])
    if name_of(node) == "astype" and node.args and "float" in name_of(node.args[0]):
        yield "dtype", code(node, args=[ast.Name("int")])
    if name_of(node) in _REDUCTIONS and not node.keywords and len(node.args) <= 1:
        subject = node.args[0] if node.args else getattr(node.func, "value", node)
        if at.seen(subject).matrix:
            yield "axis", code(node, keywords=[ast.keyword("axis", ast.Constant(0))])


def _constant(value: object, at: Context) -> Changes:
    if isinstance(value, bool):
        yield "constant", str(not value)
    elif isinstance(value, int) and getattr(at.parent, "arg", None) == "axis":
        yield "axis", "0" if value else "1"
    elif isinstance(value, int | float) and isinstance(at.parent, ast.arguments):
        yield "changed default", repr(value * 2 or 1)
    elif isinstance(value, int):
        # Adding 0 or multiplying by 1 would repeat a dropped term.
        neutral = _NEUTRAL.get(type(getattr(at.parent, "op", None)))
        yield from (("off by one", str(n)) for n in (value + 1, value - 1) if n != neutral)
    elif isinstance(value, float):
        yield "constant", repr(value * 2 or 1.0)
    elif value is None and isinstance(at.parent, ast.arguments):
        yield "changed default", "0"
    elif isinstance(value, str) and value in _OPPOSITE_TEXT:
        yield "constant", repr(_OPPOSITE_TEXT[value])
