"""From what happened in the student's process to a verdict, which is reached outside it."""

import doctest
import re
from collections.abc import Sequence
from textwrap import indent
from typing import NamedTuple

from autograder.otter_bundle.events import Event, Thrown
from autograder.text import clip

_NUMPY_SCALAR = re.compile(
    r"\bnp\.(?:(True|False)_|(?:u?int|float)\d+\(([^()]*)\)|str_\(('[^']*'|\"[^\"]*\")\))"
)
_STOCK_OUTPUT = ("", "True\n", "False\n", "np.True_\n", "np.False_\n")


class Verdict(NamedTuple):
    """How a case ended."""

    passed: bool
    report: str = ""
    # The report has text of the student's choosing, which could be anything their code has seen.
    quotes: bool = False


def judge_examples(examples: Sequence[doctest.Example], events: Sequence[Event]) -> Verdict:
    """doctest's rules. The report is on the first example that fails."""
    for example, (printed, thrown) in zip(examples, events, strict=True):
        got = printed if printed.endswith("\n") or not printed else printed + "\n"
        if _matches(example, got, thrown):
            continue
        lines = [f"This example failed:\n{_block(example.source)}"]
        if example.want or not thrown:
            lines.append(f"Expected:\n{_block(example.want)}")
        if thrown:
            return _raised(lines, thrown, example.source)
        lines.append(f"Got:\n{_block(got)}")
        return Verdict(False, "\n".join(lines), got not in _STOCK_OUTPUT)
    return Verdict(True)


def judge_function(thrown: Thrown | None, source: str) -> Verdict:
    """A test function, or the top level of its file, passes unless it raises."""
    if not thrown:
        return Verdict(True)
    line = dict(enumerate(source.split("\n"), 1)).get(thrown.test_line, "").strip()
    return _raised([f"This line failed:\n{_block(line)}"] if line else [], thrown, source)


def _raised(lines: list[str], thrown: Thrown, source: str) -> Verdict:
    kind, _, message = thrown.text.strip().partition(": ")
    the_tests_own = not message or f'"{message}"' in source or f"'{message}'" in source
    stock = kind == "AssertionError" and the_tests_own and not thrown.where
    lines = [*lines, clip(thrown.text.strip(), 1000), clip(thrown.where)]
    return Verdict(False, "\n".join(lines).strip(), not stock)


def _matches(example: doctest.Example, got: str, thrown: Thrown | None) -> bool:
    flags = sum(flag for flag, is_on in example.options.items() if is_on)

    def same(want: str, got: str) -> bool:
        check = doctest.OutputChecker().check_output
        return check(want, got, flags) or check(_without_numpy(want), _without_numpy(got), flags)

    if not thrown:
        return same(example.want, got)
    if example.exc_msg is None:
        return False
    if flags & doctest.IGNORE_EXCEPTION_DETAIL:
        return same(_class_in(example.exc_msg), _class_in(thrown.text))
    return same(example.exc_msg, thrown.text)


def _class_in(exception: str) -> str:
    return re.split(r"[:\n]", exception, maxsplit=1)[0].rpartition(".")[2]


def _without_numpy(text: str) -> str:
    """NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 printed `True` and `0.5`."""
    return _NUMPY_SCALAR.sub(lambda found: "".join(found.groups("")), text)


def _block(text: str) -> str:
    return indent(clip(text.rstrip("\n"), 1000) or "nothing", "    ")
