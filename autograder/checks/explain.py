"""Turning whatever a check raised into a failure that a beginner can read."""

import re
import traceback

import pytest

from autograder.remote.failure import Failure
from autograder.remote.link import Link, StudentError, show
from autograder.remote.messages import Raised
from autograder.remote.peer import builtin_class
from autograder.text import clip

_REMOVED_FROM_NUMPY = {
    **{name: name for name in ("bool", "complex", "float", "int", "object", "str")},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "np.inf"),
    "NINF": "-np.inf",
    "NaN": "np.nan",
    "alltrue": "np.all",
    "asfarray": "np.asarray(..., dtype=float)",
    "asscalar": "array.item()",
    "cumproduct": "np.cumprod",
    "float_": "np.float64",
    "in1d": "np.isin",
    "mat": "np.asmatrix",
    "math": "the math module",
    "product": "np.prod",
    "round_": "np.round",
    "row_stack": "np.vstack",
    "sometrue": "np.any",
    "trapz": "np.trapezoid",
}

_UNDEFINED = (
    "Your code uses a name that is not defined at that point: a misspelling, a variable that only "
    "another branch sets, or one from a cell that failed."
)
_CERTAIN = {
    "NameError": _UNDEFINED,
    "UnboundLocalError": _UNDEFINED,
    "SyntaxError": "Python cannot read this function. Mend the syntax error, and run its cell.",
    "RecursionError": "Your function calls itself without end, or too often for Python.",
    "MemoryError": "Your code ran out of memory.",
    "SystemExit": "Your function calls exit(). Return a value, or raise an exception.",
    "EOFError": "Your function waits for input(), and nobody is there to type.",
    "ModuleNotFoundError": "Your function imports a module that the grader does not have.",
}
# Each is matched against "BuiltinClass: text".
_SYMPTOMS = {
    "^ZeroDivisionError": "Your code divides by zero. Handle the case of a zero denominator.",
    "^OverflowError": "A number overflows, as math.exp does beyond about 709.",
    "^IndexError": "An index runs past the end. Check loop bounds, and sizes fixed in the code.",
    "Cannot cast ufunc": "You update an integer array in place. Convert it to floats first.",
    "broadcast|not aligned|mismatch in its core": "Your code combines arrays whose shapes do not "
    "fit. Check rows against columns, and sizes fixed in the code.",
    "truth value of an array": "You use a whole array as the condition of `if`, `and` or `or`.",
    "NoneType": "Your code uses None as a value: perhaps a helper lacks its `return`.",
    "positional argument|unexpected keyword": "A call does not fit the function's parameters. "
    "Keep the signature that the stub gave.",
}
# What a sound check raises on meeting a value of the wrong form.
_MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, MemoryError)
MISFIT = "Your result does not have the form that the docstring describes."


def explain(error: BaseException, link: Link) -> Failure | None:
    """The student's failure behind an error, or None if it is not the student's."""
    if not link.asked:
        return None
    if isinstance(error, Failure):
        return error
    if isinstance(error, StudentError):
        return _student_error(error.raised, str(error))
    if isinstance(error, AssertionError):
        line = traceback.extract_tb(error.__traceback__)[-1].line
        plain = f"This does not hold: {line}\nThe last value from your code was {show(link.last)}."
        return Failure(clip(str(error).strip() or plain))
    if isinstance(error, pytest.fail.Exception) and not isinstance(error, pytest.xfail.Exception):
        if wanted := re.match(r"DID NOT RAISE (?:<class ')?(\w+)", error.msg or ""):
            message = f"This should raise {wanted[1]}, but it returned."
            return Failure(message, hint=f"Your code accepts what should raise {wanted[1]}.")
        return Failure(clip(error.msg or ""))
    if isinstance(error, _MISFITS):
        return Failure(f"{MISFIT} Using it gave: {clip(str(error), 300)}", symptom=MISFIT)
    return None


def _student_error(raised: Raised, text: str) -> Failure:
    builtin = builtin_class(raised).__name__
    hint = _CERTAIN.get(builtin, "")
    gone = re.search(r"'numpy' has no attribute '(\w+)'|`np\.(\w+)` was removed", raised.text)
    if gone and (name := gone[1] or gone[2]) in _REMOVED_FROM_NUMPY:
        hint = f"NumPy no longer has `np.{name}`. Use `{_REMOVED_FROM_NUMPY[name]}`."
    symptoms = (words for sign, words in _SYMPTOMS.items() if re.search(sign, f"{builtin}: {text}"))
    return Failure(
        f"Your code raised {text}",
        hint=hint,
        symptom=next(
            symptoms, "Your code raises an exception that the docstring does not call for."
        ),
        evidence=(builtin, raised.text),
    )
