"""For questions that must use a library: seeing how the student's code calls one of its methods.

Like the tripwire, this runs beside that code. It finds mistakes, not someone out to fool it.
"""

import copy
import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.remote.link import Remote

Calls = list[dict[str, Any]]


@contextmanager
def calls_to(method: str, student: Remote) -> Iterator[Calls]:
    """Gives a list that, after the block, holds each call's arguments by name.

    They are shallow copies, made as the call returned, so `self` is the object as it was left.
    """
    link, calls = student._link, Calls()
    names = link.ask("getattr", student._id, "__builtins__")
    if isinstance(names, Remote):  # A notebook has the module, and a script its dictionary.
        names = link.ask("getattr", names._id, "__dict__")
    stop = names["__import__"](__name__, fromlist=["record"]).record(method)
    try:
        yield calls
    finally:
        calls += stop()


def record(method: str) -> Callable[[], Calls]:
    """In the student's process: record until the returned function is called."""
    path, _, name = method.rpartition(".")
    owner, calls = pkgutil.resolve_name(path), Calls()
    original = getattr(owner, name)

    @functools.wraps(original)
    def recording(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        arguments = inspect.signature(original).bind(*args, **kwargs).arguments
        calls.append({key: copy.copy(value) for key, value in arguments.items()})
        return result

    def stop() -> Calls:
        setattr(owner, name, original)
        return calls

    setattr(owner, name, recording)
    return stop
