"""Results that are more than numbers: text, dictionaries, sets, tables, and nests of them."""

import numbers
from typing import Any

from autograder.expect.tables import aligned
from autograder.expect.values import ATOL, RETURNED_NONE, RTOL, close
from autograder.remote.failure import Failure
from autograder.remote.forms import is_table
from autograder.remote.link import show


def equal(
    got: Any,
    want: Any,
    *,
    name: str = "result",
    rtol: float = RTOL,
    atol: float = ATOL,
    hint: str = "",
) -> None:
    """Fail at the first part that differs. Numbers need only be `close`."""
    __tracebackhide__ = True

    def compare(got: Any, want: Any, path: str) -> None:
        def require(condition: object, should: str) -> None:
            if not condition:
                raise Failure(
                    f"`{path}` is {show(got)}, but it should {should}.",
                    hint=RETURNED_NONE if got is None and path == name else hint,
                    evidence=show(got),
                )

        if is_table(want) and (want.ndim == 2 or is_table(got)):
            require(is_table(got) and got.ndim == want.ndim, f"be a {type(want).__name__}")
            got = aligned(got, want, f"`{path}`", hint)
            for at, column in enumerate(want.columns if want.ndim == 2 else ()):
                compare(_items(got.iloc[:, at]), _items(want.iloc[:, at]), f"{path}[{column!r}]")
            if want.ndim == 1:
                compare(_items(got), _items(want), path)
        elif (wanted := _items(want)) is not None:
            items = _items(got)
            require(items is not None and len(items) == len(wanted), f"hold {len(wanted)} items")
            for at, pair in enumerate(zip(items or (), wanted, strict=True)):
                compare(*pair, f"{path}[{at}]")
        elif isinstance(want, dict):
            keys = f"have the keys {show(list(want))}"
            require(isinstance(got, dict) and got.keys() == want.keys(), keys)
            for key in want:
                compare(got[key], want[key], f"{path}[{key!r}]")
        elif isinstance(want, numbers.Real) and isinstance(got, numbers.Real):
            close(got, float(want), name=path, rtol=rtol, atol=atol, hint=hint)
        else:
            require(_items(got) is None and not is_table(got) and got == want, f"be {show(want)}")

    compare(got, want, name)


def _items(value: Any) -> list[Any] | None:
    """The entries of any kind of sequence but text. A series' missing ones are all None."""
    if is_table(value) and value.ndim == 1:
        return [None if gone else one for one, gone in zip(value, value.isna(), strict=True)]
    if isinstance(value, list | tuple) or (hasattr(type(value), "ndim") and value.ndim > 0):
        return None if is_table(value) else list(value)
    return None
