"""Values: their type, then their shape, then non-finite entries, then where they differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.expect.tables import aligned
from autograder.remote.failure import Failure
from autograder.remote.forms import is_table
from autograder.remote.link import Remote, is_lazy, shares, show

Floats = NDArray[np.float64]

RTOL, ATOL = 1e-7, 1e-9
RETURNED_NONE = "Your code gives None where a value is expected. Is a `return` missing?"
NOT_FINITE = "Your result holds NaN or infinity: look for an overflow, 0 / 0 or log(0)."


def that(condition: object, message: str, *, hint: str = "") -> None:
    """Fail with the message unless the condition holds."""
    __tracebackhide__ = True
    if not condition:
        raise Failure(message, hint=hint)


def separate(first: Any, second: Any, attribute: str, *, hint: str = "") -> None:
    """Two of the student's objects each have a list or array of their own under this name."""
    __tracebackhide__ = True
    that(not shares(first, second, attribute), f"Two objects share one `{attribute}`.", hint=hint)


def parts(got: Any, *names: str) -> tuple[Any, ...]:
    """The values in a result that should be a tuple with these names."""
    __tracebackhide__ = True
    wanted = f"The result should be ({', '.join(names)})"
    if got is None:
        raise Failure(f"{wanted}, but it is None.", hint=RETURNED_NONE)
    if is_lazy(got):  # As from `return zip(*points)`.
        got = list(got)
    is_sequence = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim > 0)
    if not is_sequence or len(got) != len(names):
        symptom = f"Your function should return {len(names)} values: {', '.join(names)}."
        raise Failure(f"{wanted}, but it is {show(got)}.", symptom=symptom)
    return tuple(got)


def array(
    got: Any,
    shape: tuple[int | None, ...] | None = None,
    *,
    name: str = "the result",
    finite: bool = True,
    hint: str = "",
) -> Floats:
    """The student's numbers as floats in `shape`, where None stands for any length.

    A single column counts as a flat vector and the reverse, and one value as a number.
    """
    __tracebackhide__ = True
    values = _numbers(got, name)
    if shape is not None:
        values = _shaped(values, shape, name, hint)
    if finite and not np.isfinite(values).all():
        at = _first(~np.isfinite(values))
        message = f"{_entry(name, at)} is {values[at]}, but it should be a finite number."
        raise Failure(message, hint=hint, symptom=NOT_FINITE, evidence=values)
    return values


def close(
    got: Any,
    want: ArrayLike,
    *,
    name: str = "the result",
    rtol: float = RTOL,
    atol: ArrayLike = ATOL,
    hint: str = "",
) -> Floats:
    """Fail unless each entry is within `atol + rtol * abs(want)`. Returns the student's floats."""
    __tracebackhide__ = True
    if is_table(want) and is_table(got):
        got = aligned(got, want, name, hint)
    try:
        wanted = np.asarray(want, dtype=float)
    except (TypeError, ValueError):
        raise RuntimeError("`expect.close` compares numbers. Use `expect.equal`.") from None
    values = array(got, wanted.shape, name=name, finite=bool(np.isfinite(wanted).all()), hint=hint)
    near = np.abs(values - wanted) <= np.asarray(atol) + rtol * np.abs(wanted)
    if near.all() and np.isfinite(wanted).all():
        return values
    same = (values == wanted) | (np.isnan(values) & np.isnan(wanted))
    wrong = ~np.where(np.isfinite(wanted), near, same)
    if not wrong.any():
        return values
    at = _first(wrong)
    mine, right = float(values[at]), float(wanted[at])
    message = (
        f"{_entry(name, at)} is {show(mine)}, but it should be {show(right)} "
        f"(off by {abs(mine - right):.3g})."
    )
    if np.asarray(want).dtype == bool and mine in (0, 1):
        message = f"{_entry(name, at)} is {bool(mine)}, but it should be {bool(right)}."
    if wanted.size > 1:
        message += f" {wrong.sum()} of {wanted.size} entries differ."
    if 1 < wanted.size <= 24:
        message += f"\nYours:    {show(values)}\nExpected: {show(wanted)}"
    symptom = next(_symptoms(values, wanted), "")
    raise Failure(message, hint=hint, symptom=symptom, evidence=values)


def _numbers(got: Any, name: str) -> Floats:
    if got is None:
        raise Failure(f"{_entry(name)} is None.", hint=RETURNED_NONE)
    try:
        if not isinstance(got, Remote):
            values = np.asarray(got)
            if values.dtype == object:  # As a table with mixed columns gives.
                values = np.asarray(values.tolist())
            if values.dtype.kind in "biuf":
                return values.astype(float)
    except ValueError:
        # A history may start with the number it was given, and go on with arrays of one value.
        if isinstance(got, list | tuple) and got:
            items = [_numbers(item, name) for item in got]
            if all(item.size == 1 for item in items):
                return np.array([item.item() for item in items])
    raise Failure(
        f"{_entry(name)} should be a number or a regular array of numbers, but it is {show(got)}.",
        symptom="Your code gives something other than numbers where numbers are expected.",
    )


def _shaped(values: Floats, shape: tuple[int | None, ...], name: str, hint: str) -> Floats:
    def fits(actual: tuple[int, ...]) -> bool:
        pairs = zip(actual, shape, strict=False)
        return len(actual) == len(shape) and all(want in (None, have) for have, want in pairs)

    forms = [values.shape]
    if values.ndim == 1:
        forms.append((*values.shape, 1))
    if values.ndim == 2 and values.shape[1] == 1:
        forms.append(values.shape[:1])
    if values.size == 1 and values.ndim <= 2:
        forms.append(())
    if values.shape == (0,):
        forms.append((0, *(length or 0 for length in shape[1:])))
    for form in forms:
        if fits(form):
            return values.reshape(form)

    symptom = "Your result has the wrong shape."
    if values.ndim == 2 and fits(values.shape[::-1]):
        symptom = "Your result is transposed: its rows should be its columns."
    elif shape == ():
        symptom = "Your code gives an array where one number is expected."
    elif values.ndim == 0:
        symptom = "Your code gives one number where an array is expected."
    elif fits((len(values) + 1, *values.shape[1:])):
        symptom = "Your result is one entry too short."
    elif fits((len(values) - 1, *values.shape[1:])):
        symptom = "Your result is one entry too long."
    wanted = f"have shape {str(shape).replace('None', 'any')}" if shape else "be one number"
    message = f"{_entry(name)} has shape {values.shape}, but it should {wanted}."
    raise Failure(message, hint=hint, symptom=symptom, evidence=values)


def _symptoms(got: Floats, want: Floats) -> Iterator[str]:
    """Simple relations between a wrong result and the right one."""

    def same(left: ArrayLike, right: ArrayLike) -> bool:
        return bool(np.allclose(left, right, rtol=1e-7, atol=1e-9 * np.abs(got).max()))

    # With fewer distinct values, some such relation nearly always holds by chance.
    varied = np.unique(want[want != 0]).size >= 3
    if same(got, -want) and not np.isin(want, (-1, 1)).all():
        yield "Your result has the wrong sign."
    if got.ndim == 2 and got.shape == want.T.shape and varied and same(got, want.T):
        yield "Your result is transposed: its rows should be its columns."
    if got.any() and any(same(got, np.round(want, digits)) for digits in range(1, 7)):
        yield "Your result is rounded. Return it with all its digits."
    if np.allclose(got, want, rtol=1e-5, atol=0):
        yield "Only your result's first digits are right: look for float32, rounding or an epsilon."
    if varied:
        if got.any() and same(got, np.trunc(want)):
            yield "Your result has lost its fractions, as numbers stored in an integer array do."
        if same(got, want[::-1]):
            yield "Your result is in reverse order."
        largest = np.abs(want).argmax()
        if got.any() and same(got, want * got.flat[largest] / want.flat[largest]):
            yield "Your result is off by a constant factor: a sum for a mean, or a lost constant?"
        if same(got, want + (got - want).mean()):
            yield "Your result is off by a constant amount: is a term missing, or one too many?"


def _first(mask: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(mask.argmax(), mask.shape)))


def _entry(name: str, at: tuple[int, ...] = ()) -> str:
    if " " not in name:
        return f"`{name}{list(at) if at else ''}`"
    return f"Entry {list(at)} of {name}" if at else name[0].upper() + name[1:]
