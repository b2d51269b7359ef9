"""Replacing a student's function with calls to the reference, whose code stays where it is."""

import copy
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from types import ModuleType
from typing import Any

import numpy as np


def install(module: ModuleType, target: str, reference: Callable[..., Any], imitate: bool) -> None:
    """With `imitate`, results take the form of the original's, which its callers may rely on."""
    *path, name = target.split(".")
    owner: Any = reduce(getattr, path, module)
    original: Any = getattr(owner, name, None)

    def function(*args: Any, **kwargs: Any) -> Any:
        nonlocal imitate
        if imitate and name == "__init__":  # Their methods may want attributes of their own.
            with suppress(Exception, SystemExit):
                original(*args, **kwargs)
        value = _as_method(reference, *args, **kwargs) if path else reference(*args, **kwargs)
        if imitate and isinstance(value, np.ndarray | tuple):
            imitate = False  # For now, as the original may call itself.
            with suppress(Exception, SystemExit):
                value = _in_form_of(original(*copy.deepcopy(args), **copy.deepcopy(kwargs)), value)
            imitate = True
        return value

    # The original may live in a helper module, with its callers.
    if not path and name in (home := getattr(original, "__globals__", {})):
        home[name] = function
    setattr(owner, name, function)


def _as_method(
    reference: Callable[..., Any], instance: object, /, *args: Any, **kwargs: Any
) -> Any:
    """The reference gets the instance's public state, properties included, and may change it."""
    found = {key: getattr(instance, key, None) for key in dir(instance) if key[0] != "_"}
    before: dict[str, Any] = {key: value for key, value in found.items() if not callable(value)}
    value, after = reference(before, *args, **kwargs)
    for key, new in after.items():
        if key not in before or not np.array_equal(before[key], new):
            setattr(instance, key, new)
    return value


def _in_form_of(own: Any, value: Any) -> Any:
    if isinstance(value, tuple) and isinstance(own, tuple | list):
        return tuple(_in_form_of(*pair) for pair in zip(own, value, strict=True))
    if (
        not isinstance(value, np.ndarray)
        or np.asarray(own).squeeze().shape != value.squeeze().shape
    ):
        return value
    shaped = value.reshape(np.shape(own))
    if (pandas := sys.modules.get("pandas")) and isinstance(own, pandas.DataFrame):
        return pandas.DataFrame(shaped, own.index, own.columns)
    if pandas and isinstance(own, pandas.Series):
        return pandas.Series(shaped, own.index)
    return shaped.tolist() if isinstance(own, list) else shaped
