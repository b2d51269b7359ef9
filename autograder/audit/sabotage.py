"""Finding checks that compare nothing, by falsifying the solution's results on their way back.

A mutant cannot show this, as one that crashes fails even a check that only calls it.
"""

import inspect
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.checks.collect import Check
from autograder.checks.explain import MISFIT
from autograder.checks.suite import Suite
from autograder.errors import GraderFault
from autograder.expect.values import RETURNED_NONE
from autograder.remote.failure import Failure, Stopped
from autograder.remote.link import Link
from autograder.remote.messages import Answer, Reply, Request
from autograder.remote.wire import Array, Handle, Items, Made, Pairs

_Lie = Callable[[Any], Any]


def can_fail(suite: Suite, check: Check) -> bool:
    """Whether the check objects to any false result."""
    rng = np.random.default_rng(0)
    lies: list[_Lie] = [
        lambda x: x + rng.integers(1, 1000, x.shape) * (1 + np.abs(x)),
        lambda x: x - rng.integers(1, 1000, x.shape) * (1 + np.abs(x)),
        np.zeros_like,
        lambda x: x[:-1] if x.ndim else np.array([x, x]),
        lambda x: x * np.nan,
    ]
    for lie in lies:
        with suppress(GraderFault):
            if is_objection(suite.run(check, _lying_link(suite, lie)).failure):
                return True
    return False


def is_objection(failure: Failure | None) -> bool:
    """Whether a check judged a value, and was not merely there when the answer broke down."""
    if not failure or isinstance(failure, Stopped) or failure.hint == RETURNED_NONE:
        return False
    if frames := [frame for frame, _ in traceback.walk_tb(failure.__traceback__)]:
        return frames[-1].f_code.co_filename != inspect.getfile(Link)
    # Never raised, so it explains an `assert`, the answer's own exception or a misfit.
    return failure.evidence is None and failure.symptom != MISFIT


def _lying_link(suite: Suite, lie: _Lie) -> Link:
    link = Link.local(vars(suite.bench.solution))
    honest, answer = link.transport, link.answer
    returned: set[int] = set()

    def falsify(value: Any) -> Any:
        if isinstance(value, bool):
            return not value
        if isinstance(value, str):
            return ""
        if isinstance(value, list):
            return [falsify(item) for item in value]
        if isinstance(value, int | float | Array):
            numbers = np.asarray(link.unpack(value))
            if numbers.dtype.kind not in "biuf":
                return link.pack(np.zeros_like(numbers))
            false = np.asarray(~numbers if numbers.dtype == bool else lie(numbers))
            return link.pack(false if false.ndim else false.item())
        match value:
            case Items(kind, items):
                return Items(kind, falsify(items))
            case Pairs(keys, values):
                return Pairs(keys, falsify(values))
            case Made(kind, [content, *rest]):
                return Made(kind, [falsify(content), *rest])
        return value

    def transport(request: Request, callback: Answer) -> Reply:
        reply = honest(request, callback)
        if reply.raised:
            return reply if request.operation != "call" else Reply()
        if isinstance(reply.value, Handle) and request.operation == "call":
            if lie is np.zeros_like and reply.value.id in returned:  # As by `return self`.
                return Reply()
            returned.add(reply.value.id)
        sent = enumerate(request.args if link.in_place else ())
        changed = {at: falsify(arg) for at, arg in sent if isinstance(arg, Array | Made)}
        return Reply(falsify(reply.value), changed=changed)

    def call_back(request: Request) -> Reply:
        if request.operation == "call":
            request.args = falsify(request.args)
        return answer(request)

    link.transport = transport
    vars(link)["answer"] = call_back
    return link
