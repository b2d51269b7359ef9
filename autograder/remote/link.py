"""The checks' side: the student's objects, as if they were here. Trusts no reply."""

from __future__ import annotations

import builtins
import difflib
import inspect
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any, NoReturn

import numpy as np

from autograder.remote.failure import Failure, Forbidden, NotAttempted, Stopped
from autograder.remote.forms import is_a, is_table
from autograder.remote.host import Host
from autograder.remote.messages import Garbled, Operation, Raised, Reply, Request, Transport
from autograder.remote.peer import Peer, builtin_class, describe_error
from autograder.remote.tripwire import Tripwire
from autograder.remote.wire import Handle, Proxy
from autograder.text import clip

TAMPERED = "Your code interfered with its connection to the grader."


class StudentError(Exception):
    """The student's code raised. It is also of the built-in class, so `pytest.raises` works."""

    def __init__(self, raised: Raised) -> None:
        self.raised = raised

    def __str__(self) -> str:
        return f"{self.raised.kind}: {self.raised.text}\n{self.raised.where}".strip()


class Link(Peer):
    """A conversation with one `Host`. `student` is the namespace that the submission left."""

    side = "checks"

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self.transport = transport
        self.student = Remote(self, 0, "")
        self.in_place = False
        self.echo = False  # Whether to print here what the student's code printed.
        self.functions: dict[str, Remote] = {}  # The submission's, each looked up only once.
        self.begin()

    def begin(self) -> None:
        """Start a new transcript."""
        self.asked = False
        self.printed = ""
        self.last: object = None  # The latest value to come back.
        self.steps: deque[tuple[str, tuple[Any, ...] | None, dict[str, Any]]] = deque(maxlen=4)

    @classmethod
    def local(
        cls, names: dict[str, Any], *, forbidden: tuple[str, ...] = (), capture: bool = True
    ) -> Link:
        """A link to code in this process, for code that is trusted or decides no grade."""

        def transport(request: Request, _: object) -> Reply:
            reply = host.answer(request)
            if reply.raised and reply.raised.builtin == "KeyboardInterrupt":
                raise KeyboardInterrupt
            return reply

        link = cls(transport)
        host = Host(
            _Names(names),
            transport=lambda request, _: link.answer(request),
            tripwire=Tripwire(forbidden, names),
            capture=capture,
        )
        return link

    def ask(self, operation: Operation, target: int, /, *args: Any, **kwargs: Any) -> Any:
        """Have the host do something, and return or raise what it did."""
        __tracebackhide__ = True
        self.asked = True
        try:
            reply = self.transport(self.request(operation, target, *args, **kwargs), self.answer)
            value, changed = self._read(reply, [*args, *kwargs.values()])
        except (Garbled, RecursionError):
            raise Stopped(TAMPERED, hint=TAMPERED) from None
        self.printed, self.last = reply.printed or self.printed, value
        if self.echo:
            print(reply.printed, end="")
        if reply.raised:
            _raise(reply.raised)
        for position, before, after in changed:
            if not self.in_place:
                raise Failure(
                    f"Argument {position + 1} was {show(before)} before the call, "
                    f"and {show(after)} after it.",
                    hint="Your function changes an argument that belongs to its caller. Work on "
                    "a copy: `x -= step` and `x[i] = ...` write into the original.",
                    evidence=position,
                )
            _overwrite(before, after)
        return value

    def answer(self, request: Request) -> Reply:
        """Let the student's code call a function, or a public method, that a check passed in."""
        try:
            target = self.objects[request.target]
            args, kwargs = self.arguments(request)
            if request.operation == "call":
                return Reply(self.pack(target(*args, **kwargs)))
            # Any other attribute could lead to the checks' globals, and so to the solution.
            if request.operation == "getattr" and not args[0].startswith("_"):
                method = getattr(target, args[0])
                if inspect.ismethod(method):
                    return Reply(self.pack(method))
            raise AttributeError("only the public methods of this object can be used")
        except Exception as error:
            return Reply(raised=describe_error(error))

    def make_proxy(self, handle: Handle) -> Remote:
        return Remote(self, handle.id, clip(handle.kind, 40).lower())

    def transcript(self) -> list[str]:
        """The last few things that were asked of the student's code, as Python."""
        lines = []
        for name, args, kwargs in self.steps:
            if args is None:
                lines.append(f"{name} = {show(kwargs['value'])}")
            else:
                named = (f"{key}={show(value)}" for key, value in kwargs.items())
                lines.append(f"{name}({', '.join([*map(show, args), *named])})")
        return lines

    def _read(self, reply: Reply, sent: list[Any]) -> tuple[Any, list[tuple[int, Any, Any]]]:
        try:
            changed = [(at, sent[at], self.unpack(node)) for at, node in reply.changed.items()]
            return self.unpack(reply.value), changed
        except Exception:
            raise Garbled from None


class _Names:
    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


class Remote(Proxy):
    """An object in the student's process. It never compares equal, or true, to anything."""

    __slots__ = ("_id", "_link", "_name")
    _id: int
    _link: Link
    _name: str

    def __init__(self, link: Link, id: int, name: str) -> None:
        for slot, value in zip(self.__slots__, (id, link, name), strict=True):
            object.__setattr__(self, slot, value)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):  # NumPy and pytest probing for protocols.
            raise AttributeError(name)
        path = f"{self._name}.{name}".lstrip(".")
        if self is self._link.student and name in self._link.functions:
            self._link.asked = True
            return self._link.functions[name]
        try:
            value = self._link.ask("getattr", self._id, name)
        except AttributeError:
            raise self._missing(name, path) from None
        if isinstance(value, Remote):
            handle = self._link.export(value)
            if handle.kind == "ellipsis":
                raise NotAttempted(f"Not attempted: `{path}` is still `...`.")
            if handle.callable and self is self._link.student:
                self._link.functions[name] = value
            object.__setattr__(value, "_name", path)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self._link.steps.append((f"{self._name}.{name}".lstrip("."), None, {"value": value}))
        self._link.ask("setattr", self._id, name, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        self._link.steps.append((self._name, args, kwargs))
        return self._link.ask("call", self._id, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._link.ask("getitem", self._id, key)

    def __iter__(self) -> Iterator[Any]:
        yield from self._link.ask("list", self._id)

    def __len__(self) -> int:
        return len(range(self._link.ask("len", self._id)))

    def __instancecheck__(self, value: object) -> bool:
        return self._link.ask("isinstance", self._id, value) is True

    def __repr__(self) -> str:
        return f"<{self._name} object>"

    def _not_data(self, *_: object, **__: object) -> NoReturn:
        raise Failure(
            f"Expected numbers or other plain data, but got {self!r}.",
            symptom="Your code gives an object where numbers are expected.",
        )

    __bool__ = __eq__ = __ne__ = __float__ = __array__ = _not_data
    __hash__ = object.__hash__

    def _missing(self, name: str, path: str) -> Failure:
        names = {clip(str(known), 80).lower(): known for known in self._link.ask("dir", self._id)}
        nearest = difflib.get_close_matches(name.lower(), list(names)[:5000], n=1, cutoff=0.8)
        advice = f" You have `{clip(str(names[nearest[0]]), 80)}`: rename it." if nearest else ""
        return Failure(
            f"`{path}` is not defined.{advice}",
            hint=f"Nothing is named `{name}`. Check the spelling, and that its cell runs.",
        )


def shares(first: Remote, second: Remote, attribute: str) -> bool:
    """Whether two objects keep an attribute in the same memory, which copies of it cannot tell."""
    return first._link.ask("shares", first._id, second, attribute) is not False


def is_lazy(value: object) -> bool:
    """Whether it is one of Python's iterators, which stay in the student's process."""
    return isinstance(value, Remote) and value._name in ("zip", "map", "generator")


def show(value: object) -> str:
    """A value on one short line."""
    if isinstance(value, np.ndarray):
        if value.size > 24:
            return f"<array of shape {value.shape}>"
        text = np.array2string(value, separator=", ", precision=6, formatter={"float": _digits})
        return clip(" ".join(text.split()), 400)
    if isinstance(value, float):
        return _digits(value)
    if is_a(value, "pandas", "DataFrame"):
        table: Any = value
        return f"<table of {len(table)} rows, with the columns {show(list(table.columns))}>"
    if is_a(value, "pandas", "Series"):
        series: Any = value
        return f"<series {show(list(series.iloc[:9]))}, labelled {show(list(series.index[:9]))}>"
    if isinstance(value, list | tuple):
        inside = ", ".join([*map(show, value[:8]), *["..."] * (len(value) > 8)])
        return clip(f"[{inside}]" if isinstance(value, list) else f"({inside})", 400)
    if callable(value) and not isinstance(value, Remote):
        return f"<function {getattr(value, '__name__', '')}>".replace(" <lambda>", "")
    return clip(" ".join(repr(value).split()), 200)


def _digits(number: Any) -> str:
    return repr(float(f"{number:.8g}"))


def _overwrite(original: Any, changed: Any) -> None:
    if isinstance(original, dict | set):
        original.clear()
        original.update(changed)
    elif is_table(original):
        original.__init__(changed)  # Its rows and columns may have changed too.
    else:
        original[:] = changed


def _raise(raised: Raised) -> NoReturn:
    __tracebackhide__ = True
    kind = builtin_class(raised)
    if kind is NotImplementedError:
        raise NotAttempted(f"Your code raises NotImplementedError.\n{raised.where}".strip())
    if raised.kind == "ForbiddenCall":
        raise Forbidden(
            f"Your code calls `{raised.text}`.",
            hint="Your function calls a library that this question asks you to do without, so it "
            "earns no points. To compare with the library, call it in another cell.",
        )
    if raised.kind == "TooLarge":
        symptom = "Your function returns something far larger than it should."
        raise Failure(f"The result is too large to check: {raised.text}.", hint=symptom)
    raise _error_class(kind.__name__)(raised)


@cache
def _error_class(name: str) -> type[StudentError]:
    builtin = getattr(builtins, name)
    # An exit must not end the grader, and a generator's end must not end a check's loop.
    special = name in {"Exception", "ExceptionGroup", "StopIteration"}
    if special or not issubclass(builtin, Exception):
        return StudentError
    return type(name, (StudentError, builtin), {})
