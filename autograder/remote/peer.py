"""What the two sides of a conversation have in common."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from typing import Any, Literal

from autograder.remote.messages import Operation, Raised, Request
from autograder.remote.wire import Handle, Packed, pack, unpack
from autograder.text import clean, clip


class Peer(ABC):
    """Sends data as data, and keeps its other objects, lending out handles to them."""

    side: Literal["student", "checks"]

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._handles: dict[int, Handle] = {}  # By the `id` of our object, or of our proxy.
        self._proxies: dict[int, Any] = {}

    @abstractmethod
    def make_proxy(self, handle: Handle) -> Any:
        """Something that stands for the other side's object."""

    def export(self, value: object) -> Handle:
        if id(value) not in self._handles:
            kind = clean(type(value).__name__)
            self._handles[id(value)] = Handle(self.side, len(self.objects), kind, callable(value))
            self.objects.append(value)
        return self._handles[id(value)]

    def resolve(self, handle: Handle) -> Any:
        if handle.owner == self.side:
            return self.objects[handle.id]
        if handle.id not in self._proxies:
            proxy = self._proxies[handle.id] = self.make_proxy(handle)
            self._handles[id(proxy)] = handle
        return self._proxies[handle.id]

    def pack(self, value: object) -> Packed:
        return pack(value, self.export)

    def unpack(self, node: Packed) -> Any:
        return unpack(node, self.resolve)

    def request(self, operation: Operation, target: int, /, *args: Any, **kwargs: Any) -> Request:
        named = {name: self.pack(value) for name, value in kwargs.items()}
        return Request(operation, target, [self.pack(value) for value in args], named)

    def arguments(self, request: Request) -> tuple[list[Any], dict[str, Any]]:
        named = {name: self.unpack(node) for name, node in request.kwargs.items()}
        return [self.unpack(node) for node in request.args], named


def describe_error(error: BaseException, where: str = "") -> Raised:
    """An exception as it is sent."""
    builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    try:
        text = str(error)
    except Exception:
        text = ""
    return Raised(clip(type(error).__name__, 80), builtin.__name__, clip(text, 600), clip(where))


def builtin_class(raised: Raised) -> type[BaseException]:
    """The built-in class that was named, whatever the other side claims."""
    kind = getattr(builtins, raised.builtin, None)
    return kind if isinstance(kind, type) and issubclass(kind, BaseException) else Exception
